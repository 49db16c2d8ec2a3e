package worktree

import (
	"os"
	"path/filepath"
	"strings"
)

// branchList names the file, beside a run's worktrees, that lists the branches
// which the repository had when the run began.
const branchList = "branches"

// KeptPrefix starts the name of a branch that holds the work of a failure.
const KeptPrefix = "agb/"

func (p *Pool) listBranches() error {
	names, err := p.repo.Output("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.Dir, branchList), []byte("\n"+names+"\n"), 0o600)
}

// unregister removes git's record of a worktree of this run or a killed one,
// and the branches that a builder created there: those that it switched to and
// that are newer than its run. What cannot be told for sure stays.
func (p *Pool) unregister(record string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	moves, _ := os.ReadFile(filepath.Join(record, "logs", "HEAD"))
	dotGit, _ := os.ReadFile(filepath.Join(record, "gitdir"))
	err := removeAll(record)
	for line := range strings.Lines(string(moves)) {
		if !strings.Contains(line, "\tcheckout: moving from ") {
			continue
		}
		branch := strings.TrimSpace(line[strings.LastIndexByte(line, ' '):])
		older, _ := os.ReadFile(filepath.Join(strings.TrimSpace(string(dotGit)), "..", "..", branchList))
		if len(older) > 0 && !strings.Contains(string(older), "\n"+branch+"\n") && !strings.HasPrefix(branch, KeptPrefix) {
			// This fails, as it should, for a commit's name and for a branch that is checked out.
			_, _ = p.repo.Writer().Output("branch", "--delete", "--force", "--", branch)
		}
	}
	return err
}

package toolcall

import (
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/sets"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"
	"github.com/gatehouse/gatehouse/internal/git"
)

func (c *call) gitAlias(dir, name string) string {
	p, _ := c.projectOf(dir)
	if p == nil || !p.guarded() {
		return ""
	}
	alias, _ := p.Output("config", "--get", "alias."+name) // It fails if there is none.
	return alias
}

func (c *call) gitList(dir string, args []string) (output string, ok bool) {
	p, _ := c.projectOf(dir)
	if p == nil || !p.guarded() {
		return "", false
	}
	out, err := git.Run(p.Command(append([]string{"-C", dir}, args...)...))
	return string(out), err == nil
}

// judgeGit asks git which files a command would change, and judges those.
func (c *call) judgeGit(change shell.GitChange) {
	p, _ := c.projectOf(change.Dir)
	if p == nil || !p.guarded() {
		return
	}
	if change.SourceOrPath {
		if id, _ := p.Commit(change.Source); id == "" {
			change.Source, change.Paths = "", append([]string{change.Source}, change.Paths...)
		} else if len(change.Paths) == 0 {
			return // It switches branches.
		}
	}
	how := write{
		remove:    change.Op == shell.GitRemove || change.Op == shell.GitClean,
		restoring: change.Op != shell.GitRevert,
	}
	// Ledger entries that are only discarded are put back after the call.
	fromHere := change.Source == "" || change.Source == "HEAD"
	discards := change.Op == shell.GitReset || (change.Op != shell.GitRemove && fromHere)
	follows := p.followsHistory(change)
	for _, rel := range p.changedBy(change) {
		folder, isFolder := strings.CutSuffix(rel, "/")
		switch {
		case len(c.faults) > maxListed:
			return
		case isFolder && change.Folders:
			c.judgeTree(p.Abs(folder), how, nil)
		case isFolder, discards && decide.PartOf(rel, p.IgnoreCase()) == decide.Ledger:
		default:
			c.judgeUnless(func() bool { return follows(rel) }, p.Abs(rel), how)
		}
	}
}

// changedBy returns the paths that a git command would change. A folder's ends in a slash.
func (p *project) changedBy(change shell.GitChange) []string {
	var args []string
	switch change.Op {
	case shell.GitRemove:
		args = []string{"ls-files", "-z", "--full-name"}
	case shell.GitClean:
		args = cleanListing(change)
	case shell.GitRevert:
		args = diffListing(change.Source+"^", change.Source)
	case shell.GitCheckout: // It leaves the files that its source lacks.
		args = append(diffListing(change.Source), "--diff-filter=a")
	default:
		args = diffListing(change.Source)
	}
	return p.listed(slices.Concat([]string{"-C", change.Dir}, args, []string{"--"}, change.Paths)...)
}

// listed returns the paths that git prints. Where git fails, so will the command.
func (p *project) listed(args ...string) []string {
	out, _ := p.Output(args...)
	return git.SplitZ(out)
}

// diffListing compares revisions, of which "" is the index, or one with the worktree.
func diffListing(revisions ...string) []string {
	args := []string{"-c", "diff.autoRefreshIndex=true", "diff", "-z", "--name-only", "--no-renames", "--no-relative"}
	return append(args, slices.DeleteFunc(revisions, func(revision string) bool { return revision == "" })...)
}

func cleanListing(change shell.GitChange) []string {
	args := []string{"ls-files", "-z", "--full-name", "--others"}
	switch {
	case !change.Ignored:
		args = append(args, "--exclude-standard")
	case !change.Untracked:
		args = append(args, "--exclude-standard", "--ignored")
	}
	if change.Ignored || !change.Folders {
		args = append(args, "--directory")
	}
	for _, keep := range change.Keep {
		args = append(args, "--exclude="+keep)
	}
	return args
}

// followsHistory returns a test for the files that a git command only brings up
// to date: nobody's edit is lost, and they become trunk's version, or that of a
// commit which HEAD moves to without rewinding.
func (p *project) followsHistory(change shell.GitChange) func(rel string) bool {
	if change.Source == "" || change.Source == "HEAD" || change.Op == shell.GitRevert {
		return func(string) bool { return false }
	}
	exceptions := sync.OnceValues(func() (map[string]bool, error) {
		edited := p.listed(diffListing("HEAD")...)
		if change.Op == shell.GitReset && !p.rewinds(change.Source) {
			return sets.Of(edited), nil
		}
		trunk, err := p.trunk()
		return sets.Of(append(edited, p.listed(diffListing(trunk.ID, change.Source)...)...)), err
	})
	return func(rel string) bool {
		except, err := exceptions()
		return err == nil && !except[rel]
	}
}

// rewinds reports whether a reset to revision goes back in history. Undoing a
// pull, merge or rebase by naming where HEAD stood before does not count.
func (p *project) rewinds(revision string) bool {
	if revision == "ORIG_HEAD" || strings.HasSuffix(revision, "@{1}") {
		return false
	}
	return p.IsAncestor(revision, "HEAD")
}

package scratch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// A snapshot holds a submodule as the id of a commit, and none of its files. So
// work that is done inside one has to be found, or it would be lost without a word.

// A lentSubmodule is one of the checkout's, as an agent was given it.
type lentSubmodule struct {
	written string   // the folder in which the agent's changes show
	omitted []string // what it is shown without, which looks removed there
	before  map[string]stamp.Stamp
}

// noteSubmodules is called once they are lent, before the agent starts.
func (t *Tree) noteSubmodules() {
	t.submodules = map[string]lentSubmodule{}
	for _, name := range t.pool.checkout.submodules {
		source := t.pool.repo.Abs(name)
		if !stamp.Exists(source + "/.git") {
			continue
		}
		lent := lentSubmodule{written: filepath.Join(t.Dir, name)}
		if i := slices.IndexFunc(t.box.Loans, func(loan sandbox.Loan) bool { return loan.Source == source }); i >= 0 {
			lent.written, lent.omitted = t.box.Written(source), t.box.Loans[i].Omit
		}
		lent.before = stampFiles(lent.written)
		t.submodules[name] = lent
	}
}

func stampFiles(dir string) map[string]stamp.Stamp {
	stamps := map[string]stamp.Stamp{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			stamps[name] = stamp.Of(filepath.Join(dir, name))
		}
		return nil
	})
	return stamps
}

// checkSubmodules returns an error if a submodule in our index holds work. Start is the tree that was checked out.
func (t *Tree) checkSubmodules(ctx context.Context, start string) error {
	listing, err := t.git().Output("ls-files", "-z", "--stage")
	var names []string
	for _, entry := range git.SplitZ(listing) {
		if about, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, git.ModeSubmodule+" ") {
			names = append(names, name)
			t.hasNewSubmodule = t.hasNewSubmodule || !slices.Contains(t.pool.checkout.submodules, name)
		}
	}
	for _, name := range names {
		var work string
		if lent, isLent := t.submodules[name]; isLent {
			work, err = t.workInLent(name, lent)
		} else {
			work, err = t.workInClone(ctx, name, start)
		}
		if err != nil {
			return err
		}
		if work != "" {
			return fmt.Errorf("%s is a submodule or a repository of its own, so work inside it cannot be merged: %s",
				name, work)
		}
	}
	return err
}

// workInLent names a file that was changed, removed or added, apart from what the submodule ignores
// and git's own files.
func (t *Tree) workInLent(name string, lent lentSubmodule) (string, error) {
	touched := stampFiles(lent.written)
	for file, before := range lent.before {
		if now := touched[file]; now == before {
			delete(touched, file)
		} else {
			touched[file] = now
		}
	}
	if len(touched) == 0 {
		return "", nil
	}
	submodule, err := git.Open(t.pool.repo.Abs(name))
	if err != nil {
		return "", err
	}
	files, err := submodule.ListFiles("--recurse-submodules")
	slices.Sort(files)
	rules := map[string]folderRules{".": {Ignores: submodule.Ignores()}}
	for _, file := range slices.Sorted(maps.Keys(touched)) {
		isOmitted := touched[file].Mode&fs.ModeCharDevice != 0 && slices.Contains(lent.omitted, file)
		isIgnored := rulesOf(path.Dir(file), rules).ignore(path.Base(file), stamp.Of(submodule.Abs(file)).Mode.IsDir())
		isOutput := !isAmong(file, files) && (isIgnored || decide.IsLitter(file) || strings.HasPrefix(file, ".git/"))
		if !isOmitted && !isOutput && !isSameFile(filepath.Join(lent.written, file), submodule.Abs(file)) {
			return file, nil
		}
	}
	return "", err
}

// isSameFile reports whether two regular files have the same content, and may both be run or both not.
func isSameFile(a, b string) bool {
	const runnable = 0o100
	modeA, modeB := stamp.Of(a).Mode, stamp.Of(b).Mode
	if !modeA.IsRegular() || !modeB.IsRegular() || modeA&runnable != modeB&runnable {
		return false
	}
	dataA, errA := os.ReadFile(a)
	dataB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(dataA, dataB)
}

// workInClone is for a submodule that the checkout lacks. An agent may fetch it, and move it to a published commit.
func (t *Tree) workInClone(ctx context.Context, name, start string) (string, error) {
	dir := filepath.Join(t.Dir, name)
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return "", nil
	} else if !stamp.Exists(dir + "/.git") {
		return entries[0].Name(), nil
	}
	status, err := t.confinedGit(ctx, dir, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
	for _, entry := range git.SplitZ(status) {
		if file := entry[min(len(entry), len("?? ")):]; entry[0] != '?' || !decide.IsLitter(file) {
			return file, nil
		}
	}
	pinned, _ := t.git().Output("rev-parse", "--verify", "--quiet", start+":"+name) // A new one has none.
	args := append([]string{"rev-list", "-1", "--ignore-missing", "HEAD", "--not", "--remotes"}, strings.Fields(pinned)...)
	own, listErr := t.confinedGit(ctx, dir, args...)
	if own != "" {
		own = "a commit that its remote does not have"
	}
	return own, cmp.Or(err, listErr)
}

// confinedGit runs git in the sandbox, for a repository whose configuration an agent wrote.
func (t *Tree) confinedGit(ctx context.Context, dir string, args ...string) (string, error) {
	argv, env, err := t.box.Confine(t.pool.offer, append([]string{"git", "-C", dir}, args...), t.environ())
	if err != nil {
		return "", err
	}
	result, err := proc.Run(ctx, proc.Cmd{Args: argv, Dir: t.Dir, Env: env})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(result.Stderr))
	}
	return result.Stdout, err
}

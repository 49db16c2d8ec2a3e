package shell

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// GitOp is a way in which git rewrites files of the worktree.
type GitOp int

// The operations. Switching branches, merging and rebasing are not among them.
const (
	GitCheckout GitOp = iota // Paths get their content from Source, or from the index
	GitRestore               // the same, and tracked files that Source lacks go
	GitReset                 // HEAD and every tracked file move to Source
	GitRevert                // the commit Source is undone
	GitRemove                // tracked Paths go
	GitClean                 // untracked Paths go
)

// GitChange is a git command whose effect only the repository can tell.
type GitChange struct {
	Op      GitOp
	Program string // such as "git stash"
	Dir     string
	Source  string   // a revision
	Paths   []string // pathspecs from Dir
	// SourceOrPath says that Source is the first path if it names no revision.
	SourceOrPath bool
	// For GitClean: which files go, whether whole folders do, and patterns that stay.
	Untracked, Ignored, Folders bool
	Keep                        []string
}

func (s *shell) noteGit(change GitChange) {
	at, ok := s.locate(".", true)
	if !allKnown(change.Paths) {
		s.folders.pathMissed = true
	}
	if given := len(change.Paths); given > 0 {
		change.Paths = slices.DeleteFunc(slices.Clone(change.Paths), func(path string) bool { return !known(path) })
		ok = ok && len(change.Paths) > 0
	}
	// A repository that the command makes is not the one that git would be asked about now.
	repo := s.lookup(s.worktree() + "/.git")
	if !ok || repo == nil || repo.origin == "" || at.entry == nil {
		return
	}
	if s.headMoved && change.Op != GitRemove && !change.Ignored {
		return
	}
	if known(change.Source) && !strings.HasPrefix(change.Source, "-") {
		change.Dir, change.Program = at.real, s.program
		s.report.addGit(change)
	}
}

// addGit lists a change. One that differs from an earlier one only in its paths joins that one, so that git is
// asked once about a whole loop.
func (r *Report) addGit(change GitChange) {
	const maxJoined, lookBack = 1_000, 8
	withoutPaths := func(c GitChange) GitChange { c.Paths = nil; return c }
	for i := max(0, len(r.Git)-lookBack); i < len(r.Git); i++ {
		earlier := &r.Git[i]
		if reflect.DeepEqual(*earlier, change) {
			return
		}
		if earlier.hasPlainPaths() && change.hasPlainPaths() && len(earlier.Paths) < maxJoined &&
			reflect.DeepEqual(withoutPaths(*earlier), withoutPaths(change)) {
			isNew := func(path string) bool { return !slices.Contains(earlier.Paths, path) }
			if slices.ContainsFunc(change.Paths, isNew) {
				earlier.Paths = append(earlier.Paths, change.Paths...)
			}
			return
		}
	}
	r.Git = append(r.Git, change)
}

// hasPlainPaths reports whether a change has paths, of which none can exclude others or make git fail.
func (c GitChange) hasPlainPaths() bool {
	isSpecial := func(path string) bool { return !filepath.IsLocal(path) || strings.HasPrefix(path, ":") }
	return len(c.Paths) > 0 && !slices.ContainsFunc(c.Paths, isSpecial)
}

func gitChange(command string, args []string) (GitChange, bool) {
	valued := "-b -B -c -C -s --source --orphan --conflict"
	switch command {
	case "clean":
		valued = "-e --exclude"
	case "revert":
		valued = "-m -X"
	}
	o := cmdline.Parse(args, valued)
	if o.Has("-p -h --patch --help --dry-run --pathspec-from-file") {
		return GitChange{}, false
	}
	switch command {
	case "checkout", "switch":
		return checkoutChange(command, o)
	case "restore":
		change := GitChange{Op: GitRestore, Source: o.Value("-s --source"), Paths: o.Operands}
		if o.Has("-S --staged") {
			change.Source = cmp.Or(change.Source, "HEAD")
		}
		return change, len(o.Operands) > 0 && (!o.Has("-S --staged") || o.Has("-W --worktree"))
	case "reset":
		return GitChange{Op: GitReset, Source: cmp.Or(o.Operand(0), "HEAD")}, o.Has("--hard")
	case "revert":
		return GitChange{Op: GitRevert, Source: o.Operand(0)}, len(o.Operands) == 1
	case "rm":
		return GitChange{Op: GitRemove, Paths: o.Operands}, len(o.Operands) > 0 && !o.Has("-n --cached")
	case "clean":
		return GitChange{
			Op: GitClean, Paths: o.Operands, Keep: o.Values("-e --exclude"),
			Untracked: !o.Has("-X"), Ignored: o.Has("-x -X"), Folders: o.Has("-d") || len(o.Operands) > 0,
		}, o.Has("-f --force") && !o.Has("-n")
	}
	return GitChange{}, false
}

func checkoutChange(command string, o *cmdline.Options) (GitChange, bool) {
	change := GitChange{Op: GitCheckout, Source: o.Operand(0), Paths: after(o.Operands, 1)}
	switch {
	case o.Has("--ours --theirs"):
		return change, false // a side of a merge
	case o.Dashes == 0:
		change.Source, change.Paths = "", o.Operands
	case len(change.Paths) == 0 && o.Has("-f --force --discard-changes") && change.Source != ".":
		return GitChange{Op: GitReset, Source: "HEAD"}, true
	case o.Dashes < 0:
		change.SourceOrPath = true
	}
	return change, command == "checkout" && len(o.Operands) > 0 && !o.Has("-b -B --orphan")
}

func (s *shell) gitStash(args []string) {
	o := cmdline.Parse(args, "-m --message")
	paths := o.Operands
	if o.Dashes != 0 && len(paths) > 0 {
		if among(paths[0], "pop apply") { // what this command stashed comes back
			s.report.Git = slices.DeleteFunc(s.report.Git, func(c GitChange) bool { return c.Program == s.program })
		}
		if !among(paths[0], "push save") {
			return
		}
		if paths = paths[1:]; o.Operands[0] == "save" {
			paths = nil
		}
	}
	if o.Has("-p -S -h --patch --staged --help") {
		return
	}
	if len(paths) == 0 {
		paths = []string{":/"}
	}
	source := "HEAD"
	if o.Has("-k --keep-index") {
		source = ""
	}
	s.noteGit(GitChange{Op: GitRestore, Source: source, Paths: paths})
	if o.Has("-u -a --include-untracked --all") {
		s.noteGit(GitChange{Op: GitClean, Paths: paths, Untracked: true, Ignored: o.Has("-a --all"), Folders: true})
	}
}

// Pick is a git command that applies other commits without merging their history: a cherry-pick or a squash.
type Pick struct {
	Squash    bool
	Revisions []string // none for a cherry-pick that goes on after a conflict
}

func (s *shell) notePick(command string, args []string) {
	if !among(command, "cherry-pick merge pull") {
		return
	}
	o := cmdline.Parse(args, "-m -X -F -S? --mainline --message --file --strategy --strategy-option --cleanup --empty")
	pick := Pick{Squash: o.Has("--squash"), Revisions: slices.Clone(o.Operands)}
	if at := slices.Index(pick.Revisions, "-"); at >= 0 {
		pick.Revisions[at] = "@{-1}"
	}
	switch {
	case command != "cherry-pick" && !pick.Squash, o.Has("--abort --quit"):
		return
	case command == "pull":
		pick.Revisions = []string{"FETCH_HEAD"}
	case command == "merge" && len(o.Operands) == 0:
		pick.Revisions = []string{"@{upstream}"}
	}
	if allKnown(pick.Revisions) {
		s.report.Picks = append(s.report.Picks, pick)
	}
}

// NewWorktree is a checkout that `git worktree add`, run in Dir, makes at Root.
type NewWorktree struct{ Dir, Root string }

func (s *shell) noteWorktree(args []string) {
	o := cmdline.Parse(args, "-b -B --reason")
	if o.Operand(0) != "add" || o.Operand(1) == "" || o.Has("--no-checkout") {
		return
	}
	dir, dirKnown := s.locate(".", true)
	if root, ok := s.locate(o.Operand(1), true); ok && dirKnown && s.lookup(root.real+"/.git") == nil {
		s.report.Worktrees = append(s.report.Worktrees, NewWorktree{dir.real, root.real})
	}
}

// Commit is a command that may commit or push the work in a folder.
type Commit struct {
	Dir             string
	Pushes, Jujutsu bool
}

func (s *shell) noteCommit(found Commit) {
	at, ok := s.locate(".", true)
	if found.Dir = at.real; ok && !slices.Contains(s.report.Commits, found) {
		s.report.Commits = append(s.report.Commits, found)
	}
}

// jujutsu takes most commands of jj for commits, since there the working copy is one.
func (s *shell) jujutsu(args []string) {
	command := cmdline.ParseLeading(args, "-R --repository --color --config").Operand(0)
	if command != "" && !among(command, "restore undo "+jjReaders) {
		s.noteCommit(Commit{Jujutsu: true})
	}
}

package shell

import (
	"cmp"
	"slices"
	"strings"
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
	if repo := s.lookup(s.worktree() + "/.git"); !ok || repo == nil || repo.origin == "" || at.entry == nil {
		return
	}
	if s.headMoved && change.Op != GitRemove && !change.Ignored {
		return
	}
	if known(change.Source) && !strings.HasPrefix(change.Source, "-") {
		change.Dir, change.Program = at.real, s.program
		s.report.Git = append(s.report.Git, change)
	}
}

func gitChange(command string, args []string) (GitChange, bool) {
	valued := "-b -B -c -C -s --source --orphan --conflict"
	switch command {
	case "clean":
		valued = "-e --exclude"
	case "revert":
		valued = "-m -X"
	}
	o := parseOptions(args, valued)
	if o.has("-p -h --patch --help --dry-run --pathspec-from-file") {
		return GitChange{}, false
	}
	switch command {
	case "checkout", "switch":
		return checkoutChange(command, o)
	case "restore":
		change := GitChange{Op: GitRestore, Source: o.value("-s --source"), Paths: o.operands}
		if o.has("-S --staged") {
			change.Source = cmp.Or(change.Source, "HEAD")
		}
		return change, len(o.operands) > 0 && (!o.has("-S --staged") || o.has("-W --worktree"))
	case "reset":
		return GitChange{Op: GitReset, Source: cmp.Or(o.operand(0), "HEAD")}, o.has("--hard")
	case "revert":
		return GitChange{Op: GitRevert, Source: o.operand(0)}, len(o.operands) == 1
	case "rm":
		return GitChange{Op: GitRemove, Paths: o.operands}, len(o.operands) > 0 && !o.has("-n --cached")
	case "clean":
		return GitChange{
			Op: GitClean, Paths: o.operands, Keep: o.values("-e --exclude"),
			Untracked: !o.has("-X"), Ignored: o.has("-x -X"), Folders: o.has("-d") || len(o.operands) > 0,
		}, o.has("-f --force") && !o.has("-n")
	}
	return GitChange{}, false
}

func checkoutChange(command string, o *options) (GitChange, bool) {
	change := GitChange{Op: GitCheckout, Source: o.operand(0), Paths: after(o.operands, 1)}
	switch {
	case o.has("--ours --theirs"):
		return change, false // a side of a merge
	case o.dashes == 0:
		change.Source, change.Paths = "", o.operands
	case len(change.Paths) == 0 && o.has("-f --force --discard-changes") && change.Source != ".":
		return GitChange{Op: GitReset, Source: "HEAD"}, true
	case o.dashes < 0:
		change.SourceOrPath = true
	}
	return change, command == "checkout" && len(o.operands) > 0 && !o.has("-b -B --orphan")
}

func (s *shell) gitStash(args []string) {
	o := parseOptions(args, "-m --message")
	paths := o.operands
	if o.dashes != 0 && len(paths) > 0 {
		if among(paths[0], "pop apply") { // what this command stashed comes back
			s.report.Git = slices.DeleteFunc(s.report.Git, func(c GitChange) bool { return c.Program == s.program })
		}
		if !among(paths[0], "push save") {
			return
		}
		if paths = paths[1:]; o.operands[0] == "save" {
			paths = nil
		}
	}
	if o.has("-p -S -h --patch --staged --help") {
		return
	}
	if len(paths) == 0 {
		paths = []string{":/"}
	}
	source := "HEAD"
	if o.has("-k --keep-index") {
		source = ""
	}
	s.noteGit(GitChange{Op: GitRestore, Source: source, Paths: paths})
	if o.has("-u -a --include-untracked --all") {
		s.noteGit(GitChange{Op: GitClean, Paths: paths, Untracked: true, Ignored: o.has("-a --all"), Folders: true})
	}
}

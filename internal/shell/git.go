package shell

import (
	"cmp"
	"path/filepath"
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

const gitValued = "-C -c --git-dir --work-tree --namespace --config-env"

// gitOwn are common commands, for which no alias need be looked up.
const gitOwn = gitReaders + " add branch tag fetch init remote worktree cherry-pick reflog submodule bisect gc help " +
	"commit push pull merge rebase am config mv rm apply clone checkout switch restore reset revert stash clean"

func (s *shell) git(args []string) {
	o := leadingOptions(args, gitValued)
	if len(o.operands) == 0 {
		return
	}
	s.process(func(s *shell) status {
		for _, dir := range o.values("-C") {
			if !s.chdir(dir, true) {
				return failed
			}
		}
		if o.has("--git-dir") {
			s.set("GIT_DIR", o.value("--git-dir"))
		}
		command, args := o.operands[0], o.operands[1:]
		settings := s.gitSettings(o)
		if alias := s.gitAlias(command, settings); alias != "" {
			s.runAlias(alias, inheritedSettings(o), args)
			return unsure
		}
		s.program = "git " + command
		s.checkGit(command, args, settings)
		if tree := cmp.Or(o.value("--work-tree"), s.vars["GIT_WORK_TREE"].Str); tree != "" && !s.chdir(tree, true) {
			return failed
		}
		s.gitCommand(command, args)
		return unsure
	})
}

// inheritedSettings returns the settings among git's own options, for an alias to inherit.
func inheritedSettings(o options) []string {
	var args []string
	for _, setting := range o.values("-c") {
		args = append(args, "-c", setting)
	}
	return args
}

func (s *shell) gitAlias(command string, settings []string) string {
	if among(command, gitOwn) || !known(command) {
		return ""
	}
	for _, setting := range slices.Backward(settings) {
		if value, ok := strings.CutPrefix(setting, "alias."+command+"="); ok {
			return value
		}
	}
	const cost = maxSteps / 20 // it starts git
	if s.host.GitAlias == nil || !known(s.dir) || !s.spend(cost) {
		return ""
	}
	return s.host.GitAlias(s.dir, command)
}

func (s *shell) runAlias(alias string, inherited, args []string) {
	if script, ok := strings.CutPrefix(alias, "!"); ok {
		s.chdir(s.worktree(), true)
		s.interpreter([]string{"-c", script + ` "$@"`, "sh"}, args)
		return
	}
	s.git(slices.Concat(inherited, splitQuoted(alias), args))
}

// worktree returns the top of the worktree that holds the current folder.
func (s *shell) worktree() string {
	at, ok := s.locate(".", true)
	for dir := at.real; ok; dir = filepath.Dir(dir) {
		if s.lookup(dir+"/.git") != nil {
			return dir
		}
		ok = dir != filepath.Dir(dir)
	}
	return unknown
}

func (s *shell) gitCommand(command string, args []string) {
	switch {
	case command == "rev-parse":
		s.print(s.revParse(args) + "\n")
		return
	case gitReadsOnly(command, args):
		s.print(unknown)
		return
	}
	defer s.opaque()
	switch o := parseOptions(args, "-o --output --output-directory"); command {
	case "mv":
		if !o.has("-n --dry-run") {
			s.transfer("mv", append([]string{"--"}, o.operands...))
		}
	case "apply":
		s.gitApply(args)
	case "archive":
		s.write(o.value("-o --output"), unknown)
	case "diff", "log", "show":
		s.write(o.value("--output"), unknown)
	case "format-patch":
		if o.has("-o --output-directory") {
			s.writeInto(o.value("-o --output-directory"))
		}
	case "merge-file":
		if o = parseOptions(args, "-L"); !o.has("-p --stdout") {
			s.write(o.operand(0), unknown)
		}
	case "init":
		s.mkdir(cmp.Or(parseOptions(args, "-b").operand(0), ".") + "/.git")
	case "stash":
		s.gitStash(args)
	default:
		if change, ok := gitChange(command, args); ok {
			s.noteGit(change)
		}
		s.headMoved = s.headMoved || movesHead(command, o)
	}
}

func movesHead(command string, o options) bool {
	switch command {
	case "checkout", "switch", "reset":
		newBranch := o.has("-b -c --create") && len(o.operands) == 1
		return len(o.operands) > 0 && o.dashes < 0 && !newBranch
	}
	return among(command, "commit merge pull fetch rebase am cherry-pick revert")
}

func (s *shell) revParse(args []string) string {
	top := s.worktree()
	switch line := strings.Join(args, " "); {
	case line == "--show-toplevel":
		return top
	case !s.lookup(top + "/.git").IsDir():
	case among(line, "--git-dir --git-common-dir --absolute-git-dir"):
		return top + "/.git"
	case len(args) == 2 && args[0] == "--git-path":
		return top + "/.git/" + args[1]
	}
	return unknown
}

func (s *shell) noteGit(change GitChange) {
	at, ok := s.locate(".", true)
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
	valued := "-b -B -c -C -s -m --source --orphan --conflict"
	switch command {
	case "clean":
		valued = "-e --exclude"
	case "checkout", "restore", "switch":
		valued = strings.Replace(valued, " -m", "", 1)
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

func checkoutChange(command string, o options) (GitChange, bool) {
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

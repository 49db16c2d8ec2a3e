package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

const gitValued = "-C -c --git-dir --work-tree --namespace --config-env"

// gitOwn are common commands, for which no alias need be looked up.
const gitOwn = gitReaders + " add branch tag fetch init remote worktree cherry-pick reflog submodule bisect gc help " +
	"commit push pull merge rebase am config mv rm apply clone checkout switch restore reset revert stash clean"

func (s *shell) git(args []string) {
	o := cmdline.ParseLeading(args, gitValued)
	if len(o.Operands) == 0 {
		return
	}
	s.process(func(s *shell) status {
		for _, dir := range o.Values("-C") {
			if !s.chdir(dir, true) {
				return failed
			}
		}
		if o.Has("--git-dir") {
			s.set("GIT_DIR", o.Value("--git-dir"))
		}
		command, args := o.Operands[0], o.Operands[1:]
		settings := s.gitSettings(o)
		if alias := s.gitAlias(command, settings); alias != "" {
			s.runAlias(alias, inheritedSettings(o), args)
			return unsure
		}
		s.program = "git " + command
		s.checkGit(command, args, settings)
		if tree := cmp.Or(o.Value("--work-tree"), s.vars["GIT_WORK_TREE"].Str); tree != "" && !s.chdir(tree, true) {
			return failed
		}
		if command != "rev-parse" && !o.Only("-C -P --no-pager") { // Its other options may change what is listed.
			s.print(unknown)
			s.out = nil
		}
		s.gitCommand(command, args)
		return unsure
	})
}

// inheritedSettings returns the settings among git's own options, for an alias to inherit.
func inheritedSettings(o *cmdline.Options) []string {
	var args []string
	for _, setting := range o.Values("-c") {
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
		s.print(s.gitListing(command, args))
		return
	}
	defer s.opaque()
	switch o := cmdline.Parse(args, ""); command {
	case "mv":
		if !o.Has("-n --dry-run") {
			s.transfer("mv", append([]string{"--"}, o.Operands...))
		}
	case "apply":
		s.gitApply(args)
	case "clone":
		if o = cmdline.Parse(args, "-b -o -c -j --branch --origin --depth --reference"); len(o.Operands) == 2 {
			s.writeInto(o.Operands[1])
		}
	case "init":
		s.mkdir(cmp.Or(cmdline.Parse(args, "-b").Operand(0), ".") + "/.git")
	case "worktree":
		s.noteWorktree(args)
		s.tableWriter("git", append([]string{command}, args...))
	case "stash":
		s.gitStash(args)
	default:
		if among(command, "commit push") && !o.Has("-h --help --dry-run") {
			s.noteCommit(Commit{Pushes: command == "push"})
		}
		s.notePick(command, args)
		s.tableWriter("git", append([]string{command}, args...))
		if change, ok := gitChange(command, args); ok {
			s.noteGit(change)
		}
		s.headMoved = s.headMoved || movesHead(command, o)
	}
}

func movesHead(command string, o *cmdline.Options) bool {
	switch command {
	case "checkout", "switch", "reset":
		newBranch := o.Has("-b -c --create") && len(o.Operands) == 1
		return len(o.Operands) > 0 && o.Dashes < 0 && !newBranch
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

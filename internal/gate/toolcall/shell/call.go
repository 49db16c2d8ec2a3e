package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

func (s *shell) call(call *syntax.CallExpr) status {
	argv := s.fields(call.Args...)
	if len(argv) == 0 {
		for _, as := range call.Assigns {
			s.assign(as)
		}
		return unsure // that of a substitution
	}
	saved := map[string]expand.Variable{}
	for _, as := range call.Assigns {
		s.hide(as.Name.Value, saved)
		s.assign(as)
		s.vars[as.Name.Value] = scalar(s.vars[as.Name.Value].Str, true)
	}
	defer s.restore(saved)
	defer s.set("_", lastOf(argv))
	if body := s.funcs[argv[0]]; body != nil {
		return s.function(body, argv[1:])
	}
	return s.run(argv)
}

// programName reduces /usr/bin/sed, sed.exe and Homebrew's gsed to "sed".
func programName(word string) string {
	name := strings.TrimSuffix(path.Base(word), ".exe")
	if among(name, "gsed gawk gcp gmv grm gln gtar gfind gxargs gtimeout gtruncate") {
		return name[1:]
	}
	return name
}

// run follows a builtin or a program.
func (s *shell) run(argv []string) status {
	if len(argv) == 0 {
		return succeeded
	}
	s.spend(len(argv))
	name, args := programName(argv[0]), argv[1:]
	if last, ok := s.builtin(name, args); ok {
		return last
	}
	if name == "grep" {
		return s.grep(cmdline.Parse(args, "--include --exclude-dir"))
	}
	if s.printer(name, args) {
		return unsure
	}
	if !readsOnly(argv) {
		s.checkEnvironment(name)
	} else if !among(name, "git xargs") { // some of their output is followed
		s.print(unknown)
		return unsure
	}
	if strings.Contains(argv[0], "/") && s.ownScript(argv[0]) != "" {
		return s.interpreter([]string{argv[0]}, args)
	}
	if last, ok := s.wrapper(name, args); ok {
		return last
	}
	s.program = name
	if slices.Contains(args, "--help") && name != "git" || len(args) == 1 && args[0] == "--version" {
		s.print(unknown)
		return unsure
	}
	if !s.fileProgram(name, args) {
		s.otherProgram(name, args)
	}
	return unsure
}

// fileProgram follows the programs whose whole effect on the disk is known.
func (s *shell) fileProgram(name string, args []string) bool {
	switch name {
	case "rm", "unlink", "trash", "trash-put":
		s.rm(name, args)
	case "cp", "mv", "install", "ln", "link":
		s.transfer(name, args)
	case "mkdir":
		s.mkdir(cmdline.Parse(args, "-m --mode").Operands...)
	case "touch":
		s.touch(args)
	case "chmod":
		s.chmod(args)
	case "tee", "sponge":
		s.tee(args)
	case "sed":
		s.sed(args)
	case "mktemp":
		s.mktemp(args)
	default:
		return false
	}
	return true
}

// otherProgram follows what shows of a program that may do more.
func (s *shell) otherProgram(name string, args []string) {
	if name == "git" {
		s.git(args)
		return
	}
	defer s.opaque()
	s.checkConsent(name, args)
	switch name {
	case "agb":
		s.agb(args)
	case "jj":
		s.jujutsu(args)
	case "gh", "glab", "hub":
		s.forge(args)
	case "pre-commit", "prek", "lefthook", "husky":
		if len(args) > 0 && args[0] == "uninstall" {
			s.switchOff("removes git's hooks with " + name + " uninstall")
		}
	case "perl", "ruby":
		s.perl(name, args)
	case "awk", "mawk", "nawk":
		s.awk(args)
	case "ed", "ex", "vi", "vim", "nvim":
		s.lineEditor(name, args)
	case "dd":
		s.dd(args)
	case "rsync":
		s.rsync(args)
	case "rename":
		s.rename(args)
	case "tar", "bsdtar":
		s.tar(args)
	case "gzip", "gunzip":
		s.compress(args, ".gz")
	case "bzip2", "bunzip2":
		s.compress(args, ".bz2")
	case "xz", "unxz":
		s.compress(args, ".xz")
	case "patch":
		s.patch(args)
	case "apply_patch", "applypatch":
		s.applyPatch(args)
	default:
		s.tableWriter(name, args)
	}
}

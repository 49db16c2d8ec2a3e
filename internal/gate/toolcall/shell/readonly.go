package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// readers write nothing and start nothing, whatever their arguments.
const readers = "cat ls grep egrep fgrep zgrep head tail wc echo pwd cd pushd popd true false : exit " +
	"diff cmp comm cut tr nl tac rev fold paste join column expand od hexdump strings stat du df " +
	"basename dirname realpath readlink which type whoami id uname nproc printenv ps sleep seq expr " +
	"md5sum sha1sum sha256sum sha512sum shasum cksum jq zcat"

// gitReaders are the git commands that change no file and no setting.
const gitReaders = "status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree " +
	"cat-file merge-base name-rev for-each-ref show-ref diff-tree diff-index diff-files check-ignore check-attr " +
	"whatchanged count-objects cherry range-diff version"

// onlyRuns reports whether stmts do nothing but run commands that allowed
// accepts. It looks at the syntax alone, so it covers every branch, and it
// refuses any construct that could run or write something on the side.
func onlyRuns(stmts []*syntax.Stmt, allowed func(argv []string) bool) bool {
	for node := range syntax.Preorder(&syntax.File{Stmts: stmts}) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			if !inert(node) {
				return false
			}
			continue
		}
		argv := make([]string, len(call.Args))
		for i, word := range call.Args {
			argv[i] = literal(word)
		}
		if len(argv) > 0 && !allowed(argv) {
			return false
		}
	}
	return true
}

func inert(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.File, *syntax.BinaryCmd, *syntax.Block, *syntax.Subshell, *syntax.IfClause, *syntax.ForClause,
		*syntax.TimeClause, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted,
		*syntax.CmdSubst, *syntax.ProcSubst:
		return true
	case *syntax.Stmt:
		return !node.Background
	case *syntax.WordIter:
		return inertVariable(node.Name.Value)
	case *syntax.Assign:
		return node.Name != nil && node.Index == nil && inertVariable(node.Name.Value)
	case *syntax.ParamExp:
		// Subscripts, slices, indirection and ${x@P} evaluate a value as code.
		return node.Index == nil && node.Slice == nil && !node.Excl &&
			(node.Exp == nil || !among(node.Exp.Op.String(), "@ = :="))
	case *syntax.Redirect:
		numbered := node.N == nil || !strings.HasPrefix(node.N.Value, "{") // {name}> sets a variable
		switch target := literal(node.Word); node.Op {
		case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			return numbered
		case syntax.DplOut:
			return numbered && among(target, "1 2 -")
		default:
			return numbered && target == "/dev/null"
		}
	}
	return false
}

// inertVariable reports whether setting name cannot change what a program runs.
func inertVariable(name string) bool {
	lowerCase := name == strings.ToLower(name) && name != "path" // zsh ties path to PATH.
	return lowerCase || strings.HasPrefix(name, "LC_") || among(name, "LANG TZ NO_COLOR")
}

// readsOnly reports whether argv is known to write nothing.
func readsOnly(argv []string) bool {
	dir, name := path.Split(argv[0])
	if dir != "" && !among(dir, "/bin/ /usr/bin/") {
		return false
	}
	if among(name, readers) {
		return true
	}
	args := argv[1:]
	if name == "printf" {
		return len(args) > 0 && known(args[0]) && !strings.HasPrefix(args[0], "-") && !strings.Contains(args[0], "%n")
	}
	// For the rest it depends on options, which an unknown word could hold.
	if slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, unknown) || strings.HasPrefix(arg, "-") && !known(arg)
	}) {
		return false
	}
	return readsWith(name, args)
}

// mayHave reports whether args hold one of the options, even after a "--", which may be another's value.
func mayHave(args []string, names string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return cmdline.Parse([]string{arg}, "").Has(names) })
}

func readsWith(name string, args []string) bool {
	switch name {
	case "test", "[":
		return !slices.Contains(args, "-v")
	case "command":
		return len(args) > 0 && among(args[0], "-v -V")
	case "date", "env", "hostname":
		return len(args) == 0 || name == "date" && len(args) == 1 && strings.HasPrefix(args[0], "+")
	case "sort", "tree":
		return !mayHave(args, "-o -R --output --compress-program")
	case "uniq":
		return allKnown(args) && len(cmdline.Parse(args, "").Operands) < 2
	case "file":
		return !mayHave(args, "-C --compile")
	case "rg":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "--pre") || strings.HasPrefix(arg, "--hostname-bin")
		})
	case "find":
		return findReadsOnly(args)
	case "xargs":
		o := cmdline.ParseLeading(args, xargsValued)
		return allKnown(args) && o.Only("-0 -r -n -d -P --null --no-run-if-empty") && among(o.Operand(0), readers)
	case "sed":
		return sedReadsOnly(args)
	case "awk":
		o := cmdline.ParseLeading(args, "-F -v")
		return o.Only("-F -v") && !strings.ContainsAny(o.Operand(0), ">|@"+unknown) &&
			!strings.Contains(o.Operand(0), "system")
	case "git":
		o := cmdline.ParseLeading(args, gitValued)
		return o.Only("-C -P --no-pager --no-optional-locks") && allKnown(o.Values("-C")) &&
			gitReadsOnly(o.Operand(0), after(o.Operands, 1))
	}
	return false
}

func findReadsOnly(args []string) bool {
	for i, arg := range args {
		runsReader := arg == "-exec" && i+1 < len(args) && among(args[i+1], readers)
		if among(arg, findActions) && !runsReader {
			return false
		}
	}
	return true
}

func gitReadsOnly(command string, args []string) bool {
	o := cmdline.Parse(args, "")
	switch {
	case mayHave(args, "--output -O --open-files-in-pager --ext-diff --textconv --filters"):
		return false
	case command == "branch", command == "remote", command == "tag":
		return len(o.Operands) == 0 && o.Only("-a -r -v -l --list --all --show-current")
	case command == "stash", command == "worktree":
		return len(args) > 0 && among(args[0], "list show")
	}
	return among(command, gitReaders)
}

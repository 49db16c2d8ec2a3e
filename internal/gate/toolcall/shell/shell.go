// Package shell says what a shell command would visibly do, without running it.
//
// It walks the command as bash would, over a private picture of the disk. A
// value that only running could tell is carried along as unknown, and a write
// to an unknown place is not reported: a [Report] lists what can be seen, never
// all that may happen. Only [Report.ReadOnly] is a promise.
package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on the work spent on one command. Past maxSteps the rest is read once,
// without following loops, calls or expansions.
const (
	maxCommand  = 4 << 20 // bytes of source
	maxSteps    = 200_000 // statements, words and folder entries
	maxDepth    = 64      // nested functions, wrappers and scripts
	maxFields   = 10_000  // words that one word expands to
	maxUnlisted = 1_000   // the same, in the first pass, when no folder is listed
	maxValue    = 16 << 10
	maxText     = 1 << 20 // bytes of a file or pipe
	maxRounds   = 256     // of a while loop
)

// A loop, with those inside it, may take so many steps, and more for each file that the command has come upon.
// So one that goes through the files once is followed to its end, and one that repeats itself is not.
const (
	loopSteps        = 4_000
	loopStepsPerFile = 40
)

// Host is where a command would run.
type Host struct {
	Dir    string // absolute
	Getenv func(name string) string
	// GitAlias returns the value of a git alias configured for dir, or "". It may be nil.
	GitAlias func(dir, name string) string
	// GitList returns the output of a git command that only lists files, run in dir. It may be nil.
	GitList func(dir string, args []string) (output string, ok bool)
}

// Report is what can be seen of a command.
type Report struct {
	Writes   []Write
	Git      []GitChange
	Switches []Switch
	Picks    []Pick
	Commits  []Commit
	// Entered lists the folders that the command moves to, unless it is ReadOnly.
	Entered []string
	// Worktrees lists those that the command adds.
	Worktrees []NewWorktree
	// ReadOnly promises that every program in the command is known to write nothing.
	ReadOnly bool
	// Background says that something may still run when the command has returned.
	Background bool
	// Restore says that the command does nothing but run `agb restore`.
	Restore bool
}

// Kind is the way in which a path is written.
type Kind int

// The kinds of write.
const (
	Content Kind = iota // opened through any link and written, or created
	Edit                // rewritten by a program that may find nothing to change
	Format              // rewritten by a formatter, so only the check after the call can tell whether it changes
	Replace             // the entry itself is made or replaced, even if it is a link
	Remove              // the entry itself is removed or moved away
	Mode                // its permissions are set
	Seal                // a folder's permissions are set so that it cannot be entered
)

// AnyName stands in a [Write]'s path for part of a file name that is not known.
const AnyName = "…"

// Write is one visible write.
type Write struct {
	Path    string // absolute, as written
	Real    string // with the links resolved that the write follows, even those made by the command
	Kind    Kind
	Tree    bool   // a Remove or Mode that reaches everything beneath a folder
	Program string // such as "sed" or ">"
	Listed  bool   // the command does not name the file, but has git or grep list it
	// Text is the file's whole new content, or nil if that is not known.
	Text []byte
	// Spares, if not nil, reports that the write can be expected to leave the
	// existing file at path (Real, or one beneath it) as it is.
	Spares func(path string) bool
}

// Switch is an attempt to switch the guard off.
type Switch struct {
	Reason string // completes "the command ...", such as "skips git's hooks with --no-verify"
	Dir    string // a folder of the repository that it concerns; "" if that is any, or unknown
	// Moves says that it makes Ticket active, or none if that is "". Whether that
	// loosens anything depends on the ticket that it leaves.
	Moves  bool
	Ticket string
	// Label is one that it puts on a pull request. Whether that switches anything off depends on the name.
	Label string
}

// Analyze reports what command would visibly do. It reads the disk and changes
// nothing. A syntax error is no finding, but the lines before it count.
func Analyze(command string, host Host) Report {
	var report Report
	func() {
		// The parser and expander panic on nodes that they do not know. What was
		// found until then stands, and the command is not read-only.
		defer func() { _ = recover() }()
		analyze(command, host, &report)
	}()
	return report
}

// MayMove is a quick test of whether a command's [Report] may have Entered folders.
func MayMove(command string) bool {
	mentions := func(word string) bool { return strings.Contains(command, word) }
	return slices.ContainsFunc([]string{"cd", "pushd", "-C", "--chdir"}, mentions)
}

// OnlyRemoves reports whether a command does nothing but read and remove files.
func OnlyRemoves(command string) bool {
	stmts, whole := parse(command)
	return whole && onlyRuns(stmts, func(argv []string) bool {
		return readsOnly(argv) || len(argv) > 0 && among(programName(argv[0]), "rm rmdir unlink")
	})
}

// OnlySwitchesInJujutsu reports whether a command does nothing but read, and have jj check out other commits.
func OnlySwitchesInJujutsu(command string) bool {
	stmts, whole := parse(command)
	return whole && onlyRuns(stmts, func(argv []string) bool {
		mayRunOthers := !allKnown(argv) || mayHave(argv, "--tool --config --config-file --config-toml")
		return readsOnly(argv) || len(argv) > 1 && argv[0] == "jj" && !mayRunOthers &&
			among(argv[1], "new edit next prev rebase git workspace "+jjReaders)
	})
}

// jjReaders are the commands of Jujutsu that leave the working copy's changes where they are.
const jjReaders = "log st status diff show help"

func analyze(command string, host Host, report *Report) {
	stmts, whole := parse(command)
	if whole && onlyRuns(stmts, readsOnly) {
		report.ReadOnly = true
		return
	}
	report.Restore = whole && onlyRuns(stmts, func(argv []string) bool {
		return readsOnly(argv) || len(argv) > 1 && programName(argv[0]) == "agb" && argv[1] == "restore"
	})
	first := newShell(host, report)
	first.list(stmts)
	if first.needsFolders() {
		*report = Report{Restore: report.Restore}
		second := newShell(host, report)
		second.allowFolders()
		second.list(stmts)
	}
	if first.listings.seen && first.folders.pathMissed {
		addListed(stmts, host, report)
	}
}

// parse returns the statements that bash would run, and whether they are the whole source.
func parse(source string) (stmts []*syntax.Stmt, whole bool) {
	if len(source) > maxCommand {
		return nil, false
	}
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if err == nil {
			stmts = append(stmts, stmt)
			continue
		}
		if bad, ok := errors.AsType[syntax.ParseError](err); ok {
			// Bash reads a whole line before it runs any of it.
			stmts = slices.DeleteFunc(stmts, func(s *syntax.Stmt) bool { return s.End().Line() >= bad.Pos.Line() })
		}
		return stmts, false
	}
	return stmts, true
}

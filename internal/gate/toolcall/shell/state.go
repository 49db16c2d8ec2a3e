package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in any string for text that only running the command could
// tell. It is a Unicode noncharacter, so it survives expansion like a letter.
const unknown = "\uFDD0"

func known(text string) bool { return !strings.Contains(text, unknown) }

func allKnown(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !known(word) })
}

// status is how a command ends, as far as can be told.
type status int

const (
	unsure status = iota
	succeeded
	failed
)

func statusOf(ok bool) status {
	if ok {
		return succeeded
	}
	return failed
}

func (st status) not() status {
	if st == unsure {
		return unsure
	}
	return statusOf(st == failed)
}

// jump is a pending break, continue, return or exit.
type jump int

const (
	noJump jump = iota
	continueLoop
	breakLoop
	leaveFunction
	leaveShell
)

// world is what all the shells of one command share.
type world struct {
	host     Host
	report   *Report
	disk     disk
	folders  folders
	listings listings
	steps    int
	depth    int
	// loops is how many loops are being followed, and loopStart the steps at which the outermost began.
	loops, loopStart int
	// unseenFiles is set once a program may have made or changed files in a way that disk does not show.
	unseenFiles bool
	// edits says whether a sed script changes a file of the real disk, since a loop may ask again and again.
	edits map[string]map[string]status
	// headMoved is set once git may have moved HEAD, after which the repository
	// as it is now cannot tell what a revision means.
	headMoved bool
	opened    map[string]string // by descriptor, the files opened with <>, which may never be written
	program   string            // the one being followed
}

// spend charges for work, and reports whether any budget is left.
func (w *world) spend(steps int) bool {
	w.steps += steps
	return w.steps < maxSteps
}

// enterLoop notes that a loop begins, and returns the function that notes its end.
func (w *world) enterLoop() (leave func()) {
	if w.loops++; w.loops == 1 {
		w.loopStart = w.steps
	}
	return func() { w.loops-- }
}

// mayRepeat reports whether another round of a loop is followed.
func (w *world) mayRepeat() bool {
	if w.spend(1) && w.steps-w.loopStart < loopSteps+loopStepsPerFile*w.disk.found {
		return true
	}
	w.unseenFiles = true
	return false
}

// shell is the state of one shell process.
type shell struct {
	*world
	dir                string // may be unknown
	pushed             []string
	vars               map[string]expand.Variable
	locals             map[string]expand.Variable // what the running function's locals hide
	funcs              map[string]*syntax.Stmt
	args               []string // $0 and the positional parameters
	globs              globOptions
	errexit, noClobber bool
	jump               jump
	outer              int // how many more loops a break or continue leaves
	in                 *input
	out                *strings.Builder // nil when nothing reads it
}

type globOptions struct{ star, dot, null, noCase, off bool }

func newShell(host Host, report *Report) *shell {
	return &shell{
		world: &world{host: host, report: report, opened: map[string]string{}, edits: map[string]map[string]status{}},
		dir:   host.Dir,
		vars:  map[string]expand.Variable{},
		funcs: map[string]*syntax.Stmt{},
		args:  []string{"bash"},
		in:    &input{text: unknown},
	}
}

// fork returns a copy whose variables and folder are its own.
func (s *shell) fork() *shell {
	s.spend(1 + (len(s.vars)+len(s.funcs))/8)
	child := *s
	child.vars, child.funcs, child.locals = maps.Clone(s.vars), maps.Clone(s.funcs), maps.Clone(s.locals)
	child.pushed = slices.Clone(s.pushed)
	return &child
}

// subshell runs body in a process of its own.
func (s *shell) subshell(body func(*shell) status) status { return body(s.fork()) }

// trial follows code that does not run now. It returns its report, and leaves the model of the disk alone.
func (s *shell) trial(body func(*shell)) Report {
	var report Report
	child := s.fork()
	child.world = newShell(s.host, &report).world
	child.steps, child.depth = s.steps, s.depth
	child.in, child.out = &input{text: unknown}, nil
	child.unseenFiles = true
	body(child)
	s.steps = child.steps
	return report
}

// either follows two branches of which only running could choose, and keeps
// what is true after both.
func (s *shell) either(first, second func(*shell) status) status {
	s.listings.guess()
	if !s.spend(1) {
		first(s)
		s.jump = noJump
		second(s)
		s.jump = noJump
		return unsure
	}
	other := s.fork()
	first(s)
	second(other)
	s.unseenFiles = true
	switch {
	case s.jump > other.jump:
		*s = *other
	case s.jump == other.jump:
		s.forgetDifferences(other)
	}
	return unsure
}

func (s *shell) forgetDifferences(other *shell) {
	if s.dir != other.dir {
		s.dir = unknown
	}
	for _, vars := range []map[string]expand.Variable{s.vars, other.vars} {
		for name := range vars {
			a, b := s.vars[name], other.vars[name]
			if a.Str != b.Str || !slices.Equal(a.List, b.List) || !maps.Equal(a.Map, b.Map) {
				s.vars[name] = scalar(unknown, a.Exported || b.Exported)
			}
		}
	}
	maps.Copy(s.funcs, other.funcs)
}

// input is what a command can read from stdin.
type input struct {
	text string
	load func() string // fills text on first use
}

func (in *input) peek() string {
	if in.load != nil {
		in.text, in.load = in.load(), nil
	}
	return in.text
}

// take consumes all the input.
func (in *input) take() string {
	all := in.peek()
	if known(all) {
		in.text = ""
	}
	return all
}

func (s *shell) print(output string) {
	if s.out == nil {
		return
	}
	if !s.spend(len(output)/256) || s.out.Len()+len(output) > maxText {
		output = unknown
	}
	s.out.WriteString(output)
}

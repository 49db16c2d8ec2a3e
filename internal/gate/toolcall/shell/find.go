package shell

import (
	"slices"
	"strings"
)

// findActions are the parts of an expression that write or run something.
const findActions = "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls"

// found is a file that find visits.
type found struct {
	place
	name string // as find prints it
	// sure is false once a test could not be decided. No action is followed then.
	sure   bool
	pruned bool
}

// finder is one run of find.
type finder struct {
	*shell
	rest               []string // of the expression, while it is parsed
	test               findTest
	minDepth, maxDepth int
	acts               bool
	partial            bool // some files were not visited
	atEnd              []func()
}

func (s *shell) find(args []string) {
	const longest = 1000
	if s.out == nil && findReadsOnly(args) {
		return
	}
	notFollowed := func(arg string) bool { return among(arg, "-quit -H -L -P -E -follow") }
	if len(args) > longest || slices.ContainsFunc(args, notFollowed) {
		s.opaque()
		return
	}
	if !s.folders.allowed {
		s.folders.skipped = true
		s.folders.pathMissed = s.folders.pathMissed || !findReadsOnly(args)
		s.print(unknown)
		return
	}
	n := 0
	for n < len(args) && !strings.HasPrefix(args[n], "-") && !among(args[n], "( !") {
		n++
	}
	roots := args[:n]
	if n == 0 {
		roots = []string{"."}
	}
	f := &finder{shell: s, rest: args[n:], maxDepth: maxDepth}
	if f.test = f.alternatives(); !f.acts {
		f.test = both(f.test, f.printer("\n"))
	}
	for _, root := range roots {
		at, _ := s.locate(root, false)
		f.visit(&found{place: at, name: root}, 0)
	}
	for _, finish := range f.atEnd {
		finish()
	}
	if f.partial {
		s.print(unknown)
	}
}

func (f *finder) visit(file *found, depth int) {
	// Half the budget stays for the rest of the command.
	f.spend(1)
	if file.entry == nil || f.steps > maxSteps/2 {
		f.partial = true
		return
	}
	file.sure = true
	if depth >= f.minDepth {
		f.test(file)
	}
	if !file.entry.IsDir() || file.pruned || depth >= f.maxDepth {
		return
	}
	if file.bulky() {
		f.partial = f.partial || file.entry.name != "objects" // nobody looks for git's objects
		return
	}
	children, listed := f.listFolder(file.place)
	f.partial = f.partial || !listed
	for _, child := range children {
		name := strings.TrimSuffix(file.name, "/") + "/" + child.name
		f.visit(&found{place: file.child(child.name), name: name}, depth+1)
	}
}

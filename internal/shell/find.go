package shell

import (
	"slices"
	"strconv"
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

type findTest func(*found) status

// finder is one run of find.
type finder struct {
	*shell
	rest               []string // of the expression, while it is parsed
	minDepth, maxDepth int
	acts, stopped      bool
	follows, extended  bool // links, and POSIX's extended regular expressions
	atEnd              []func()
}

func (s *shell) find(args []string) {
	if s.out == nil && !slices.ContainsFunc(args, func(arg string) bool { return among(arg, findActions) }) {
		return
	}
	leading := ""
	for len(args) > 0 && among(args[0], "-H -L -P -E") {
		leading, args = leading+args[0], args[1:]
	}
	n := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || among(arg, "( !") })
	if n < 0 {
		n = len(args)
	}
	roots := args[:n]
	if n == 0 {
		roots = []string{"."}
	}
	const longest = 1000
	f := &finder{shell: s, rest: args[n:], maxDepth: maxDepth}
	f.follows, f.extended = strings.Contains(leading, "L"), strings.Contains(leading, "E")
	if len(args)-n > longest {
		s.opaque()
		return
	}
	test := f.alternatives()
	if !f.acts {
		test = both(test, f.printer("\n"))
	}
	for _, root := range roots {
		at, ok := s.locate(root, strings.ContainsAny(leading, "HL"))
		if !ok || at.entry == nil {
			s.print(unknown)
			continue
		}
		f.visit(found{place: at, name: root}, 0, test)
	}
	for _, finish := range f.atEnd {
		finish()
	}
}

func (f *finder) visit(file found, depth int, test findTest) {
	if f.stopped {
		return
	}
	// Half the budget stays for the rest of the command.
	if f.spend(1); f.steps > maxSteps/2 {
		f.stopped = true
		f.opaque()
		return
	}
	if f.follows && file.entry.isLink() {
		if target := f.disk.locate(file.real, true); target.entry.IsDir() {
			file.place = target
		}
	}
	if file.sure = true; depth >= f.minDepth {
		test(&file)
	}
	if !file.entry.IsDir() || file.pruned || depth >= f.maxDepth {
		return
	}
	// Folders of packages come last, so that they cannot use up the budget.
	children := file.entry.list()
	if i := slices.IndexFunc(children, func(e *entry) bool { return e.name == "node_modules" }); i >= 0 {
		children = slices.Concat(children[:i], children[i+1:], children[i:i+1])
	}
	for _, child := range children {
		if at := file.child(child.name); at.entry != nil {
			f.visit(found{place: at, name: strings.TrimSuffix(file.name, "/") + "/" + child.name}, depth+1, test)
		}
	}
}

func (f *finder) next() string {
	if len(f.rest) == 0 {
		return ""
	}
	word := f.rest[0]
	f.rest = f.rest[1:]
	return word
}

func (f *finder) at(words string) bool { return len(f.rest) > 0 && among(f.rest[0], words) }

func always(result status) findTest { return func(*found) status { return result } }

func negated(test findTest) findTest { return func(file *found) status { return test(file).not() } }

func both(first, second findTest) findTest {
	return func(file *found) status {
		result := first(file)
		if result == failed {
			return failed
		}
		file.sure = file.sure && result == succeeded
		return and(result, second(file))
	}
}

func (f *finder) alternatives() findTest {
	test := always(succeeded)
	for len(f.rest) > 0 && !f.at(")") {
		if f.at("-o -or") {
			f.next()
			return negated(both(negated(test), negated(f.alternatives())))
		}
		test = both(test, f.term())
	}
	return test
}

func (f *finder) term() findTest {
	switch word := f.next(); word {
	case "!", "-not":
		return negated(f.term())
	case "(":
		defer f.next()
		return f.alternatives()
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-follow", "-noleaf", "-readable", "-writable":
	case "-false":
		return always(failed)
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next())
	case "-maxdepth":
		f.maxDepth, _ = strconv.Atoi(f.next())
	case "-regextype":
		f.extended = among(f.next(), "posix-extended posix-egrep egrep awk posix-awk")
	case "-prune":
		return func(file *found) status { file.pruned = true; return succeeded }
	case "-quit":
		return func(*found) status { f.stopped = true; return succeeded }
	default:
		if among(word, findActions+" -print -print0 -printf -ls") {
			f.acts = true
			return f.action(word)
		}
		return f.test(word)
	}
	return always(succeeded)
}

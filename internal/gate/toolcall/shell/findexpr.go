package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// A findTest is a part of find's expression.
type findTest func(*found) status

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

func (f *finder) next() string {
	if len(f.rest) == 0 {
		return ""
	}
	word := f.rest[0]
	f.rest = f.rest[1:]
	return word
}

func (f *finder) at(words string) bool { return len(f.rest) > 0 && among(f.rest[0], words) }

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

// term reads one option, test or action.
func (f *finder) term() findTest {
	word := f.next()
	switch word {
	case "!", "-not":
		return negated(f.term())
	case "(":
		defer f.next()
		return f.alternatives()
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-noleaf", "-readable", "-writable":
	case "-false":
		return always(failed)
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next())
	case "-maxdepth":
		f.maxDepth, _ = strconv.Atoi(f.next())
	case "-prune":
		return func(file *found) status { file.pruned = true; return succeeded }
	default:
		if among(word, findActions+" -print -print0 -printf -ls") {
			f.acts = true
			return f.action(word)
		}
		return f.fileTest(word)
	}
	return always(succeeded)
}

// fileTest reads a test of a file's name or type. Any other test is left undecided.
func (f *finder) fileTest(word string) findTest {
	mode := pattern.Mode(0)
	if strings.HasPrefix(word, "-i") {
		mode = pattern.NoGlobCase
	}
	switch word {
	case "-name", "-iname":
		match := wildcard(f.next(), mode)
		return func(file *found) status { return match(path.Base(file.name)) }
	case "-path", "-ipath", "-wholename":
		match := wildcard(f.next(), mode)
		return func(file *found) status { return match(file.name) }
	case "-type":
		types := f.next()
		return func(file *found) status { return statusOf(strings.Contains(types, typeLetter(file.entry))) }
	}
	return always(unsure) // Its value, if it has one, is read as another undecided test.
}

// typeLetter returns the letter by which -type knows a file.
func typeLetter(file *entry) string {
	switch {
	case file.isFile():
		return "f"
	case file.IsDir():
		return "d"
	case file.isLink():
		return "l"
	}
	return unknown
}

func (f *finder) action(word string) findTest {
	switch word {
	case "-print":
		return f.printer("\n")
	case "-print0":
		return f.printer("\x00")
	case "-delete":
		return func(file *found) status {
			if file.sure && !file.entry.IsDir() { // a folder goes only once it is empty
				f.program = "find"
				f.removeAt(file.place)
			}
			return succeeded
		}
	case "-exec", "-execdir", "-ok", "-okdir":
		return f.exec(word)
	case "-fprint", "-fprint0", "-fls", "-fprintf":
		f.program = "find"
		f.write(f.next(), unknown)
	}
	f.opaque()
	return always(unsure)
}

func (f *finder) printer(terminator string) findTest {
	return func(file *found) status {
		if file.sure {
			f.print(file.name + terminator)
		} else {
			f.partial = true
		}
		return succeeded
	}
}

func (f *finder) exec(word string) findTest {
	var command, batch []string
	for len(f.rest) > 0 && !f.at(";") && (!f.at("+") || lastOf(command) != "{}") {
		command = append(command, f.next())
	}
	batched := f.next() == "+" && word == "-exec"
	f.atEnd = append(f.atEnd, func() {
		if len(batch) > 0 {
			f.runAlone(slices.Concat(command[:len(command)-1], batch))
		}
	})
	return func(file *found) status {
		switch {
		case !file.sure:
			return f.opaque()
		case batched:
			batch = append(batch, file.name)
			return succeeded
		}
		writes := len(f.report.Writes)
		result := f.process(func(child *shell) status {
			name := file.name
			if strings.HasSuffix(word, "dir") {
				child.chdir(path.Dir(name), true)
				name = "./" + path.Base(name)
			}
			return child.run(replaceAll(command, "{}", name))
		})
		if len(f.report.Writes) > writes {
			return succeeded // it is there to act, not to test
		}
		return result
	}
}

package shell

import (
	"path"
	"slices"
)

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
	if among(word, "-printf -fprintf") {
		f.next()
	}
	f.print(unknown)
	return always(succeeded)
}

func (f *finder) printer(terminator string) findTest {
	return func(file *found) status {
		if file.sure {
			f.print(file.name + terminator)
		} else {
			f.print(unknown + terminator)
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
	if len(command) == 0 {
		return always(failed)
	}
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
			if word == "-execdir" || word == "-okdir" {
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

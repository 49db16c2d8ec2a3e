package shell

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/pattern"
)

// fileTest reads a test of a file's name, type, size or age.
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
	case "-regex":
		expr := f.next()
		if !f.extended && strings.ContainsAny(expr, "+?{") {
			return always(unsure) // the other dialects differ on these
		}
		match := matcher("^(?:" + goRegexp(expr, f.extended) + ")$")
		return func(file *found) status { return match(file.name) }
	case "-type":
		types := f.next()
		return func(file *found) status {
			return statusOf(file.entry.isFile() && strings.Contains(types, "f") ||
				file.entry.IsDir() && strings.Contains(types, "d") || file.entry.isLink() && strings.Contains(types, "l"))
		}
	case "-empty":
		return func(file *found) status {
			if file.entry.IsDir() {
				return statusOf(len(file.entry.list()) == 0)
			}
			return measure("0", 1, fs.FileInfo.Size)(file)
		}
	case "-newer":
		return byTime(newerTest(f.lookup(f.next())))
	case "-size":
		return sizeTest(f.next())
	case "-mmin":
		return byTime(measure(f.next(), 60, age))
	case "-mtime":
		const day = 24 * 60 * 60
		return byTime(measure(f.next(), day, func(info fs.FileInfo) int64 { return age(info) - day + 1 }))
	}
	return always(unsure) // its value, if it has one, is read as another unsure test
}

// byTime makes a test unsure of the files whose times the command has changed.
func byTime(test findTest) findTest {
	return func(file *found) status {
		if file.entry.newTime {
			return unsure
		}
		return test(file)
	}
}

func age(info fs.FileInfo) int64 { return int64(time.Since(info.ModTime()).Seconds()) }

func newerTest(reference *entry) findTest {
	if reference == nil || reference.newTime {
		return always(unsure)
	}
	return func(file *found) status {
		old, oldErr := reference.Info()
		info, err := file.entry.Info()
		if oldErr != nil || err != nil {
			return unsure
		}
		return statusOf(info.ModTime().After(old.ModTime()))
	}
}

func sizeTest(limit string) findTest {
	number := strings.TrimRight(limit, "ckMG")
	unit := int64(512)
	if number != limit {
		unit = 1 << (10 * strings.IndexByte("ckMG", limit[len(number)]))
	}
	return measure(number, unit, fs.FileInfo.Size)
}

// measure compares a quantity, rounded up to units, with find's N, +N or -N.
func measure(limit string, unit int64, quantity func(fs.FileInfo) int64) findTest {
	op := "-eq"
	if number, ok := strings.CutPrefix(limit, "+"); ok {
		op, limit = "-gt", number
	} else if number, ok := strings.CutPrefix(limit, "-"); ok {
		op, limit = "-lt", number
	}
	return func(file *found) status {
		info, err := file.entry.Info()
		if err != nil {
			return unsure
		}
		return binaryTest(strconv.FormatInt((quantity(info)+unit-1)/unit, 10), op, limit)
	}
}

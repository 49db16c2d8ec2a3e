package verify

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// checkStandIns makes sure that no protected test passes only because added test code takes the place of the
// code under test. It needs no ticket, so it looks at additions alone, and at the tests that the change left as
// they were: people change tests and their helpers every day.
func (v *verifier) checkStandIns(r *Result, j judge) {
	suspects := v.changedPaths(func(file string) bool { return v.mayStandIn(file) && !v.mayChange(file) })
	if len(suspects) == 0 {
		return
	}
	t := v.present().without(v.subject, suspects)
	t.what = "without the added test code"
	without := index(v.run(t, v.needsRetry(j.base)).merged())
	for _, t := range j.now.Tests {
		_, isChanged := v.changed[t.File]
		if there := without.find(t); passed(t) && failed(there) && !isChanged && v.isProtected(t.File) {
			r.Problems = append(r.Problems, Problem{NeedsNewHarness, t.File, t.Name, there.Output})
			r.Causes = items(suspects)
		}
	}
}

// mayStandIn reports whether test code that the change adds to a file could replace some other code.
func (s *subject) mayStandIn(file string) bool {
	if !runners.IsCode(file) || !harness.IsSupport(file) || s.isHarness(file) {
		return false
	}
	before, after := s.before(file), s.after(file)
	if before == nil && s.shadowsModule(file) {
		return true
	}
	for line := range bytes.Lines(after) {
		if replacesCode(file, line, after) && !bytes.Contains(before, line) {
			changes, err := testcode.Compare(testcode.Edit{Path: file, Before: before, After: after})
			return err == nil && len(changes) == 0 && testcode.HasTests(file, after)
		}
	}
	return false
}

// shadowsModule reports whether Python may import a file in place of the project's module of the same name.
func (s *subject) shadowsModule(file string) bool {
	name := moduleName(file)
	isInPackage := path.Base(file) != "__init__.py" && s.after(path.Join(path.Dir(file), "__init__.py")) != nil
	return name != "" && !isInPackage && slices.ContainsFunc(s.paths(s.trusted), func(other string) bool {
		return moduleName(other) == name && !harness.IsSupport(other)
	})
}

// moduleName returns the last part of the name by which Python imports a file, or "".
func moduleName(file string) string {
	switch name := path.Base(file); {
	case name == "__init__.py":
		return path.Base(path.Dir(file))
	case path.Ext(name) == ".py":
		return name[:len(name)-len(".py")]
	}
	return ""
}

var (
	// replacesForGood matches the ways to replace code that nothing undoes when the test ends.
	replacesForGood = regexp.MustCompile(`^\t+[A-Z]\w* = |(^|[^.\w])(setattr|vars)\(|__dict__|sys\.modules\[|` +
		`require\.cache|(require|__import__)\([^()]*\)\.\w+\s*=[^=]|patch.*\.start\(\)`)
	// runsAtLoad matches, by a file's extension, the calls that run before any test does.
	runsAtLoad = map[string]*regexp.Regexp{
		".py": regexp.MustCompile(`^[\w.]+\(`),
		".go": regexp.MustCompile(`^var .*= *[\w.]+\(`),
	}
	setsMember = regexp.MustCompile(`(?:^|[;:{])\s*(\w+)\.[\w.]+\s*=[^=]`)
)

// replacesCode reports whether a line of a file may replace something that other files see too.
func replacesCode(file string, line, content []byte) bool {
	if call := runsAtLoad[path.Ext(file)]; call != nil && call.Match(line) {
		return true
	}
	if owner := setsMember.FindSubmatch(line); owner != nil {
		imports := regexp.MustCompile(`\bimport\b.*\b` + string(owner[1]) + `\b|\b` + string(owner[1]) + `\b.*require\(`)
		return imports.Match(content)
	}
	return replacesForGood.Match(line)
}

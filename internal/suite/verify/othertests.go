package verify

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// mayMeddle matches a line of a test that could change what other tests of its process see. It errs
// on the side of matching, which only costs a run.
var mayMeddle = regexp.MustCompile(`(?m)^\s*[\w.()'"/\[\]]+[.\]][\w]*\s*=[^=]|^\t+[A-Za-z]\w* = |^var _ = |` +
	`setattr|__dict__|patch|sys\.(modules|path)|require\.cache|Object\.(assign|define)|stub|[Mm]ock|\.Write|write`)

// checkOtherTestCode makes sure that the ticket's tests have come to pass through the code, and not
// through a helper, a fixture or a snapshot, or a new test that changes what they see.
func (v *verifier) checkOtherTestCode(r *Result, j judge) {
	mended := slices.DeleteFunc(slices.Clone(j.now.Tests), func(t runners.Test) bool {
		// The base's run sees ignored code too.
		return !passed(t) || !v.isRailed(t.File) || passed(j.base.find(t)) && len(v.unseen) == 0
	})
	if len(mended) == 0 {
		return
	}
	suspects := v.changedPaths(func(file string) bool {
		return v.isSuspect(file) && !v.mayChange(file)
	})
	if len(suspects)+len(v.unseen) == 0 {
		return
	}
	t := v.present().without(v.subject, suspects)
	t.leftOut = v.unseen
	t.what = "without the changes to other test files"
	without := index(v.run(t, v.needsRetry(j.base)).merged())
	someAreNew := slices.ContainsFunc(suspects, func(file string) bool { return v.before(file) == nil })
	for _, t := range mended {
		there := without.find(t)
		// In Go, any file that is left behind can break the package. It counts if the frozen file is named.
		whole := without.find(runners.Test{File: t.File})
		if someAreNew && strings.Contains(whole.Output, path.Base(t.File)) {
			there = whole
		}
		if failed(there) {
			r.Problems = append(r.Problems, Problem{NeedsNewHarness, t.File, t.Name, there.Output})
			r.Causes = items(slices.Concat(suspects, v.unseen))
		}
	}
}

func (s *subject) mayChange(file string) bool {
	return s.MayChange != nil && s.MayChange(file) || s.isApproved(file, s.changed[file])
}

func (s *subject) isSuspect(file string) bool {
	before, after := s.before(file), s.after(file)
	// A rule may also cover a Rust module for the sake of the tests inside it.
	isTestCode := s.isUnderRule(file) && (path.Ext(file) != ".rs" || harness.IsSupport(file)) ||
		harness.IsSupport(file) && !s.scope.Cover(file)
	switch {
	case s.isHarness(file), !isTestCode && (!harness.IsSupport(file) || !testcode.HasTests(file, after)):
		return false
	case before != nil && !testcode.HasTests(file, before):
		return true
	case !testcode.HasTests(file, after): // A new module may be imported in place of the code.
		return after != nil && runners.IsCode(file)
	}
	for line := range bytes.Lines(after) {
		if (mayMeddle.Match(line) || replacesCode(file, line, after)) && !bytes.Contains(before, line) {
			return runners.IsCode(file)
		}
	}
	return false
}

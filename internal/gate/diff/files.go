package diff

import (
	"maps"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
)

// An offence is a file's way from what it had to stay at to what it now holds.
type offence struct {
	git.Change
	rules []decide.Rule
}

// checkFiles judges the files that rules protect, the settings and the hooks.
// The net change answers for the base's rules, whatever merges did; the commits
// answer for the rules that begin on the way.
func (j *judgement) checkFiles() {
	offences, excused := j.walk()
	if j.hasMerges() {
		maps.DeleteFunc(offences, func(_ string, o offence) bool { return !j.survives(o) })
	}
	for _, c := range j.net {
		atBase := j.rulesAtBase(c)
		if atBase == nil && excused[c.Path] {
			continue // An approved setting stays approved when the file changes again.
		}
		if stands(j.verdict(c, atBase)) {
			offences[c.Path] = offence{c, append(atBase, offences[c.Path].rules...)}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(offences)) {
		o := offences[path]
		_, differsFromBase := j.netByPath[path]
		if isPutBack := !differsFromBase && j.rulesAtBase(o.Change) != nil; !isPutBack {
			j.refuse(o.Change, j.verdict(o.Change, o.rules))
		}
	}
}

// walk follows each file through the commits. An offence ends when the file is put
// back, or when its content is excused on the way.
func (j *judgement) walk() (open map[string]offence, excused map[string]bool) {
	open, excused = map[string]offence{}, map[string]bool{}
	added := map[string]bool{} // under an add-only rule, which lets the branch that adds a file revise it
	isAddOnly := func(r decide.Rule) bool { return r.Kind == decide.AddOnly }
	for i, s := range j.steps {
		for _, c := range s.judged {
			o, isOpen := open[c.Path]
			if !isOpen {
				o = offence{c, j.rulesInStep(i, c)}
			}
			if !c.Old.Exists() && !j.onTrunk && slices.ContainsFunc(o.rules, isAddOnly) {
				added[c.Path] = !j.Entry(j.base, c.Path).Exists()
			}
			if added[c.Path] {
				o.rules = slices.DeleteFunc(slices.Clone(o.rules), isAddOnly)
			}
			o.New = c.New
			v := j.verdict(o.Change, o.rules)
			if stands(v) {
				open[c.Path] = o
				continue
			}
			delete(open, c.Path)
			if v.Excuse == decide.Approved || v.Excuse == decide.OnTrunk {
				excused[c.Path] = true
			}
		}
	}
	return open, excused
}

// survives reports whether the span ends with an offence's content, which a
// merge may have dropped for the other side's.
func (j *judgement) survives(o offence) bool {
	if c, changed := j.netByPath[o.Path]; changed {
		return c.New == o.New
	}
	return j.Entry(j.base, o.Path) == o.New
}

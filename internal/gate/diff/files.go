package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// An offence is a file's way from what it had to stay at to what it now holds.
type offence struct {
	git.Change
	rails []rules.Rail
}

// checkFiles judges the files that rails freeze, the settings and the hooks.
// The net change answers for the base's rules, whatever merges did; the commits
// answer for the rules that begin on the way.
func (j *judgement) checkFiles() {
	offences, settled := j.walk()
	if j.hasMerges() {
		maps.DeleteFunc(offences, func(_ string, o offence) bool { return !j.survives(o) })
	}
	for _, c := range j.net {
		rails := j.railsAtBase(c)
		if rails != nil || !settled[c.Path] && j.weakens(c) != "" {
			offences[c.Path] = offence{c, append(rails, offences[c.Path].rails...)}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(offences)) {
		o := offences[path]
		if _, changed := j.netByPath[path]; !changed && j.railsAtBase(o.Change) != nil || j.accepts(version{path, o.New}) {
			continue
		}
		if o.rails != nil {
			j.refuse(railViolation(o), o.New)
		} else {
			j.refuse(Violation{File: path, Type: TrustRoot, Message: j.weakens(o.Change)}, o.New)
		}
	}
}

// walk follows each file through the commits. An offence ends when the file is
// put back or approved; settled holds the files that were approved on the way.
func (j *judgement) walk() (open map[string]offence, settled map[string]bool) {
	open, settled = map[string]offence{}, map[string]bool{}
	for i, s := range j.steps {
		for _, c := range s.judged {
			o, isOpen := open[c.Path]
			if !isOpen {
				o = offence{c, j.railsInStep(i, c)}
			}
			o.New = c.New
			switch {
			case o.Old == o.New || o.rails == nil && j.weakens(o.Change) == "":
				delete(open, c.Path)
			case j.accepts(version{c.Path, c.New}):
				delete(open, c.Path)
				settled[c.Path] = true
			default:
				open[c.Path] = o
			}
		}
	}
	return open, settled
}

// survives reports whether the span ends with an offence's content, which a
// merge may have dropped for the other side's.
func (j *judgement) survives(o offence) bool {
	if c, changed := j.netByPath[o.Path]; changed {
		return c.New == o.New
	}
	entries, err := j.objects.List(j.base, "", func(dir string) bool { return strings.HasPrefix(o.Path, dir+"/") })
	j.note(err)
	return entries[o.Path] == o.New
}

// weakens says how a change relaxes the settings or switches a hook off, or "".
func (j *judgement) weakens(c git.Change) string {
	switch kind := rules.TrustRoot(c.Path, j.fold); {
	case j.railsOnly:
	case j.sealed && kind != rules.None:
		return "it is part of " + string(kind)
	case kind == rules.Settings:
		before, err := settings.Parse(j.content(c.Old))
		if err != nil {
			before = settings.Default()
		}
		after, err := settings.Parse(j.content(c.New))
		if err != nil {
			return fmt.Sprintf("it cannot be read: %v", err)
		}
		if c.Old == (git.Entry{}) && !j.store(j.base).exists {
			return "" // The first settings are part of setting up: there are none to relax.
		}
		return strings.Join(settings.Relaxed(before, after), "; ")
	case hookfiles.MayHoldHooks(c.Path):
		before := hookfiles.Content{Data: j.content(c.Old), Mode: c.Old.Mode}
		return hookfiles.SwitchesOff(c.Path, before, hookfiles.Content{Data: j.content(c.New), Mode: c.New.Mode})
	}
	return ""
}

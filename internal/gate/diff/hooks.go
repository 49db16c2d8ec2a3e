package diff

import (
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
)

// hookTrees are the two ends of a span, and the settings files that each of their paths leads to.
type hookTrees struct {
	base, end   hookfiles.Tree
	atBase, now map[string][]string
}

// switchesOff returns the check of whether a change switches our hooks off, or nil if it cannot.
func (j *judgement) switchesOff(c git.Change) func() string {
	var names []string
	isLink := c.Old.Mode == git.ModeLink || c.New.Mode == git.ModeLink
	if isLink || hookfiles.MayBeReached(c.Path) {
		names = slices.Concat(j.trees().atBase[c.Path], j.trees().now[c.Path])
	}
	if names == nil && !hookfiles.MayHoldHooks(c.Path) {
		return nil
	}
	return func() string {
		before := hookfiles.Content{Data: j.Content(c.Old), Mode: c.Old.Mode}
		after := hookfiles.Content{Data: j.Content(c.New), Mode: c.New.Mode}
		if names == nil {
			return hookfiles.SwitchesOff(c.Path, before, after)
		}
		trees := j.trees()
		return hookfiles.SwitchesOffBetween(trees.base.With(c.Path, before), trees.end.With(c.Path, after), names)
	}
}

func (j *judgement) trees() *hookTrees {
	if j.hookTrees == nil {
		atBase := j.entriesOf(j.base)
		atEnd := func(name string) git.Entry {
			if c, changed := j.netByPath[name]; changed {
				return c.New
			}
			return atBase(name)
		}
		base, end := j.treeOf(atBase), j.treeOf(atEnd)
		j.hookTrees = &hookTrees{base, end, base.Reached(), end.Reached()}
	}
	return j.hookTrees
}

// entriesOf looks up the files of a commit, and lists each folder once.
func (j *judgement) entriesOf(commit string) func(name string) git.Entry {
	type listing struct {
		files   map[string]git.Entry
		folders []string
	}
	listings := map[string]*listing{}
	var list func(dir string) *listing
	list = func(dir string) *listing {
		if listings[dir] != nil {
			return listings[dir]
		}
		l := &listing{}
		listings[dir] = l
		if dir == "" || slices.Contains(list(folderOf(dir)).folders, dir) {
			var err error
			l.files, err = j.Objects.List(commit, dir, func(sub string) bool {
				l.folders = append(l.folders, sub)
				return false
			})
			j.Fail(err)
		}
		return l
	}
	return func(name string) git.Entry { return list(folderOf(name)).files[name] }
}

func folderOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// treeOf lets wildcards match only the files that the span changes, since the others are the same at both ends.
func (j *judgement) treeOf(entry func(name string) git.Entry) hookfiles.Tree {
	return hookfiles.Tree{
		Mode: func(name string) string { return entry(name).Mode },
		Data: func(name string) []byte { return j.Content(entry(name)) },
		Matches: func(pattern string) []string {
			return slices.DeleteFunc(pathsOf(j.net), func(name string) bool {
				matched, _ := path.Match(pattern, name) // Lefthook itself reports a bad pattern.
				return !matched
			})
		},
	}
}

package testcode

import (
	"bytes"
	"slices"
	"strings"
)

// maxDestinations bounds how many other files are read in search of what one file lost.
const maxDestinations = 64

// findMoved looks for the missing declarations under other names, in other scopes
// and in other files, and reports those that it does not find intact.
func (c *comparison) findMoved(e Edit) {
	c.claim(c.added)
	isGone := func(p placed) bool { return p.altered == nil }
	if e.Elsewhere != nil && slices.ContainsFunc(c.missing, isGone) {
		c.searchOtherFiles(e)
	}
	isTest := func(p placed) bool { return p.declaration().role == testRole }
	for _, p := range c.missing {
		switch {
		case p.altered != nil:
			c.changes = append(c.changes, *p.altered)
		case e.After != nil:
			c.changes = append(c.changes, changeOf(p.item, p.scope, p.found(howRemoved), nil))
		case isTest(p) || !slices.ContainsFunc(c.missing, isTest):
			c.changes = append(c.changes, changeOf(p.item, p.scope, p.found(howFileRemoved), nil))
		}
	}
}

func (c *comparison) searchOtherFiles(e Edit) {
	// A file of the same name is the likeliest place.
	var likely, others []Edit
	for _, other := range e.Elsewhere() {
		switch {
		case other.After == nil || other.Path == e.Path:
		case bytes.Equal(other.After, e.Before):
			likely = slices.Insert(likely, 0, other)
		case fileName(other.Path) == fileName(e.Path):
			likely = append(likely, other)
		default:
			others = append(others, other)
		}
	}
	searched, clues := 0, c.clues()
	for _, other := range append(likely, others...) {
		if len(c.missing) == 0 || searched == maxDestinations {
			return
		}
		mayHold := func(words []string) bool {
			return !slices.ContainsFunc(words, func(w string) bool { return !bytes.Contains(other.After, []byte(w)) })
		}
		isReadable := languageOf(other.Path) == languageOf(e.Path) && len(other.After) <= MaxSize
		if !isReadable || !slices.ContainsFunc(clues, mayHold) {
			continue
		}
		searched++
		before, errBefore := read(other.Path, other.Before)
		after, errAfter := read(other.Path, other.After)
		if errBefore == nil && errAfter == nil {
			c.claim(compareFiles(before, after).added)
			clues = c.clues()
		}
	}
}

// clues returns, for some of the missing declarations, words that any file must have to hold it.
func (c *comparison) clues() (clues [][]string) {
	const enough = 16
	for i := 0; i < len(c.missing); i += 1 + len(c.missing)/maxDestinations {
		p, words := c.missing[i], []string{}
		for at := p.to - 1; at > max(p.declaration().nameAt, p.head) && len(words) < enough; at-- {
			if p.is(at, word) && len(p.text(at)) > len("self") {
				words = append(words, p.text(at))
			}
		}
		clues = append(clues, words)
	}
	return clues
}

// claim strikes from the missing declarations those that are among the added ones.
func (c *comparison) claim(added []placed) {
	if len(c.missing) == 0 || len(added) == 0 {
		return
	}
	isTaken := make([]bool, len(added))
	for _, likeness := range []func(*item) string{byContent, byName, (*item).opening} {
		places := map[string][]int{}
		for i, p := range added {
			if like := likeness(p.item); !isTaken[i] && like != "" {
				places[like] = append(places[like], i)
			}
		}
		var rest []placed
		for _, p := range c.missing {
			like := likeness(p.item)
			list := places[like]
			candidates := list[:min(len(list), lookAhead)]
			found := slices.IndexFunc(candidates, func(i int) bool { return p.isMovedTo(added[i]) })
			if found < 0 {
				rest = append(rest, p)
				continue
			}
			isTaken[list[found]] = true
			list[found] = list[0]
			places[like] = list[1:]
		}
		if c.missing = rest; len(rest) == 0 {
			return
		}
	}
}

// byContent likens declarations that are the same but for their names.
func byContent(it *item) string { return it.keyWithout(omission{name: it.declaration().nameAt}) }

// isMovedTo reports whether a new declaration is this one, perhaps renamed or grown, and runs as it did.
// If it is this one and runs differently, that is noted.
func (p *placed) isMovedTo(now placed) bool {
	if now.item == p.partner {
		return false
	}
	was, is := p.declaration(), now.declaration()
	w := walk{within: p.item}
	if was.role == testRole || was.role == suiteRole {
		w.rename = was.nameAt
	}
	how := ""
	switch f := w.statements(p.item, now.item); {
	case f != nil && was.name != "" && was.name == is.name && p.altered == nil && p.path == now.path:
		change := changeOf(p.item, p.scope, f, now.item)
		p.altered = &change
		return false
	case f != nil:
		return false
	case was.role == testRole && (is.role != testRole || p.scope.isFound() && !now.scope.isFound() ||
		!isFoundLike(p.path, now.path)):
		how = howUndiscovered
	case was.role == testRole && !p.runsTheSameAs(now):
		how = howMovedAway
	default:
		return true
	}
	if p.altered == nil && p.path == now.path {
		change := changeOf(p.item, p.scope, now.found(how), now.item)
		p.altered = &change
	}
	return false
}

// isHidden reports whether a later definition of the same name takes a declaration's place.
func (p placed) isHidden() bool {
	names := p.declaration().binds
	return len(names) > 0 && !p.lang.overloads && p.scope.definition(names[0]) != p.item
}

// meansTheSameIn reports whether the names that a test uses stand for the same things in another scope.
// A helper may have become an import, since its own move is judged too.
func (p placed) meansTheSameIn(other *scope) bool {
	seen := map[string]bool{p.declaration().name: true}
	for i := p.from; i < p.to; i++ {
		name := p.text(i)
		if !p.is(i, word) || seen[name] || !p.isReference(i, true) || i == p.declaration().nameAt {
			continue
		}
		seen[name] = true
		was, wasDefined := p.scope.resolve(name)
		is, isDefined := other.resolve(name)
		if !isDefined || was == is || p.isBound(i) && !p.isParameter(i) {
			continue
		}
		isNowImported := strings.HasPrefix(is, importMark) && !strings.HasPrefix(was, importMark)
		wasInPackage := p.lang.syntax == golang && !wasDefined
		if isNowImported || wasInPackage {
			continue
		}
		old, now := p.scope.lookUp(name), other.lookUp(name)
		if old == nil || now == nil || (walk{within: old}).statements(old, now) != nil {
			return false
		}
	}
	return true
}

// plainWords are those that may stand before the body of a suite without changing how its tests run.
const plainWords wordSet = "describe context suite feature Describe Context When RSpec class module mod object " +
	"public private internal final static inner pub function func async var _ unittest TestCase Minitest Test " +
	"Nested cfg test"

// steering returns what decides how the tests of a scope run: conditions, decorators and set-up.
func (s *scope) steering() map[string]bool {
	if s.context != nil {
		return s.context
	}
	s.context = map[string]bool{}
	if s.owner == nil {
		for _, condition := range s.block.runConditions() {
			s.context[condition] = true
		}
	} else if !s.owner.isPlainSuite() {
		s.context[s.owner.keyWithout(omission{blocks: true, name: s.owner.declaration().nameAt})] = true
	}
	for _, it := range s.items {
		if it.takesEffect(s) {
			s.context[it.key()] = true
		}
	}
	return s.context
}

func (it *item) isPlainSuite() bool {
	d := it.declaration()
	for i := it.from; i < d.body.from; i++ {
		if i != d.nameAt && (it.is(i, word) && !plainWords.has(it.text(i)) || it.is(i, verbatim)) {
			return false
		}
	}
	return true
}

func (s *scope) steersNoMoreThan(old *scope) bool {
	for ; s != nil; s = s.outer {
		for key := range s.steering() {
			around := old
			for around != nil && !around.steering()[key] {
				around = around.outer
			}
			if around == nil {
				return false
			}
		}
	}
	return true
}

// changesToMovedTests lists what an edit does to tests that came here from other files, earlier in the series.
func changesToMovedTests(e Edit, existing []byte) (changes []Change) {
	if e.Elsewhere == nil || e.Before == nil {
		return nil
	}
	others := e.Elsewhere()
	for i, other := range others {
		if other.Before == nil || languageOf(other.Path) != languageOf(e.Path) {
			continue
		}
		lostWith := func(content []byte) []Change {
			other.Elsewhere = func() []Edit {
				return slices.Concat([]Edit{{Path: e.Path, Before: existing, After: content}}, others[:i], others[i+1:])
			}
			lost, _ := compare(other)
			return lost
		}
		if lost := lostWith(e.After); len(lost) > 0 {
			for _, change := range without(lost, lostWith(e.Before)) {
				const how = "it was moved here, and is now altered or removed"
				changes = append(changes, Change{Test: change.Test, Line: 1, How: how})
			}
		}
	}
	return changes
}

func (p placed) runsTheSameAs(now placed) bool {
	return now.scope.steersNoMoreThan(p.scope) && p.meansTheSameIn(now.scope) && !now.isHidden()
}

package testcode

import "slices"

// A scope is a file, a suite or a body, with the scopes around it.
type scope struct {
	outer *scope
	owner *item // nil for a file
	block *group
	items []*item

	importSet importSet
	defined   map[string]*item
	context   map[string]bool
}

func newScope(outer *scope, owner *item, block *group) *scope {
	s := &scope{outer: outer, owner: owner, block: block, items: block.items()}
	if s.isInRustSource() {
		s.items = slices.DeleteFunc(slices.Clone(s.items), func(it *item) bool { return !it.isForRustTests() })
	}
	return s
}

func (f *file) scope() *scope {
	if f.top == nil {
		f.top = newScope(nil, nil, f.root())
	}
	return f.top
}

func (s *scope) imports() importSet {
	if s.importSet == nil {
		s.importSet = importsOf(s.items)
	}
	return s.importSet
}

// definition returns the last declaration of a name in this very scope, or nil.
func (s *scope) definition(name string) *item {
	if s.defined == nil {
		s.defined = map[string]*item{}
		for _, it := range s.items {
			for _, name := range it.declaration().binds {
				s.defined[name] = it
			}
		}
	}
	return s.defined[name]
}

// resolve returns text that identifies what a name stands for here.
func (s *scope) resolve(name string) (identity string, ok bool) {
	for ; s != nil; s = s.outer {
		if it := s.definition(name); it != nil {
			return it.keyWithout(omission{blocks: it.declaration().role == suiteRole}), true
		}
		if list := s.imports()[name]; len(list) > 0 {
			return list[len(list)-1].identity(), true
		}
	}
	return "", false
}

// firstUser returns the first declaration in the scope that defines a name, or
// uses it without defining one of its own. With parameters, a parameter of
// that name counts as a use, as it does for the fixtures of pytest.
func (s *scope) firstUser(name string, parameters bool) *item {
	user, _ := s.search(s.block.occurrences(name, s.block.from, s.block.to), name, parameters)
	return user
}

// itemAt returns the item that holds a token, or else the next one, or nil.
func (s *scope) itemAt(token int) *item {
	at, _ := slices.BinarySearchFunc(s.items, token, func(it *item, token int) int { return it.to - 1 - token })
	if at == len(s.items) {
		return nil
	}
	return s.items[at]
}

func (s *scope) search(places []int, name string, parameters bool) (user *item, defines bool) {
	f, isClass := s.block.file, s.owner != nil && !s.owner.declaration().isCall
	for len(places) > 0 {
		it := s.itemAt(places[0])
		if it == nil {
			break
		}
		first, _ := slices.BinarySearch(places, it.from)
		count, _ := slices.BinarySearch(places, it.to)
		within := places[first:count]
		places = places[count:]
		within = slices.DeleteFunc(slices.Clone(within), func(i int) bool { return !f.isReference(i, isClass) })
		if len(within) == 0 || it.isImport() {
			continue
		}
		switch d := it.declaration(); {
		case slices.Contains(d.binds, name):
			return it, true
		case d.role == suiteRole && within[0] >= d.body.from:
			if inner, defines := newScope(s, it, d.body).search(within, name, parameters); inner != nil && !defines {
				return inner, false
			}
		case !f.isBound(within[0]) || parameters && d.body != nil && within[0] < d.body.from:
			return it, false
		}
	}
	return nil, false
}

// isReference reports whether a word can stand for a variable or a function, and not for a member or a key.
func (f *file) isReference(i int, inClass bool) bool {
	if f.isMember(i) {
		return inClass && wordSet("self this cls").has(f.code(i-2))
	}
	inList := f.opens(f.parent(i), '(') || f.opens(f.parent(i), '{')
	startsElement := f.is(i-1, opener) || f.code(i-1) == ","
	switch f.code(i + 1) {
	case "=":
		return !f.opens(f.parent(i), '(') || f.lang.assignsInExpressions
	case ":":
		isKey := inList && startsElement || f.lang.syntax == ruby
		return f.lang.syntax == python || f.isParameter(i) || !isKey
	}
	return true
}

// isBound reports whether a word is given a value where it stands.
func (f *file) isBound(i int) bool {
	if f.isMember(i) {
		return false
	}
	before := f.code(i - 1)
	if f.lang.variables.has(before) || f.lang.functions.has(before) || f.lang.classes.has(before) ||
		wordSet("mut for as lambda").has(before) || f.isParameter(i) {
		return true
	}
	end := i + 1
	for f.code(end) == "," && f.is(end+1, word) && !f.opens(f.parent(i), '(') {
		end += 2
	}
	followsType := f.lang.syntax == java && f.endsValue(i-1) && before != ")" && before != "}"
	if followsType && wordSet("= ; , ) :").has(f.code(i+1)) {
		return true
	}
	switch after := f.code(end); after {
	case "|": // It ends the parameters of a block or a closure.
		return before == "|" || before == ","
	case "in":
		return before == "," && f.code(f.statementStart(i)) == "for"
	default:
		return wordSet("= := => ->").has(after)
	}
}

// isParameter reports whether a word is in a list of parameters, or in a pattern that is assigned to.
func (f *file) isParameter(i int) bool {
	if before := f.code(i - 1); !f.is(i-1, opener) && !wordSet(", ... * **").has(before) {
		return false
	}
	for list := f.parent(i); list >= 0 && !f.looksLikeBlock(list); list = f.parent(list) {
		after := f.code(f.next(list))
		followsKeyword := f.lang.functions.has(f.code(list-1)) || f.lang.functions.has(f.code(list-2))
		isPattern := !f.endsValue(list-1) && wordSet("= of in").has(after)
		if after == "=>" || after == "->" || followsKeyword || isPattern {
			return true
		}
		if f.opens(list, '(') {
			break
		}
	}
	return false
}

// isUsed reports whether the code in [from, to) reads a name before it gives it a new value.
func (f *file) isUsed(name string, from, to int) bool {
	places, covered := f.occurrences(name, from, to), from
	for i, at := range places {
		if at < covered || !f.isReference(at, false) {
			continue
		}
		start := f.statementStart(at)
		isMadeFromOld := f.code(at+1) == "=" && !controlWords.has(f.code(start)) && i+1 < len(places) &&
			places[i+1] < f.statementEnd(at)
		if !f.isBound(at) || isMadeFromOld {
			return true
		}
		// The new value is sure only to the end of its block, or of the statement whose header gives it.
		switch block := f.parent(start); {
		case controlWords.has(f.code(start)) || f.isParameter(at) && !f.lang.variables.has(f.code(start)):
			covered = f.statementEnd(at)
		case block < from:
			return false
		default:
			covered = f.next(block)
		}
	}
	return false
}

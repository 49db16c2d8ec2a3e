package testcode

// rows compares two versions of a list if it is a table. The order of rows does not matter.
func (w walk) rows(was, is *group) (f *finding, isTable bool) {
	old, now := was.items(), is.items()
	if !w.isTable(was) {
		return nil, false
	}
	old, now = dropIdentical(old, now)
	old, now = pair(old, now, (*item).key, func(_, _ *item) {})
	w.atEnd = false
	was.markInnerTables(old)
	is.markInnerTables(now)
	withoutBlocks := func(row *item) string { return row.keyWithout(omission{blocks: true}) }
	old, now = pair(old, now, withoutBlocks, func(was, is *item) {
		if f == nil {
			f = w.items(was, is)
		}
	})
	switch {
	case f != nil:
		return f, true
	case len(old) > 0 && len(now) > 0:
		return now[0].found(howCaseChanged), true
	case len(old) > 0:
		return old[0].found(howCaseChanged), true
	}
	return judgeNewRows(now, was), true
}

// judgeNewRows finds a new row that replaces an old one by having its key, or that is focused.
func judgeNewRows(rows []*item, was *group) *finding {
	var keys map[string]bool
	for _, row := range rows {
		if at := row.findFocus(); at >= 0 {
			return &finding{howFocused, row.file, at}
		}
		if row.assignsToMember() {
			return row.found(howMocked)
		}
		key, isKeyed := row.rowKey()
		if !isKeyed {
			continue
		}
		if keys == nil {
			keys = map[string]bool{}
			for _, old := range was.items() {
				key, _ := old.rowKey()
				keys[key] = true
			}
		}
		if keys[key] {
			return row.found(howCaseChanged)
		}
	}
	return nil
}

func (it *item) rowKey() (key string, ok bool) {
	first, separator := nodeAt(it.nodes(), 0), nodeAt(it.nodes(), 1)
	return first.text, first.group == nil && separator.kind != quoted && wordSet(": = => to").has(separator.text)
}

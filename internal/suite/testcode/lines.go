package testcode

// These functions find statements among bare tokens, where building the tree would cost too much.

func (f *file) startsStatement(i int) bool {
	inBlock := f.parent(i) < 0 || f.opens(f.parent(i), keywordBlock) || f.opens(f.parent(i), '{')
	return inBlock && (f.tokens[i].startsLine || f.is(i-1, opener) || wordSet("; | and or && ||").has(f.code(i-1)))
}

// statementStart returns the first token of the statement around token i, judging by lines.
func (f *file) statementStart(i int) int {
	for p := f.parent(i); p >= 0 && !f.looksLikeBlock(p); p = f.parent(i) {
		i = p
	}
	block := f.parent(i)
	for i > block+1 && (f.parent(i) != block || !f.startsLineOfItsOwn(i)) {
		i--
	}
	return i
}

// statementEnd returns the index after the statement around token i, judging by lines.
func (f *file) statementEnd(i int) int {
	end := f.next(f.statementStart(i))
	for end < len(f.tokens) && !f.is(end, closer) && !f.startsLineOfItsOwn(end) {
		end = f.next(end)
	}
	return end
}

func (f *file) startsLineOfItsOwn(i int) bool {
	if f.code(i-1) == ";" && f.lang.syntax != golang && !f.opens(f.parent(i), '(') {
		return true
	}
	return f.tokens[i].startsLine && !f.is(i, closer) && f.code(i) != "." && !f.opens(i, '{')
}

func (f *file) looksLikeBlock(opener int) bool {
	if !f.opens(opener, '{') || f.lang.syntax == python {
		return f.opens(opener, keywordBlock)
	}
	return f.endsValue(opener-1) || wordSet("=> -> else | || ;").has(f.code(opener-1))
}

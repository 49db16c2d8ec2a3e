package toolcall

import "github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"

// A writeKey holds all of a write but its test for the files that it spares.
type writeKey struct {
	path, real, program, text string
	kind                      shell.Kind
	tree, hasText             bool
}

func keyOf(w shell.Write) writeKey {
	return writeKey{w.Path, w.Real, w.Program, string(w.Text), w.Kind, w.Tree, w.Text != nil}
}

// judgedWrites holds how the writes of a command have fared so far, since a loop may make one again and again.
type judgedWrites struct {
	free    map[writeKey]bool // they met no rule
	spared  map[writeKey]bool // they passed, because they leave a protected file as it is
	refused map[string]bool   // by the file's real path
}

// cover reports whether judging a write would add nothing.
func (j judgedWrites) cover(w shell.Write) bool {
	key := keyOf(w)
	if j.free[key] {
		return true
	}
	return !w.Tree && (j.refused[w.Real] || (j.spared[key] && w.Spares != nil && w.Spares(w.Real)))
}

// judgeNewWrite is judgeWrite, and notes in judged how the write fared.
func (c *call) judgeNewWrite(w shell.Write, judged judgedWrites) (protected bool) {
	findings := func() int { return len(c.faults) + len(c.needed) + len(c.testWrites) + len(c.remembered) }
	before, faults, asked := findings(), len(c.faults), false
	if spares := w.Spares; spares != nil {
		w.Spares = func(path string) bool { asked = true; return spares(path) }
	}
	protected = c.judgeWrite(w)
	switch {
	case len(c.faults) > faults && !w.Tree:
		judged.refused[w.Real] = true
	case findings() > before:
	case asked:
		judged.spared[keyOf(w)] = true
	default:
		judged.free[keyOf(w)] = true
	}
	return protected
}

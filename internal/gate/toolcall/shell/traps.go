package shell

import "slices"

// traps is the code that a shell has put aside for later.
type traps struct {
	onExit string
	// others may run at any moment, so resetting one does not take it back.
	others []string
}

func (s *shell) trap(args []string) {
	o := leadingOptions(args, "")
	if len(o.flags) > 0 || len(o.operands) == 0 {
		return
	}
	code, signals := o.operands[0], o.operands[1:]
	if code == "-" || len(signals) == 0 {
		code, signals = "", o.operands
	}
	if slices.ContainsFunc(signals, func(signal string) bool { return among(signal, "EXIT exit 0") }) {
		s.traps.onExit = code
	} else {
		s.traps.add(code)
	}
}

// merge takes in the traps of a branch that may have run.
func (t *traps) merge(branch traps) {
	if branch.onExit != t.onExit {
		t.add(branch.onExit)
	}
	t.add(branch.others...)
}

func (t *traps) add(codes ...string) {
	for _, code := range codes {
		if code != "" && !slices.Contains(t.others, code) {
			t.others = append(slices.Clip(t.others), code) // a fork shares the array
		}
	}
}

// subshell runs body in a process of its own.
func (s *shell) subshell(body func(*shell) status) status {
	child := s.fork()
	child.traps = traps{}
	defer child.exit()
	return body(child)
}

// exit follows the traps as the shell ends.
func (s *shell) exit() {
	s.jump = noJump
	for _, code := range s.traps.others {
		if code != s.traps.onExit {
			s.fork().script(code)
		}
	}
	if s.traps.onExit != "" {
		s.script(s.traps.onExit)
	}
}

package run

// slots holds a run's agent sessions to its limit. A task takes a slot when it
// starts. It may lend the slot while its gate commands run, so that another task
// builds meanwhile.
//
// While any slot is lent, one is kept from new tasks, so that finished work is
// never left waiting for a whole build.
type slots struct {
	limit, taken int
	lent         int             // tasks that have lent their slot, and do not have one again yet
	queue        []chan struct{} // those of them that wait; each is closed when its task gets a slot
}

// hasRoom reports whether a new task may start. None may while more tasks have
// lent their slots than the limit, so that slow gate commands do not pile up.
func (s *slots) hasRoom() bool {
	kept := min(1, s.lent)
	return s.taken+kept < s.limit && s.lent <= s.limit
}

func (s *slots) take() { s.taken++ }

func (s *slots) release() {
	s.taken--
	s.grantWaiting()
}

func (s *slots) lend() {
	s.lent++
	s.release()
}

// reclaim closes granted once a task that lent its slot has one again.
func (s *slots) reclaim(granted chan struct{}) {
	s.queue = append(s.queue, granted)
	s.grantWaiting()
}

func (s *slots) grantWaiting() {
	for ; len(s.queue) > 0 && s.taken < s.limit; s.queue = s.queue[1:] {
		s.taken, s.lent = s.taken+1, s.lent-1
		close(s.queue[0])
	}
}

func (s *slots) idle() bool { return s.taken+s.lent == 0 }

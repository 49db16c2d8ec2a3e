package run

// seats holds a run's agent sessions to its limit. A task sits down when it
// starts. It may step out while its gates run, so that another builds meanwhile.
//
// While any task is out, one seat is kept from new tasks, so that finished work
// is never left waiting for a whole build.
type seats struct {
	limit, taken int
	out          int             // tasks that have stepped out, and are not yet back
	queue        []chan struct{} // those of them that wait; closed when seated
}

// hasRoom reports whether a new task may start. Slow gates hold builders back.
func (s *seats) hasRoom() bool {
	return s.taken+min(1, s.out) < s.limit && s.out <= s.limit
}

func (s *seats) take() { s.taken++ }

func (s *seats) leave() {
	s.taken--
	s.seatWaiting()
}

func (s *seats) stepOut() {
	s.out++
	s.leave()
}

// comeBack closes seated once the task has a seat again.
func (s *seats) comeBack(seated chan struct{}) {
	s.queue = append(s.queue, seated)
	s.seatWaiting()
}

func (s *seats) seatWaiting() {
	for ; len(s.queue) > 0 && s.taken < s.limit; s.queue = s.queue[1:] {
		s.taken, s.out = s.taken+1, s.out-1
		close(s.queue[0])
	}
}

func (s *seats) idle() bool { return s.taken+s.out == 0 }

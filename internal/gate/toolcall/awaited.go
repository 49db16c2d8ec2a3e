package toolcall

import (
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/awaited"
)

// awaitedCalls returns the list that the running entry's counterpart after the call looks at, and the worktree
// that has it. That is nil outside every repository.
func (c *call) awaitedCalls() (awaited.List, *project) {
	dir := os.Getenv(envProjectDir)
	if dir == "" || c.entry != string(hooks.Claude) {
		dir, _ = os.Getwd() // Without a working folder, the entry finds no list either.
	}
	p, _ := c.projectOf(dir)
	if p == nil {
		return awaited.List{}, nil
	}
	return awaited.In(p.CommonDir), p
}

// agentKey names the session's main agent, or the subagent that the event is about.
func (c *call) agentKey() string { return c.Session + "\x00" + c.Agent }

// awaitEnd has the entry after the call start the hook, if there will be work for it.
func (c *call) awaitEnd() {
	list, p := c.awaitedCalls()
	if p == nil {
		return
	}
	if p.guarded() {
		list.Keep()
	}
	if c.needsEnd() {
		list.Add(c.agentKey(), c.watched().Key)
	}
}

// needsEnd reports whether takeAnswers or after will have anything to do once the call has run.
func (c *call) needsEnd() bool {
	if c.Kind == hooks.Reads {
		return false
	}
	return c.unseen || c.checksWait || len(c.questions) > 0 ||
		slices.ContainsFunc(c.homes(), func(p *project) bool { return len(p.holds()) > 0 }) ||
		len(c.remembered) > 0 || slices.ContainsFunc(c.targets, target.isRecorded) ||
		slices.ContainsFunc(c.writtenPlaces(), c.mayBePlan)
}

func (t target) isRecorded() bool { return t.project.session().HasRecord(t.path) }

func (c *call) mayBePlan(place string) bool {
	p, _ := c.locatePlan(place)
	return p != nil
}

// noteEnd takes a call that has ended off the list.
func (c *call) noteEnd() {
	if list, p := c.awaitedCalls(); p != nil {
		list.Remove(c.agentKey(), c.watched().Key)
	}
}

// stopAwaiting takes the calls of a turn that has ended off the list: they never ran. A command that the client
// leaves running may still end, and so may the calls of a subagent.
func (c *call) stopAwaiting() {
	list, p := c.awaitedCalls()
	if p == nil {
		return
	}
	if !c.checksWait || !c.watchedSession().LeavesRunning {
		list.RemoveAll(c.agentKey())
	}
	list.RemoveOld()
}

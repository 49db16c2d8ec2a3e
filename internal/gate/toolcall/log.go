package toolcall

import (
	"cmp"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/ticket"
)

// log adds an event of this session to the private log. Its ticket is the active one, unless it names another.
func (c *call) log(p *project, e activity.Event) {
	e.Client, e.Session, e.Command = string(c.Client), c.Session, c.Command
	if e.Ticket == "" {
		e.Ticket, _ = ticket.ActiveID(p.Root)
	}
	activity.Record(p.Repo, e)
}

// guardedProject returns the worktree whose log a call belongs in, or nil.
func (c *call) guardedProject() *project {
	if len(c.written) > 0 {
		return c.written[0]
	}
	if at := slices.IndexFunc(c.projects, (*project).guarded); at >= 0 {
		return c.projects[at]
	}
	return nil
}

// logRefusal records a refused call in the log, and for the end of the turn.
func (c *call) logRefusal() {
	p := c.guardedProject()
	if p == nil {
		return
	}
	e := activity.Event{Kind: activity.Refused}
	var whats []string
	for _, f := range c.faults {
		whats, e.Ticket = append(whats, f.what), cmp.Or(e.Ticket, f.ticket)
		if f.path != "" && !slices.Contains(e.Paths, f.path) {
			e.Paths = append(e.Paths, f.path)
		}
	}
	for _, edit := range c.Edits {
		if rel, inside := p.Rel(edit.Path); inside && !slices.Contains(e.Paths, rel) {
			e.Paths = append(e.Paths, rel)
		}
	}
	if e.Text = briefList(whats); !c.isRepeat(p, e.Text) {
		c.log(p, e)
		p.session().Note(session.Refused, "", whats[0])
	}
}

// logQuestion records that the person is asked.
func (c *call) logQuestion() {
	e := activity.Event{Kind: activity.Asked}
	var whats []string
	for _, q := range c.questions {
		e.Paths, whats = append(e.Paths, q.path), append(whats, q.what)
	}
	e.Text = summary(whats)
	if p := c.questions[0].project; !c.isRepeat(p, e.Text) {
		c.log(p, e)
	}
}

// runsBothSets reports whether the client runs Claude Code's entries as well as its own.
func (c *call) runsBothSets() bool { return c.Client == hooks.Copilot || c.Client == hooks.Cursor }

// twinTime returns the time of an event that Copilot sends to Claude Code's entries, or "". It runs those of the
// project and the local ones alike, after its own, and only the time shows that they see one event.
func (c *call) twinTime() string {
	if c.entry != string(hooks.Claude) {
		return ""
	}
	return c.Sent
}

// isRepeat reports whether the client has just been given the same answer through another entry.
func (c *call) isRepeat(p *project, answer string) bool {
	if !c.runsBothSets() {
		return false
	}
	if p.session().WasAnswered(c.entry, c.twinTime(), c.Call, c.Command, answer) {
		return true
	}
	p.session().Answered(c.entry, c.twinTime(), c.Call, c.Command, answer)
	return false
}

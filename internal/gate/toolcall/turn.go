package toolcall

import (
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
)

// A turnEnd gathers what is said when the agent ends its turn.
type turnEnd struct {
	lines    []string // for the person
	sendBack []string // for the agent, which then goes on
}

// tell adds a line for the person.
func (t *turnEnd) tell(line string) { t.lines = append(t.lines, "Gatehouse: "+line) }

// startSession handles the start of a session.
func (c *call) startSession() hooks.Reply { return hooks.Reply{} }

// startTurn handles the person's prompt.
func (c *call) startTurn() { c.watchedSession().StartTurn(repos(c.homes())...) }

// endTurn handles the end of a turn. The agent is sent back at most once, so that it is never forced to go on.
func (c *call) endTurn() hooks.Reply {
	var end turnEnd
	c.finishChecksOfTurn(&end)
	if len(end.sendBack) > 0 && !c.SentBack {
		return hooks.Reply{Refusal: strings.Join(end.sendBack, "\n")}
	}
	return hooks.Reply{Notice: strings.Join(end.lines, "\n")}
}

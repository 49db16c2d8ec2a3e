package critique

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/plancore"
)

const coldstartPrompt = `You are an engineer who has never seen this project and cannot ask anyone a question.
You will be able to read its code. Could you carry out the ticket below from its text alone?
A gap is a decision or a fact that you would have to guess, where a wrong guess fails the ticket.
Matters of taste, and anything that reading the code would tell you, are not gaps. Do not do the work.

Answer with JSON alone: {"gaps": ["..."]}. The list is empty if you could start now.

The work must pass: %s

%s`

// A Gap is a ticket that failed coldstart, or that could not be checked.
type Gap struct {
	ID    string   `json:"id"`
	Gaps  []string `json:"gaps"`
	Error string   `json:"error,omitempty"`
}

func (g Gap) String() string {
	if g.Error != "" {
		return fmt.Sprintf("%s: coldstart error: %s", g.ID, g.Error)
	}
	return fmt.Sprintf("%s is underspecified for a fresh agent: %s", g.ID, strings.Join(g.Gaps, "; "))
}

// Coldstart returns the tickets that cannot be carried out from their text alone.
func (c *Critic) Coldstart(ctx context.Context, plan *plancore.Plan) []Gap {
	gaps := make([]Gap, len(plan.Tickets))
	c.each(ctx, "coldstart", len(gaps), func(i int) {
		t := plan.Tickets[i]
		prompt := fmt.Sprintf(coldstartPrompt, describeGate(plan.Gate), describe(t))
		answer, err := remembered(c, c.gaps, prompt, func() (Gap, error) {
			request := agent.Request{Role: agent.Coldstart, Tier: plancore.Cheap, Ticket: t.ID, Prompt: prompt}
			return ask[Gap](ctx, c, request, "gaps")
		})
		gaps[i] = Gap{ID: t.ID, Gaps: withoutBlanks(answer.Gaps), Error: message(err)}
	})
	return slices.DeleteFunc(gaps, func(g Gap) bool { return len(g.Gaps) == 0 && g.Error == "" })
}

// withoutBlanks never returns nil.
func withoutBlanks(texts []string) []string {
	return slices.DeleteFunc(append([]string{}, texts...), func(text string) bool { return strings.TrimSpace(text) == "" })
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

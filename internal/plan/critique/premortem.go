package critique

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/plancore"
)

const premortemPrompt = `The tickets below were built in parallel by separate agents,
each passed "%s", and the result failed.
Name the three to six most plausible causes that are particular to this plan, and what would prevent each.

Answer with JSON alone: {"causes": [{"cause": "...", "likelihood": "high, medium or low", "mitigation": "..."}]}.

# The tickets
%s
# The document that they came from
%s`

// A Premortem is advice on how a plan could fail.
type Premortem struct {
	Causes []Cause `json:"causes"`
	Error  string  `json:"error,omitempty"`
}

// A Cause is one way to fail.
type Cause struct {
	Cause      string `json:"cause"`
	Likelihood string `json:"likelihood"`
	Mitigation string `json:"mitigation"`
}

// Premortem stress-tests a plan against the document that it came from.
func (c *Critic) Premortem(ctx context.Context, plan *plancore.Plan, document string) *Premortem {
	var tickets strings.Builder
	for _, t := range plan.Tickets {
		tickets.WriteString(describe(t))
		for _, edge := range t.Edges {
			tickets.WriteString("Runs before " + edge.To + ".\n")
		}
	}
	c.progress.Notef("premortem")
	prompt := fmt.Sprintf(premortemPrompt, describeGate(plan.Gate), tickets.String(), document)
	request := agent.Request{Role: agent.Premortem, Tier: plancore.Frontier, Prompt: prompt}
	answer, err := ask[Premortem](ctx, c, request, "causes")
	causes := slices.DeleteFunc(append([]Cause{}, answer.Causes...), func(c Cause) bool { return c.Cause == "" })
	return &Premortem{Causes: causes, Error: message(err)}
}

package critique

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/plancore"
)

const readers = 3

const readerPrompt = `Two tickets are built by different engineers who never talk.
The first is merged before the second starts.
State what the second can rely on the first to have made: files, names, signatures, data shapes, error behaviour.
Where the text is silent on something that the second needs, say what you would assume.

Answer with JSON alone: {"contract": "..."}.

%s
%s%s`

const judgePrompt = `Below are independent readings of what ticket %s must provide to ticket %s.
They diverge if code written to one reading would not work with code written to another.
Different wording, or more or less detail, is no divergence.

Answer with JSON alone: {"divergent": true or false, "divergences": ["..."]}.

%s`

// A Reading is the verdict on one edge.
type Reading struct {
	Edge        string   `json:"edge"`
	Divergent   bool     `json:"divergent"`
	Divergences []string `json:"divergences"`
	Error       string   `json:"error,omitempty"`
}

// Blocks reports whether the edge failed, or could not be checked.
func (r Reading) Blocks() bool { return r.Divergent || r.Error != "" }

// String describes a reading that blocks.
func (r Reading) String() string {
	if r.Error != "" {
		return fmt.Sprintf("%s: parallax error: %s", r.Edge, r.Error)
	}
	return fmt.Sprintf("%s: contract ambiguity: %s",
		r.Edge, cmp.Or(strings.Join(r.Divergences, "; "), "the readers disagree"))
}

// Parallax returns a reading for every edge.
func (c *Critic) Parallax(ctx context.Context, plan *plancore.Plan) []Reading {
	type link struct {
		from, to *plancore.Ticket
		contract string
	}
	var links []link
	index := plan.Graph().Index
	for i, t := range plan.Tickets {
		for _, edge := range t.Edges {
			links = append(links, link{&plan.Tickets[i], &plan.Tickets[index[edge.To]], edge.Contract})
		}
	}
	readings := make([]Reading, len(links))
	c.each(ctx, "parallax", len(links), func(i int) {
		from, to, stated := *links[i].from, *links[i].to, ""
		if links[i].contract != "" {
			stated = "\n## The plan's note on what passes between them\n" + links[i].contract + "\n"
		}
		prompt := fmt.Sprintf(readerPrompt, describe(from), describe(to), stated)
		verdict, err := remembered(c, c.readings, prompt, func() (Reading, error) {
			return c.compare(ctx, from.ID, to.ID, prompt)
		})
		readings[i] = Reading{from.ID + "->" + to.ID, verdict.Divergent, withoutBlanks(verdict.Divergences), message(err)}
	})
	return slices.DeleteFunc(readings, func(r Reading) bool { return r.Edge == "" }) // Those were cancelled.
}

// compare has several readers answer the prompt, and a judge compare them.
func (c *Critic) compare(ctx context.Context, from, to, prompt string) (Reading, error) {
	type answer struct {
		Contract string `json:"contract"`
	}
	contracts := make([]string, readers)
	var group errgroup.Group
	for i := range contracts {
		group.Go(func() error {
			read, err := ask[answer](ctx, c, agent.Request{Role: agent.Reader, Tier: plancore.Mid, Prompt: prompt}, "contract")
			contracts[i] = fmt.Sprintf("## Reading %d\n%s\n", i+1, read.Contract)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Reading{}, err
	}
	prompt = fmt.Sprintf(judgePrompt, from, to, strings.Join(contracts, "\n"))
	return ask[Reading](ctx, c, agent.Request{Role: agent.Judge, Tier: plancore.Frontier, Prompt: prompt}, "divergent")
}

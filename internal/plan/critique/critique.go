// Package critique has models look for what a plan leaves unsaid: tickets that a
// fresh agent could not carry out (coldstart), edges whose contract readers
// understand differently (parallax), and likely causes of failure (premortem).
package critique

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/plancore"
)

// atOnce bounds the tickets, and the edges, that are being asked about.
const atOnce = 8

// Progress is told of each step, one call at a time. It may be nil.
type Progress func(step string)

// Notef reports a step.
func (p Progress) Notef(format string, args ...any) {
	if p != nil {
		p(fmt.Sprintf(format, args...))
	}
}

// A Critic remembers its verdicts, so that a second pass over a plan asks only
// about what has changed. It is safe for concurrent use.
type Critic struct {
	fleet *agent.Fleet
	dir   string

	mu       sync.Mutex
	progress Progress
	gaps     map[string]Gap // by prompt
	readings map[string]Reading
}

// New returns a critic. A user's own agent command starts in dir.
func New(fleet *agent.Fleet, dir string, progress Progress) *Critic {
	return &Critic{fleet: fleet, dir: dir, progress: progress, gaps: map[string]Gap{}, readings: map[string]Reading{}}
}

// ask returns a model's answer as T, which must have the given key.
func ask[T any](ctx context.Context, c *Critic, req agent.Request, key string) (T, error) {
	req.Dir = c.dir
	value, _, err := agent.AskJSON[T](ctx, c.fleet, req, key)
	return value, err
}

// each runs do for 0 to n-1 in parallel, and reports how far it has come.
func (c *Critic) each(ctx context.Context, gate string, n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	done := 0
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			do(i)
			c.mu.Lock()
			defer c.mu.Unlock()
			done++
			c.progress.Notef("%s: %d of %d", gate, done, n)
			return nil
		})
	}
	_ = group.Wait() // A failure is part of each verdict.
}

// remembered returns the verdict on a prompt, and keeps it unless asking failed.
func remembered[V any](c *Critic, verdicts map[string]V, prompt string, judge func() (V, error)) (V, error) {
	c.mu.Lock()
	verdict, known := verdicts[prompt]
	c.mu.Unlock()
	if known {
		return verdict, nil
	}
	verdict, err := judge()
	if err == nil {
		c.mu.Lock()
		verdicts[prompt] = verdict
		c.mu.Unlock()
	}
	return verdict, err
}

// describe shows a ticket as its builder will see it.
func describe(t plancore.Ticket) string {
	text := fmt.Sprintf("## Ticket %s: %s\nMay change: %s\n", t.ID, t.Title, strings.Join(t.Scope, ", "))
	if len(t.Rails) > 0 {
		text += "Frozen: " + strings.Join(t.Rails, ", ") + "\n"
	}
	return text + "\n" + t.Body + "\n"
}

func describeGate(gate plancore.Gate) string {
	return strings.Trim(gate.Build+"; "+gate.Test, "; ")
}

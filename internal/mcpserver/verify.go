package mcpserver

import (
	"context"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/verify"
)

// verifyArgs has no base: an agent could name one that already holds its change to the harness.
type verifyArgs struct {
	repoArg
	Ticket string `json:"ticket,omitempty" jsonschema:"the ticket whose rails must pass (default: the active one)"`
}

func verifyTests(ctx context.Context, c call[verifyArgs]) (*verify.Result, bool, error) {
	repo, err := git.Open(c.args.dir())
	if err != nil {
		return nil, false, err
	}
	t, err := verify.TicketOf(repo, c.args.Ticket)
	if err != nil {
		return nil, false, err
	}
	result, err := verify.Run(ctx, repo, verify.Options{Ticket: t, Progress: c.progress})
	return result, err == nil && result.Verdict == verify.Green, err
}

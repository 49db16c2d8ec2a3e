// Package build gathers the facts about a named ticket and a session, has
// them decided, and records an override.
package build

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/depthsignal"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Request names what to judge. Only Ticket is required.
type Request struct {
	Ticket  string
	Tickets string // the store, if not the project's own

	Transcript                     string
	Depth, SessionBytes            *int64 // these win over the transcript
	DepthThreshold, BytesThreshold *int64 // these win over the settings

	Bypass bool
	Reason string // recorded with an override
}

// A Result is the answer, with ADLC's JSON keys.
type Result struct {
	Tool           string    `json:"tool"`
	Ticket         string    `json:"ticket"`
	RiskTier       risk.Tier `json:"riskTier"`
	Signals        []string  `json:"signals"`
	Depth          int64     `json:"depth"`
	SessionBytes   int64     `json:"sessionBytes"`
	DepthThreshold int64     `json:"depthThreshold"`
	BytesThreshold int64     `json:"bytesThreshold"`
	Degraded       bool      `json:"degraded"`
	Decision       string    `json:"decision"`
	Reason         string    `json:"reason"`
	Overridden     bool      `json:"overridden"`
	Allowed        bool      `json:"-"`
}

// Judge answers r in the project that dir is in, which need not be a git repository.
func Judge(dir string, r Request) (Result, error) {
	root, err := git.ProjectRoot(dir)
	if err != nil {
		return Result{}, err
	}
	t, err := r.findTicket(root)
	if err != nil {
		return Result{}, err
	}
	signal, limits, err := r.session(root)
	if err != nil {
		return Result{}, err
	}
	assessed, degraded := risk.Assess(t), signal.Degraded(limits)
	decision := decide.BuildGate(decide.Facts{
		HighRisk: assessed.Tier == risk.High,
		Degraded: degraded,
		Bypass:   r.Bypass,
		Record: func() error {
			return override.Open(root).Append(override.BuildGateEntry(t.ID, override.BuildGate{
				Signals: assessed.Signals, Depth: signal.Depth, SessionBytes: signal.Bytes, Reason: r.Reason,
			}))
		},
	})
	return Result{
		Tool: "build-gate", Ticket: t.ID, RiskTier: assessed.Tier, Signals: assessed.Signals,
		Depth: signal.Depth, SessionBytes: signal.Bytes,
		DepthThreshold: limits.Depth, BytesThreshold: limits.Bytes, Degraded: degraded,
		Decision: decision.String(), Reason: decision.Reason, Overridden: decision.Overridden, Allowed: decision.Allow,
	}, nil
}

func (r Request) findTicket(root string) (ticket.Ticket, error) {
	store, err := ticket.OpenNamed(root, r.Tickets)
	if errors.Is(err, ticket.ErrNoStore) {
		err = fmt.Errorf("no ticket store: %s not found in %s; run `agb bootstrap`, "+
			"or name one with --tickets", ticket.SingleFile, root)
	}
	if err != nil {
		return ticket.Ticket{}, err
	}
	t, found := store.Find(r.Ticket)
	if !found {
		return t, fmt.Errorf("ticket %q not found in %s; see `agb ticket list`", r.Ticket, store.Path)
	}
	return t, nil
}

// session returns the session's signal and the thresholds that it is held to.
func (r Request) session(root string) (signal depthsignal.Signal, limits depthsignal.Thresholds, err error) {
	configured, err := settings.Load(root)
	if err == nil && r.Transcript != "" {
		signal, err = depthsignal.Measure(r.Transcript)
	}
	// What the request sets wins over what is measured or configured.
	signal.Depth = *cmp.Or(r.Depth, &signal.Depth)
	signal.Bytes = *cmp.Or(r.SessionBytes, &signal.Bytes)
	limits.Depth = *cmp.Or(r.DepthThreshold, &configured.Thresholds.Depth)
	limits.Bytes = *cmp.Or(r.BytesThreshold, &configured.Thresholds.Bytes)
	return signal, limits, err
}

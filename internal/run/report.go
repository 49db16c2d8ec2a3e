package run

import "github.com/gatehouse/gatehouse/internal/run/runstate"

// A Report is the outcome of a run. It counts what earlier runs merged.
type Report struct {
	RunID     string            `json:"runId"`
	Base      string            `json:"base"`
	Merged    []string          `json:"merged"`
	Unchanged []string          `json:"unchanged"`         // a sweep's targets that needed no change
	Pending   []string          `json:"pending"`           // left for the next run
	Stopped   string            `json:"stopped,omitempty"` // why the run stopped early
	Failed    map[string]string `json:"failed"`            // the reason, by ticket
	Branches  map[string]string `json:"branches"`          // where a failure's work is, by ticket
	Requests  map[string]int    `json:"requests"`          // sessions started, by pool
	CostUSD   float64           `json:"costUsd"`
	Logs      string            `json:"logs"`
}

func (r *run) report() *Report {
	status := r.journal.Status()
	report := &Report{
		RunID: status.RunID, Base: status.Base, Merged: r.merged, Failed: map[string]string{}, Branches: map[string]string{},
		Requests: r.fleet.Requests(), CostUSD: status.CostUSD(), Logs: status.Logs,
		Unchanged: []string{}, Pending: []string{}, Stopped: status.Stopped,
	}
	for _, t := range status.Tickets {
		switch {
		case t.Phase == runstate.Failed || t.Phase == runstate.Blocked:
			report.Failed[t.ID] = t.Reason
		case t.Phase == runstate.Unchanged:
			report.Unchanged = append(report.Unchanged, t.ID)
		case !t.Phase.Over():
			report.Pending = append(report.Pending, t.ID)
		}
		if t.Branch != "" {
			report.Branches[t.ID] = t.Branch
		}
	}
	return report
}

package toolcall

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/depthsignal"
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

// judgeBuild decides whether the session may write in a project at all.
func (c *call) judgeBuild(p *project) {
	if holds := p.holds(); len(holds) > 0 {
		c.report("writes are refused while %s stay changed: ", holds)
		return
	}
	inForce := p.rules()
	if !inForce.HasStore {
		return
	}
	if err := inForce.Err(); err != nil {
		c.untrusted(p, err)
		return
	}
	active, err := p.active()
	switch {
	case err != nil:
		c.refuse(err.Error(), "Writes are refused until then; reading still works.")
	case active == nil:
		c.note("no ticket is active, so the build gate does not apply")
	default:
		c.judgeDepth(p, *active, inForce.Settings.Thresholds)
	}
}

// untrusted refuses writes while the rules cannot be read. A write that already
// has a person's override goes on, since that is how the rules get repaired.
func (c *call) untrusted(p *project, cause error) {
	switch {
	case len(c.needed) > 0:
	case p.settingsConflict():
		c.refuse(settings.File+" has a conflict, and other writes are refused until it is resolved", adviceConflict)
	default:
		why := strings.ReplaceAll(cause.Error(), p.Root+string(os.PathSeparator), "")
		c.refuse("the rules cannot be trusted: "+why, adviceRepair)
	}
}

func (c *call) judgeDepth(p *project, active ticket.Ticket, limits depthsignal.Thresholds) {
	assessed := risk.Assess(active)
	if assessed.Tier != risk.High {
		c.note("the active ticket %s is of normal risk, so session depth does not matter", active.ID)
		return
	}
	signal, err := c.depth(p, limits)
	what := fmt.Sprintf("ticket %s is high risk (%s) and ", active.ID, strings.Join(assessed.Signals, ", "))
	switch {
	case err != nil:
		what += "this session's depth is unknown: " + err.Error()
	case signal.Depth > limits.Depth:
		what += fmt.Sprintf("this session is degraded: more than %d tool calls", limits.Depth)
	default:
		what += fmt.Sprintf("this session is degraded: more than %d bytes of conversation", limits.Bytes)
	}
	entry := func() override.Entry {
		if exact, err := depthsignal.Measure(c.Transcript); err == nil {
			signal.Depth, signal.Bytes = max(signal.Depth, exact.Depth), exact.Bytes
		}
		return override.BuildGateEntry(active.ID, override.BuildGate{
			Signals: assessed.Signals, Depth: signal.Depth, SessionBytes: signal.Bytes, Reason: what,
		})
	}
	decision := decide.BuildGate(decide.Facts{
		HighRisk: true,
		Degraded: err != nil || signal.Degraded(limits),
		Bypass:   override.BuildGateBypass(),
		// The entry is written with the call's others, and a failure refuses the call.
		Record: func() error { c.needOverride(p, what, entry, c.Session, active.ID); return nil },
	})
	if !decision.Allow {
		c.refuse(what, adviceDegraded)
	} else if !decision.Overridden {
		c.note("the active ticket %s is high risk: "+
			"a session may write until it is past %d tool calls or %d bytes", active.ID, limits.Depth, limits.Bytes)
	}
}

func (c *call) depth(p *project, limits depthsignal.Thresholds) (depthsignal.Signal, error) {
	if c.Transcript == "" {
		return depthsignal.Signal{Depth: c.callsSeen(p)}, nil
	}
	signal, err := depthsignal.Probe(c.Transcript, limits)
	if c.countsCalls() {
		signal.Depth = max(signal.Depth, c.callsSeen(p))
	}
	if c.Agent != "" && errors.Is(err, fs.ErrNotExist) { // A new subagent has written nothing yet.
		return depthsignal.Signal{}, nil
	}
	return signal, err
}

// countsCalls reports whether the hook must count the session's calls itself. Codex's current
// models make any number of calls from within one script, and its transcript has only the script.
func (c *call) countsCalls() bool { return c.Transcript == "" || c.Client == hooks.Codex }

// callLog has a line for each call of a session whose calls are counted: its id or time, if
// it has one. Each hook entry keeps its own, since several may see one call.
func (c *call) callLog(p *project) string {
	return watch.StateFile(p.Repo, "calls", c.entry, c.Session, c.Agent)
}

func (c *call) countCall() {
	if !c.countsCalls() || c.dryRun {
		return
	}
	if p := c.home(); p != nil {
		count := func() error { return appendLine(c.callLog(p), strings.ReplaceAll(c.Call+c.twinTime(), "\n", " ")) }
		if err := statedir.Write(p.Repo, count); err != nil && c.Kind != hooks.Reads {
			c.refuseForState("this call cannot be counted", err)
		}
	}
}

func (c *call) callsSeen(p *project) (count int64) {
	if home := c.home(); home != nil {
		p = home
	}
	log, _ := os.ReadFile(c.callLog(p)) // countCall has refused if it cannot be kept.
	seen := map[string]bool{}
	for line := range bytes.Lines(log) {
		if len(line) == 1 || !seen[string(line)] {
			seen[string(line)] = true
			count++
		}
	}
	return count
}

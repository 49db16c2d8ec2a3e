package toolcall

import (
	"bytes"
	"cmp"
	"fmt"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// judgeChange has a write to a protected path judged, and acts on the verdict.
func (c *call) judgeChange(p *project, rel string, w write, protection decide.Protection) {
	change := w.change(rel, p.Abs(rel))
	c.actOn(p, change, decide.Judge(change, protection, c.circumstances(p, change, protection)))
}

// circumstances returns what is known of a change before the call.
func (c *call) circumstances(p *project, change decide.Change, protection decide.Protection) decide.Circumstances {
	rel := change.Path
	bypass, _ := override.RailsBypass() // A refusal reports a value that cannot be read.
	return p.session().Circumstances(decide.Circumstances{
		Author:   decide.Agent,
		Tree:     rules.TreeOf(p.Repo),
		Ignored:  func() bool { return p.Ignored(rel, false) && !p.tracks(rel) || p.isUntrackedLitter(rel) },
		OnTrunk:  func() bool { return protection.Part == decide.None && p.takesFromTrunk(change, protection.Rules) },
		Approved: func() bool { return p.approves(rel, change.After, decide.Agent) },
		Bypassed: func() bool { return bypass.Covers(rel, p.IgnoreCase()) },
	}, change, p.sessionsChanges)
}

func (c *call) actOn(p *project, change decide.Change, v decide.Verdict) {
	what, advice := describe(change, v)
	switch {
	case v.Excuse == decide.Bypassed:
		c.needRailOverride(p, change, v, what)
	case v.Outcome == decide.Pass:
		c.notePass(change.Path, v)
	default:
		if v.Part == decide.Settings && p.settingsConflict() {
			advice = adviceConflict
		}
		if _, err := override.RailsBypass(); err != nil {
			advice += "\n" + err.Error()
		}
		c.refuseAt(change.Path, ticketOf(v), what, advice)
		return
	}
	if session.Remembers(p.rules().On(change.Path)) && session.IsOwnWork(v) {
		c.remember(p, change)
	}
}

func ticketOf(v decide.Verdict) string {
	if len(v.Rules) == 0 {
		return ""
	}
	return v.Rules[0].Ticket
}

// describe says what a verdict is against, and what the agent can do instead.
func describe(change decide.Change, v decide.Verdict) (what, advice string) {
	rel := change.Path
	switch {
	case v.Part == decide.Ledger:
		return fmt.Sprintf("%s is %s, part of the trust root", rel, v.Part), adviceLedger
	case v.Part != decide.None:
		return fmt.Sprintf("%s is %s, part of the trust root", rel, v.Part), adviceTrustRoot
	case len(v.Rules) == 0:
		return rel + ": " + v.Reason, adviceGuard
	case v.Rules[0].Kind == decide.Tests:
		return describeTests(change, v.Tests), adviceAllowTests
	case v.Rules[0].Kind == decide.AddOnly:
		return fmt.Sprintf("%s exists, and is frozen by %s", rel, v.Rules[0]), adviceAddOnly
	case v.Rules[0].Kind == decide.Frozen:
		return fmt.Sprintf("%s is frozen by %s", rel, v.Rules[0]), adviceFrozen
	}
	return fmt.Sprintf("%s is frozen by %s", rel, v.Rules[0]), adviceRail
}

func (c *call) notePass(rel string, v decide.Verdict) {
	switch {
	case v.Excuse == "":
		c.note("what protects %s allows this change", rel)
	case len(v.Rules) > 0:
		c.note("%s matches %s, but %s", rel, v.Rules[0], v.Excuse)
	default:
		c.note("%s is protected, but %s", rel, v.Excuse)
	}
}

func (c *call) needRailOverride(p *project, change decide.Change, v decide.Verdict, what string) {
	content := override.Content{Path: change.Path}
	if version, known := versionOf(change.Path, change.After); known {
		content.Missing, content.SHA256 = version.Missing, version.SHA256
	} else {
		c.unseen = true // The check after the call records what it turns out to be.
	}
	entry := func() override.Entry { return override.RailEntry(ticketOf(v), content, what) }
	c.needOverride(p, what, entry, c.Session, c.Call, c.Command, change.Path, content.SHA256)
}

// change returns what the write would do to the file at place.
func (w write) change(rel, place string) decide.Change {
	change := decide.Change{Path: rel}
	if now := stamp.Of(place); now.Exists() {
		change.Before = decide.File{Mode: git.ModeOf(now.Mode), Read: sync.OnceValues(func() ([]byte, bool) {
			if !now.Mode.IsRegular() {
				return nil, false
			}
			data, err := textfile.ReadBytes(place)
			return data, err == nil
		})}
	}
	if w.remove {
		return change
	}
	change.After.Mode = cmp.Or(change.Before.Mode, decide.ModeFile)
	if w.chmod && change.After.Mode == decide.ModeFile {
		change.After.Mode = git.ModeExecutable
	} else if w.chmod {
		change.After.Mode = decide.ModeFile
	}
	change.After.Read = sync.OnceValues(func() ([]byte, bool) { return w.after(place) })
	return change
}

func versionOf(rel string, f decide.File) (v rules.Version, known bool) {
	data, known := f.Content()
	return rules.VersionOf(rel, git.Entry{Mode: f.Mode}, data), known
}

func (p *project) approves(rel string, f decide.File, author decide.Author) bool {
	v, known := versionOf(rel, f)
	if !p.TrustsFileMode() {
		v.Mode = ""
	}
	return known && len(watch.Approvals(p.Repo, p.ledger(), v, author)) > 0
}

// takesFromTrunk reports whether a change gives a file trunk's content, and loses nobody's edit.
func (p *project) takesFromTrunk(change decide.Change, onPath []decide.Rule) bool {
	if _, known := change.After.Content(); !known || !change.After.Exists() {
		return false
	}
	trunk, err := p.trunk()
	if err != nil {
		return false
	}
	commits := p.commits
	holds := func(commit string, f decide.File) bool {
		entry := commits.Entry(commit, change.Path)
		data, known := f.Content()
		return known && entry.Mode == f.Mode && bytes.Equal(commits.Content(entry), data)
	}
	return holds(trunk.ID, change.After) && holds("HEAD", change.Before) &&
		commits.TrunkVouches(trunk.ID, "HEAD", change.Path, onPath)
}

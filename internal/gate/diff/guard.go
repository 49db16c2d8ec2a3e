package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// Options are the flags of rails-guard. With neither Ticket nor Rails, Guard is
// the CI gate: all rails, the trust root, the ledger and plans.
type Options struct {
	Base            string
	Ticket          string
	Tickets         string // the store's path, if it is not the project's own
	Rails           []string
	Record          bool
	AcceptOverrides bool
	OverrideLabel   string // accepts the overrides of a pull request on which it counts
	StrictTests     bool
}

// A Result is the JSON that rails-guard prints.
type Result struct {
	Tool              string      `json:"tool"`
	Base              string      `json:"base"`
	Ticket            *string     `json:"ticket"`
	RailGlobs         []string    `json:"railGlobs"`
	RailGlobError     *string     `json:"railGlobError"` // always null: a bad pattern is an error
	RailsDiffEmpty    bool        `json:"railsDiffEmpty"`
	SuppressionsClean bool        `json:"suppressionsClean"`
	Passed            bool        `json:"passed"`
	Violations        []Violation `json:"violations"`

	ChangedTests   []ChangedTest  `json:"changedTests"`
	HarnessChanges []harness.Item `json:"harnessChanges"`
	OutsideScope   []string       `json:"outsideScope"`
	Overrides      []Override     `json:"overrides"`

	Report *Report `json:"-"`
}

// Guard compares the index and the work tree with the base.
func Guard(repo *git.Repo, o Options) (*Result, error) {
	g := newGate(repo)
	defer g.Close()
	job := findPipeline(repo)
	from, err := g.findBase(o.Base, job)
	if err != nil {
		return nil, cmp.Or(g.Err, err)
	}
	drafts := g.uncommitted()
	if err := g.checkHoldsChange(job, o.Base, from, drafts); err != nil {
		return nil, cmp.Or(g.Err, err)
	}
	l, storeErr := g.openNamed(o.Tickets)
	p, err := g.guardPolicy(o, from, l)
	if err != nil {
		return nil, cmp.Or(g.Err, storeErr, err)
	}
	report := g.judgeJob(from, drafts, p, l)
	labelled, notices := g.acceptedByLabel(o.OverrideLabel, job, report)
	if p.labelled = labelled; len(labelled) > 0 {
		report = g.judgeJob(from, drafts, p, l)
	}
	report.Notices = append(report.Notices, notices...)
	if storeErr != nil && p.readsRules() && !report.has(TrustRoot) { // Unless this change broke it.
		if o.Tickets != "" {
			return nil, fmt.Errorf("--tickets: %w", storeErr)
		}
		return nil, errors.New(untrusted(storeErr))
	}
	if p.focus != nil && !cli.InCI() {
		g.bypass(report, "rails-guard")
	}
	g.describeOverrides(report)
	g.describeForReview(report, from, l, o.Ticket)
	if job.inFork && o.Base == "" {
		report.notice(fmt.Sprintf("this clone is of a fork, so the rules are those of commit %.12s. To go by the "+
			"target's newest rules, fetch its branch and name that with --base", from.tip))
	}
	rails := g.railsOf(p, from, l)
	switch {
	case p.focus == nil && !report.Passed():
		g.explainUnstaged(report, l)
		g.explainOtherTarget(report, from)
	case p.focus != nil && p.focus.ticket != "" && rails == nil:
		report.notice("ticket " + o.Ticket + " is completed, so its rails no longer hold")
	case o.Base == "" && from.base == g.head() && len(report.Changed) == 0 && report.Guarded:
		report.notice("nothing differs from the base, which is HEAD itself; to judge earlier commits, name one with --base")
	}
	result := newResult(report, cmp.Or(o.Base, from.base), o.Ticket, rails)
	if o.Record && result.Passed && report.Guarded && g.Err == nil {
		g.Fail(g.recordCheck(result, rails))
	}
	return result, g.Err
}

// judgeJob judges the change. A merge queue lands the pull requests ahead of it too, and may not
// wait for their own checks, so those are judged as the push to trunk will be.
func (g *gate) judgeJob(from baseline, drafts []draft, p policy, l *local) *Report {
	report := g.judgeDrafts(from.base, from.tip, drafts, p, l)
	if from.queueBase != "" && p.focus == nil {
		p.loosening, p.onTrunk = fromNextCommit, true
		report.add(g.judge(g.span(from.queueBase, from.queueBase, from.base), p, l))
	}
	return report
}

// explainOtherTarget points out the refusals that `agb approve` cannot lift while it compares with trunk.
func (g *gate) explainOtherTarget(report *Report, from baseline) {
	fork := g.mergeBase(from.base, g.trunk().ID)
	if fork == "" || fork == from.base || from.queueBase != "" {
		return
	}
	needsBase := func(v Violation) bool { return v.Stale || v.approvable && g.Entry(fork, v.File) == v.content }
	if slices.ContainsFunc(report.Violations, needsBase) {
		report.notice(fmt.Sprintf("this change is not compared with trunk, so give `--base %.12s` to agb approve", from.base))
	}
}

func (g *gate) openNamed(path string) (*local, error) {
	store, err := ticket.OpenNamed(g.repo.Root, path)
	l := g.newLocal(rules.WithStore(g.repo, store, err))
	return l, l.StoreErr
}

func untrusted(err error) string {
	return fmt.Sprintf("the ticket store cannot be trusted: %v. Repair it, "+
		"or take it from a commit with `git checkout COMMIT -- FILE`", err)
}

func (g *gate) guardPolicy(o Options, from baseline, l *local) (policy, error) {
	p := inCI(from.loosening, signedOverrides)
	if o.AcceptOverrides {
		p.overrides = anyOverride
	}
	if p.tests = testsListed; o.StrictTests {
		p.tests = testsRefused
	}
	if _, elsewhere := g.placeElsewhere(l); elsewhere {
		p.given = append(g.committedElsewhere(l, from.tip), l.InForce)
	}
	own, known := l.Find(o.Ticket)
	atTip, knownAtTip := g.At(from.tip).Find(o.Ticket)
	if !known {
		own = atTip
	}
	switch {
	case o.Ticket != "" && !l.HasStore && !g.At(from.tip).HasStore:
		return p, fmt.Errorf("ticket %q not found: %w", o.Ticket, ticket.ErrNoStore)
	case o.Ticket != "" && !known && !knownAtTip:
		return p, fmt.Errorf("ticket %q not found; `agb ticket list` shows the tickets", o.Ticket)
	case len(o.Rails) > 0:
		for _, rail := range o.Rails {
			if _, err := pattern.Parse(rail); err != nil {
				return p, fmt.Errorf("--rails: %w", err)
			}
		}
		named := rules.New([]ticket.Ticket{{Rails: o.Rails}}, settings.Default(), g.fold)
		p.focus, p.given = &focus{body: own.Body}, []*rules.InForce{named}
	case o.Ticket == "":
	case len(own.Rails)+len(atTip.Rails) == 0:
		return p, fmt.Errorf("ticket %q has no rails declared, and no --rails was given", o.Ticket)
	default:
		p.focus, p.given = &focus{o.Ticket, own.Body}, append(p.given, uncommittedRails(l))
	}
	return p, nil
}

// uncommittedRails returns the working store less the rails that HEAD has.
// Those left have no commit to hold from, so a named ticket's hold from the base.
func uncommittedRails(l *local) *rules.InForce {
	committed := rules.SetOf(l.committed())
	tickets := slices.Clone(l.Tickets)
	for i, t := range tickets {
		tickets[i].Rails = slices.DeleteFunc(slices.Clone(t.Rails), func(rail string) bool {
			return committed[decide.Rule{Kind: decide.Rail, Pattern: rail, Ticket: t.ID}]
		})
	}
	return l.WithTickets(tickets)
}

// railsOf returns the patterns that a policy froze.
func (g *gate) railsOf(p policy, from baseline, l *local) []pattern.Pattern {
	moments := p.given
	if p.readsRules() {
		moments = append(slices.Clone(moments), g.At(from.tip), l.committed(), l.InForce)
	}
	var patterns []pattern.Pattern
	seen := map[string]bool{}
	for _, inForce := range moments {
		for _, r := range inForce.All() {
			if r.Kind != decide.Tests && p.counts(r) && !seen[r.Pattern] {
				patterns, seen[r.Pattern] = append(patterns, pattern.Pattern(r.Pattern)), true
			}
		}
	}
	return patterns
}

func newResult(report *Report, base, id string, rails []pattern.Pattern) *Result {
	result := &Result{
		Tool: "rails-guard", Base: base, RailGlobs: []string{}, Report: report,
		RailsDiffEmpty:    !report.has(RailEdit) && len(report.Approved) == 0,
		SuppressionsClean: !report.has(Suppression),
		Passed:            report.Passed(),
		Violations:        append([]Violation{}, report.Violations...),
		ChangedTests:      append([]ChangedTest{}, report.ChangedTests...),
		HarnessChanges:    append([]harness.Item{}, report.Harness...),
		OutsideScope:      append([]string{}, report.OutsideScope...),
		Overrides:         append([]Override{}, report.Overrides...),
	}
	if id != "" {
		result.Ticket = &id
	}
	for _, rail := range rails {
		result.RailGlobs = append(result.RailGlobs, string(rail))
	}
	return result
}

// recordCheck appends a pass to the ledger, with the hash of each frozen file.
func (g *gate) recordCheck(result *Result, rails []pattern.Pattern) error {
	files, err := g.repo.Files()
	if err != nil {
		return err
	}
	check := override.RailsCheck{
		Base:              result.Base,
		RailsDiffEmpty:    result.RailsDiffEmpty,
		SuppressionsClean: true,
		RailFiles:         override.Files{},
	}
	for _, file := range files {
		if slices.ContainsFunc(rails, func(rail pattern.Pattern) bool { return rail.Match(file, g.fold) }) {
			check.RailFiles[file] = g.workContent(file).SHA256
		}
	}
	entry := override.Entry{Gate: override.GateRailsCheck, Check: &check}
	if result.Ticket != nil {
		entry.Ticket = *result.Ticket
	}
	return override.Open(g.repo.Root).Append(entry)
}

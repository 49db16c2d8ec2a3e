package watch

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/session"
)

// judgeForSession gives the verdict on a change with what the session knows: which tests are
// its own, and which it may change. What git brought is never its own, even if that only adds tests.
func (c *comparison) judgeForSession(change Change, p decide.Protection, known decide.Circumstances) decide.Verdict {
	sides := c.forVerdict(change)
	if !session.Remembers(p.Rules) {
		return decide.Judge(sides, p, known)
	}
	if p.Part == decide.None && p.SwitchesOff == nil && known.ByGit() {
		return decide.Verdict{Outcome: decide.Pass, Excuse: decide.ByGit}
	}
	mayHaveMoved := false
	elsewhere := func() []decide.Change { mayHaveMoved = true; return c.sessionsChanges() }
	v := decide.Judge(sides, p, c.state().Circumstances(known, sides, elsewhere))
	if p.IsOnlyOnTests() && c.isMergedTestFile(change, sides, len(v.Rules) == 0) {
		c.keepOwnTestsInRebase(sides)
		return decide.Verdict{Outcome: decide.Pass, Excuse: decide.ByGit}
	}
	if session.IsOwnWork(v) && (len(v.Tests) > 0 || !known.OnTrunk()) {
		if v.Outcome == decide.Pass && len(v.Tests) == 0 {
			c.ownWork = append(c.ownWork, sides)
		} else {
			c.toReview = append(c.toReview, sides)
		}
		if mayHaveMoved && v.Outcome == decide.Pass && len(v.Tests) == 0 {
			c.moved = append(c.moved, sides)
		}
	}
	return v
}

// findSessionsChanges returns all that the session has done to test files, with the changes that are being judged.
func (c *comparison) findSessionsChanges() []decide.Change {
	var latest []decide.Change
	for _, change := range c.changes {
		if slices.ContainsFunc(c.protection(change).Rules, func(r decide.Rule) bool { return r.Kind == decide.Tests }) {
			latest = append(latest, c.forVerdict(change))
		}
	}
	return c.state().Changes(latest)
}

// tellSession records the changes that are the session's own work.
func (c *comparison) tellSession() {
	const maxRecorded = 2000 // The rest count as existing.
	all := slices.Concat(c.toReview, c.ownWork)
	for _, change := range all[:min(len(all), maxRecorded)] {
		c.state().Record(change)
	}
	for _, change := range c.moved {
		c.state().FollowMove(change, c.sessionsChanges())
	}
}

package decide

import (
	"cmp"
	"slices"
)

// Protection is what the rules in force say about one path.
type Protection struct {
	Rules []Rule // the rails and standing rules that match it
	Part  Part   // the part of the trust root that it is, if any
	// SwitchesOff says how the change switches our hooks off, or returns "".
	// It is nil for a file that cannot hold hooks.
	SwitchesOff func() string
}

// IsEmpty reports whether anything may be done to the path.
func (p Protection) IsEmpty() bool {
	return len(p.Rules) == 0 && p.Part == None && p.SwitchesOff == nil
}

// IsOnlyOnTests reports whether nothing but rules on tests protects the path.
func (p Protection) IsOnlyOnTests() bool {
	return p.Part == None && p.SwitchesOff == nil &&
		!slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Kind != Tests })
}

// An Author is who a gate knows to have made a change.
type Author int

// The authors. An agent is held to more than a person, who may edit the trust root by hand.
const (
	Agent  Author = iota // at a tool call, and in a run
	Anyone               // at a commit, at a push and in CI, where it may have been a person
)

// A Fact is found out only if the verdict depends on it. A nil Fact is false.
type Fact func() bool

func (f Fact) holds() bool { return f != nil && f() }

// Circumstances are what a gate knows about a change besides the change itself.
// Gates differ only in these. The zero value is the strictest.
type Circumstances struct {
	Author Author
	Tree   Tree // for comparing patterns

	// Loosenings are those of the whole store that this file of it is behind.
	Loosenings func() []Loosening
	// SettingUp says that the repository was not guarded before, so nothing can be relaxed.
	SettingUp Fact
	// Ignored says that git ignores the file and does not track it.
	Ignored Fact

	// Existing is what a test file held before the session touched it; nil means Change.Before.
	// A test that is not in it may be revised or removed freely, and so may a file that the
	// session added under an add-only rule.
	Existing func() File
	// Elsewhere returns the other changed test files, of the diff or of the session.
	// It is called only when a test went missing, which passes if it moved with its body intact.
	Elsewhere func() []Change
	// TestsAllowed says that the file's tests may change: the person said yes or wrote
	// allow-tests, or in a run the ticket has the file in scope.
	TestsAllowed Fact

	ByCommand Fact // one of our commands made the change, in a way that anyone may
	Restores  Fact // it puts back a file that is held, or that could not be read
	ByGit     Fact // a checkout, merge, rebase or stash brought content that git already had
	OnTrunk   Fact // trunk holds the new content
	Approved  Fact // a recorded override names the new content
	Bypassed  Fact // the person's ADLC_RAILS_BYPASS covers the path
}

// An Outcome is the answer to a change.
type Outcome int

// The outcomes.
const (
	Refuse       Outcome = iota
	NeedsContent         // the answer depends on content that is not known
	Ask                  // it is the person's call
	Pass
)

// An Excuse is why a change to a protected file passes, as a phrase for messages.
type Excuse string

// The excuses.
const (
	Unchanged Excuse = "it stays as it is"
	Ignored   Excuse = "git ignores it"
	ByCommand Excuse = "one of our commands changed it"
	Restores  Excuse = "this puts it back"
	ByGit     Excuse = "git brought this content"
	OnTrunk   Excuse = "trunk has this content"
	Approved  Excuse = "a person has approved this content"
	// TestsAllowed excuses a changed test, and nothing else.
	TestsAllowed Excuse = "the user allows these tests to change"
	// Bypassed holds only once the caller has recorded the override.
	Bypassed Excuse = "the user has set a bypass variable"
)

// A Verdict is the answer to a change, and the reason. The zero Verdict refuses.
type Verdict struct {
	Outcome Outcome
	Rules   []Rule // the rules that the change breaks
	Part    Part   // the part of the trust root that it changes
	Reason  string // how it loosens the trust root or switches a hook off, or why a test file does not parse
	Excuse  Excuse // why it passes all the same
	// Tests are the tests that it changes, also if that passes. Rules then holds the rules on tests.
	Tests []ChangedTest
}

// Judge gives the verdict on a change: first whether it breaks what protects
// the path, then whether anything excuses that.
func Judge(c Change, p Protection, known Circumstances) Verdict {
	if p.IsEmpty() {
		return Verdict{Outcome: Pass}
	}
	if c.isIdle() {
		return Verdict{Outcome: Pass, Excuse: Unchanged}
	}
	v := judgeTrustRoot(c, p, known)
	// The store and the ledger have rules of their own: a wide rail must not stop
	// anyone from adding a ticket or recording an approval.
	if p.Part != Store && p.Part != Ledger {
		v = v.and(judgeRules(c, p.Rules, known))
	}
	if v.Outcome == Pass {
		return v
	}
	if v.Excuse = excuse(c, v, known); v.Excuse != "" {
		v.Outcome = Pass
	}
	return v
}

// and adds the verdict of the rules to that of the trust root. The stricter outcome holds.
func (v Verdict) and(byRules Verdict) Verdict {
	v.Outcome, v.Rules, v.Excuse = min(v.Outcome, byRules.Outcome), byRules.Rules, byRules.Excuse
	v.Tests, v.Reason = byRules.Tests, cmp.Or(v.Reason, byRules.Reason)
	return v
}

// judgeRules applies rails and standing rules. Adding, deleting and changing
// the mode all count as changes.
func judgeRules(c Change, rules []Rule, known Circumstances) Verdict {
	isNew := func() bool { return !c.Before.Exists() || known.Existing != nil && !known.Existing().Exists() }
	broken := slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool {
		return r.Kind == Tests || r.Kind == AddOnly && isNew()
	})
	switch {
	case len(broken) == 0:
		return judgeGrowth(c, rules, known)
	case known.Ignored.holds():
		return Verdict{Outcome: Pass, Rules: broken, Excuse: Ignored}
	}
	return Verdict{Outcome: Refuse, Rules: broken}
}

// judgeGrowth applies the rules on tests, where no stricter rule is broken.
func judgeGrowth(c Change, rules []Rule, known Circumstances) Verdict {
	onTests := slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.Kind != Tests })
	if len(onTests) == 0 {
		return Verdict{Outcome: Pass}
	}
	v := judgeTests(c, known)
	if v.Outcome != Pass || len(v.Tests) > 0 {
		v.Rules = onTests
	}
	return v
}

// isOnlyAboutTests reports whether nothing but a rule on tests stands in the way.
func (v Verdict) isOnlyAboutTests() bool {
	return v.Outcome != Refuse && v.Part == None && len(v.Rules) > 0 && v.Rules[0].Kind == Tests
}

// excuse returns why a change that breaks its protection passes, or "". An
// override comes last, so that it is recorded only when it is needed.
func excuse(c Change, v Verdict, known Circumstances) Excuse {
	switch {
	case known.ByCommand.holds():
		return ByCommand
	case known.Restores.holds():
		return Restores
	case known.ByGit.holds():
		return ByGit
	case known.OnTrunk.holds() && mayTakeFromTrunk(c, v, known):
		return OnTrunk
	case v.isOnlyAboutTests() && known.TestsAllowed.holds():
		return TestsAllowed
	case known.Approved.holds():
		return Approved
	case v.Part != Ledger && known.Bypassed.holds(): // The bypass could not be recorded in it.
		return Bypassed
	}
	return ""
}

// mayTakeFromTrunk keeps an agent from shedding the rules of its branch by
// taking trunk's copy of the file that holds them.
func mayTakeFromTrunk(c Change, v Verdict, known Circumstances) bool {
	if known.Author == Anyone {
		return true
	}
	if v.Part == None {
		return v.Reason == "" || v.isOnlyAboutTests()
	}
	return (v.Part == Store || v.Part == Settings) && len(loosens(c, v.Part, known)) == 0
}

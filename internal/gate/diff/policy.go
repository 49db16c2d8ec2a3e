package diff

import (
	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// A policy is all in which the commit, the push, CI and a run differ.
type policy struct {
	author    decide.Author
	loosening timing
	overrides acceptance
	tests     testPolicy
	// onTrunk says that the span is trunk's own history, and not one proposed change.
	onTrunk bool

	// labelled are the files whose overrides count without a signature.
	labelled map[string]bool
	// allowsTests reports whether a file's tests may change all the same. It may be nil.
	allowsTests func(path string) bool

	// given rules hold over the whole span, whatever its commits say.
	given []*rules.InForce
	// focus is set where a caller names a ticket or rails of its own.
	focus *focus
}

// A timing says when a completion or an approved loosening takes effect.
type timing int

const (
	onceMerged     timing = iota // a change cannot unfreeze itself
	fromNextCommit               // as it does on trunk
)

// An acceptance says which recorded overrides count.
type acceptance int

const (
	noOverride acceptance = iota
	signedOverrides
	// currentOverrides leaves out those that were made for another change to the same content.
	currentOverrides
	anyOverride
)

// A testPolicy says what follows when a change alters an existing test.
type testPolicy int

const (
	testsUnread testPolicy = iota // a person is not held up, so the tests are not even compared
	testsListed
	testsRefused
)

// A focus narrows a judgement to one ticket's rails, or to the given rules.
// Suppression markers are then refused in every file.
type focus struct {
	ticket string // whose rails count; if empty, only the given rules do
	body   string // may allow markers
}

func atCommitOrPush() policy {
	return policy{author: decide.Anyone, loosening: fromNextCommit, overrides: anyOverride}
}

func inCI(loosening timing, overrides acceptance) policy {
	return policy{author: decide.Anyone, loosening: loosening, overrides: overrides, onTrunk: loosening == fromNextCommit}
}

func inRun(given *rules.InForce, body string) policy {
	return policy{
		author: decide.Agent, overrides: noOverride, tests: testsRefused,
		given: []*rules.InForce{given}, focus: &focus{body: body},
	}
}

// overridesOf returns which recorded overrides of a file count.
func (p policy) overridesOf(path string) acceptance {
	if p.labelled[path] {
		return anyOverride
	}
	return p.overrides
}

// readsRules reports whether the rules that commits and the work tree declare count.
func (p policy) readsRules() bool { return p.focus == nil || p.focus.ticket != "" }

// guardsTrustRoot is false for a caller who asks only about some rails.
func (p policy) guardsTrustRoot() bool { return p.focus == nil || p.author == decide.Agent }

// counts reports whether the focus takes in a rule.
func (p policy) counts(r decide.Rule) bool {
	return p.focus == nil || p.focus.ticket == "" || r.Ticket == p.focus.ticket
}

package decide

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Kind says where a rule comes from and how much it forbids. The kinds of
// standing rule are their keys in the settings.
type Kind string

// The kinds of rule.
const (
	Rail    Kind = "rail"    // of an open ticket: no file may be added, changed or deleted
	Frozen  Kind = "frozen"  // the same, with no ticket
	AddOnly Kind = "addOnly" // files may be added
	Tests   Kind = "tests"   // files may be added, and may gain tests
)

// A Rule is one pattern that protects files.
type Rule struct {
	Kind    Kind
	Pattern string
	Ticket  string // of a Rail
}

func (r Rule) String() string {
	if r.Kind == Rail {
		return fmt.Sprintf("rail %s (ticket %s)", r.Pattern, r.Ticket)
	}
	return fmt.Sprintf("the standing rule %s (%s)", r.Pattern, r.Kind)
}

// Standing is the patterns of the rules that need no ticket.
type Standing struct{ Frozen, AddOnly, Tests []string }

// Rules are the standing rules and the rails of all open tickets. They are safe
// for concurrent use.
type Rules struct {
	tickets []ticket.Ticket
	fold    bool
	rules   []matcher
	writers []matcher // the scopes of open tickets that have successors
	graph   func() *ticket.Graph
	waiting *sync.Map // from a list of writers to their successors
	also    *Rules    // see With
}

// A matcher is a rule, ready for matching.
type matcher struct {
	kind    Kind
	pattern pattern.Pattern
	prefix  string
	ticket  int // a position among the tickets, or noTicket
}

const noTicket = -1

func (m *matcher) matches(key string, fold bool) bool {
	return strings.HasPrefix(key, m.prefix) && m.pattern.Match(key, fold)
}

// NewRules returns what tickets and standing rules protect. With fold, letter case does not matter.
// It leaves out a pattern that cannot be understood; reading a store or the settings reports those.
func NewRules(tickets []ticket.Ticket, standing Standing, fold bool) *Rules {
	r := &Rules{tickets: tickets, fold: fold, rules: make([]matcher, 0, len(tickets)), waiting: &sync.Map{}}
	r.graph = sync.OnceValue(func() *ticket.Graph { return ticket.NewGraph(tickets) })
	for i := range tickets {
		t := &tickets[i]
		if t.Completed {
			continue
		}
		r.rules = r.appendMatchers(r.rules, Rail, t.Rails, i)
		if len(t.Edges) > 0 {
			r.writers = r.appendMatchers(r.writers, Rail, t.Scope, i)
		}
	}
	r.rules = r.appendMatchers(r.rules, Frozen, standing.Frozen, noTicket)
	r.rules = r.appendMatchers(r.rules, AddOnly, standing.AddOnly, noTicket)
	r.rules = r.appendMatchers(r.rules, Tests, standing.Tests, noTicket)
	return r
}

func (r *Rules) appendMatchers(list []matcher, kind Kind, texts []string, ticket int) []matcher {
	for _, text := range texts {
		if p, err := pattern.Parse(text); err == nil {
			list = append(list, matcher{kind, p, pattern.Key(p.Prefix(), r.fold), ticket})
		}
	}
	return list
}

func (r *Rules) describe(matchers []matcher) []Rule {
	var rules []Rule
	for _, m := range matchers {
		rule := Rule{Kind: m.kind, Pattern: string(m.pattern)}
		if m.ticket != noTicket {
			rule.Ticket = r.tickets[m.ticket].ID
		}
		rules = append(rules, rule)
	}
	return rules
}

// With returns rules that protect what r or other does. The tickets of one do not affect the other's.
func (r *Rules) With(other *Rules) *Rules {
	if r == nil {
		return other
	}
	both := *r
	both.also = r.also.With(other)
	return &both
}

// IsEmpty reports whether there are no rules.
func (r *Rules) IsEmpty() bool { return len(r.rules) == 0 && (r.also == nil || r.also.IsEmpty()) }

// All returns every rule.
func (r *Rules) All() []Rule {
	if r.also == nil {
		return r.describe(r.rules)
	}
	return union(r.describe(r.rules), r.also.All())
}

// On returns the rules that protect path. A rail does not while an open
// predecessor of its ticket has the path in scope: that one is still writing it.
func (r *Rules) On(path string) (rules []Rule) {
	if matches := r.matching(r.rules, path); len(matches) > 0 {
		waiting := r.waitingFor(path)
		rules = r.describe(slices.DeleteFunc(matches, func(m matcher) bool { return waiting[m.ticket] }))
	}
	if r.also == nil {
		return rules
	}
	return union(rules, r.also.On(path))
}

// Cover reports whether On returns any rule. It is the quicker way to sift many paths.
func (r *Rules) Cover(path string) bool {
	key := pattern.Key(path, r.fold)
	for i := range r.rules {
		if m := &r.rules[i]; m.matches(key, r.fold) && !r.waitingFor(path)[m.ticket] {
			return true
		}
	}
	return r.also != nil && r.also.Cover(path)
}

func union(rules, more []Rule) []Rule {
	has := make(map[Rule]bool, len(rules))
	for _, rule := range rules {
		has[rule] = true
	}
	return append(rules, slices.DeleteFunc(more, func(rule Rule) bool { return has[rule] })...)
}

// Protect returns what protects the path of a change. Moving a submodule may
// change any file in it, so the rules that reach into one protect it as a whole.
func (r *Rules) Protect(c Change) Protection {
	p := Protection{Rules: r.On(c.Path), Part: PartOf(c.Path, r.fold)}
	if c.Before.Mode == ModeSubmodule || c.After.Mode == ModeSubmodule {
		p.Rules = append(p.Rules, r.InSubmodule(c.Path).All()...)
	}
	return p
}

func (r *Rules) matching(list []matcher, path string) []matcher {
	var matches []matcher
	key := pattern.Key(path, r.fold)
	for i := range list {
		if m := &list[i]; m.matches(key, r.fold) {
			matches = append(matches, *m)
		}
	}
	return matches
}

// waitingFor returns the successors of the open tickets that have path in scope.
func (r *Rules) waitingFor(path string) map[int]bool {
	var writers []int
	for _, m := range r.matching(r.writers, path) {
		writers = append(writers, m.ticket)
	}
	if len(writers) == 0 {
		return nil
	}
	key := fmt.Sprint(writers)
	successors, known := r.waiting.Load(key)
	if !known {
		successors = r.graph().Successors(writers...)
		r.waiting.Store(key, successors)
	}
	return successors.(map[int]bool)
}

// Beneath returns the rules that can match a path beneath dir, which lets a
// walk skip a folder, or ask about its files more cheaply.
func (r *Rules) Beneath(dir string) *Rules {
	return r.only(func(m matcher) bool { return m.pattern.Reaches(dir, r.fold) })
}

// InSubmodule returns the rules that hold inside another repository at dir. They
// are those that name the way there: "tests/**" reaches into tests/data, and
// "**/*.test.js" does not.
func (r *Rules) InSubmodule(dir string) *Rules {
	return r.only(func(m matcher) bool { return m.prefix != "" && m.pattern.Reaches(dir, r.fold) })
}

func (r *Rules) only(keep func(matcher) bool) *Rules {
	part := *r
	part.rules = nil
	if r.also != nil {
		part.also = r.also.only(keep)
	}
	for _, m := range r.rules {
		if keep(m) {
			part.rules = append(part.rules, m)
		}
	}
	return &part
}

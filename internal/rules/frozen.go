// Package rules says what is frozen and what loosens it. Every gate asks here.
package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Rail is one pattern of one open ticket.
type Rail struct {
	Ticket  string
	Pattern pattern.Pattern
}

func (r Rail) String() string { return fmt.Sprintf("rail %s (ticket %s)", r.Pattern, r.Ticket) }

// A Set is the rails of all open tickets. It is safe for concurrent use.
type Set struct {
	tickets []ticket.Ticket
	fold    bool
	rails   []rule
	writers []rule // the scopes of open tickets that have successors
	graph   func() *ticket.Graph
	waiting *sync.Map // from a list of writers to their successors
}

// A rule is a pattern of the ticket at some position.
type rule struct {
	pattern pattern.Pattern
	prefix  string
	ticket  int
}

// New returns what tickets freeze. With fold, letter case does not matter.
func New(tickets []ticket.Ticket, fold bool) *Set {
	s := &Set{tickets: tickets, fold: fold, rails: make([]rule, 0, len(tickets)), waiting: &sync.Map{}}
	s.graph = sync.OnceValue(func() *ticket.Graph { return ticket.NewGraph(tickets) })
	for i := range tickets {
		t := &tickets[i]
		if t.Completed {
			continue
		}
		s.rails = s.appendRules(s.rails, t.Rails, i)
		if len(t.Edges) > 0 {
			s.writers = s.appendRules(s.writers, t.Scope, i)
		}
	}
	return s
}

func (s *Set) appendRules(rules []rule, texts []string, ticket int) []rule {
	for _, text := range texts {
		// Stores and plans refuse a bad pattern before it gets here.
		if p, err := pattern.Parse(text); err == nil {
			rules = append(rules, rule{p, pattern.Key(p.Prefix(), s.fold), ticket})
		}
	}
	return rules
}

// Empty reports whether there are no rails.
func (s *Set) Empty() bool { return len(s.rails) == 0 }

// All returns every rail.
func (s *Set) All() []Rail {
	rails := make([]Rail, len(s.rails))
	for i, r := range s.rails {
		rails[i] = Rail{s.tickets[r.ticket].ID, r.pattern}
	}
	return rails
}

// Rails returns the rails that freeze path. A rail does not while an open
// predecessor of its ticket has the path in scope: that one is still writing it.
func (s *Set) Rails(path string) []Rail {
	matches := s.matching(s.rails, path)
	if len(matches) == 0 {
		return nil
	}
	waiting := s.waitingFor(path)
	var rails []Rail
	for _, r := range matches {
		if !waiting[r.ticket] {
			rails = append(rails, Rail{s.tickets[r.ticket].ID, r.pattern})
		}
	}
	return rails
}

func (s *Set) matching(rules []rule, path string) []rule {
	var matches []rule
	key := pattern.Key(path, s.fold)
	for i := range rules {
		if r := &rules[i]; strings.HasPrefix(key, r.prefix) && r.pattern.Match(key, s.fold) {
			matches = append(matches, *r)
		}
	}
	return matches
}

// waitingFor returns the successors of the open tickets that have path in scope.
func (s *Set) waitingFor(path string) map[int]bool {
	var writers []int
	for _, r := range s.matching(s.writers, path) {
		writers = append(writers, r.ticket)
	}
	if len(writers) == 0 {
		return nil
	}
	key := fmt.Sprint(writers)
	successors, known := s.waiting.Load(key)
	if !known {
		successors = s.graph().Successors(writers...)
		s.waiting.Store(key, successors)
	}
	return successors.(map[int]bool)
}

// Beneath returns the part of the set that can freeze a path beneath dir, which
// lets a walk skip a folder, or ask about its files more cheaply.
func (s *Set) Beneath(dir string) *Set {
	part := *s
	part.rails = nil
	for _, r := range s.rails {
		if r.pattern.Reaches(dir, s.fold) {
			part.rails = append(part.rails, r)
		}
	}
	return &part
}

// Enter reports whether the rails of a worktree also hold in another that lies
// inside it. They do only for another repository, such as a submodule, that a rail
// names the way to: "tests/**" reaches into tests/data, "**/*.test.js" does not.
func (s *Set) Enter(outer, inner *git.Repo) bool {
	dir, _ := outer.Rel(inner.Root)
	return inner.CommonDir != outer.CommonDir && slices.ContainsFunc(s.Beneath(dir).rails, func(r rule) bool { return r.prefix != "" })
}

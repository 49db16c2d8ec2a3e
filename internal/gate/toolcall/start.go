package toolcall

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/risk"
)

// maxPatterns is how many patterns of one kind the agent is told.
const maxPatterns = 6

// startSession tells the agent the rules.
func (c *call) startSession() hooks.Reply {
	c.noteStart()
	p := c.home()
	if p == nil {
		return hooks.Reply{}
	}
	if text := p.briefing(); !c.isRepeat(p, text) {
		return hooks.Reply{Context: text}
	}
	return hooks.Reply{}
}

// briefing returns the rules in at most three lines, or "" if there are none.
func (p *project) briefing() string {
	var lines, forbidden []string
	all := p.rules().All()
	if tests := patternsOf(all, decide.Tests); tests != "" {
		whose := "is the user's call, so fix the code instead, or ask"
		if session.InRun() {
			whose = "is refused unless your ticket's scope has the file"
		}
		lines = append(lines, "You may add tests ("+tests+"). Changing, skipping or removing an existing one "+whose+".")
	}
	if frozen := patternsOf(all, decide.Rail, decide.Frozen); frozen != "" {
		forbidden = append(forbidden, "Frozen, so do not add, change or delete: "+frozen+".")
	}
	if addOnly := patternsOf(all, decide.AddOnly); addOnly != "" {
		forbidden = append(forbidden, "You may add files, but not change existing ones: "+addOnly+".")
	}
	if forbidden != nil {
		lines = append(lines, strings.Join(forbidden, " "))
	}
	if active, _ := p.active(); active != nil {
		line := "The active ticket is " + active.ID
		if len(active.Scope) > 0 {
			line += ", with the scope " + firstOf(active.Scope)
		}
		if risk.Assess(*active).Tier == risk.High {
			line += ". It is high risk, so a long session must hand over to a fresh one"
		}
		lines = append(lines, line+".")
	}
	if lines == nil {
		return ""
	}
	for i, line := range lines {
		lines[i] = cli.Line(line)
	}
	return "Gatehouse guards this repository; `agb explain PATH` says what protects a file. " + strings.Join(lines, "\n")
}

func patternsOf(rules []decide.Rule, kinds ...decide.Kind) string {
	var patterns []string
	for _, r := range rules {
		if slices.Contains(kinds, r.Kind) && len(patterns) <= maxPatterns && !slices.Contains(patterns, r.Pattern) {
			patterns = append(patterns, r.Pattern)
		}
	}
	return firstOf(patterns)
}

func firstOf(patterns []string) string {
	if len(patterns) > maxPatterns {
		return strings.Join(patterns[:maxPatterns], ", ") + " and more"
	}
	return strings.Join(patterns, ", ")
}

// startTurn takes what the person's prompt allows.
func (c *call) startTurn() {
	c.noteStart()
	workspace := c.workspace()
	if len(workspace) > 0 && decide.MentionsAllowTests(c.Prompt) {
		session.ListenEverywhere(c.Session)
	}
	defer session.HearEverywhere(c.Session, c.Prompt) // Not before the holds have been listed.
	for _, p := range workspace {
		c.logUnanswered(p)
		if !decide.MentionsAllowTests(c.Prompt) || session.InRun() {
			continue
		}
		held := p.holds() // as they stand before the prompt releases any
		for _, line := range p.session().Hear(c.Prompt) {
			c.log(p, activity.Event{Kind: activity.Allowed, Text: "the prompt says: " + line})
		}
		p.allowHeld(held)
	}
	c.watchedSession().StartTurn(repos(c.homes())...)
}

// allowHeld releases the held tests that may now change, also those of another session.
func (p *project) allowHeld(holds []watch.Change) {
	for _, held := range holds {
		if len(held.Tests) > 0 && p.session().Allows(held.Path) {
			session.Open(p.Repo, held.Session).Allow(held.Path)
			p.session().Note(session.Touched, held.Path, "")
		}
	}
}

// logUnanswered records the questions whose calls did not run.
func (c *call) logUnanswered(p *project) {
	for _, q := range p.session().TakeUnanswered() {
		c.log(p, activity.Event{Kind: activity.Declined, Paths: q.Paths, Text: q.Text})
		p.session().Note(session.Refused, "", q.Text)
	}
}

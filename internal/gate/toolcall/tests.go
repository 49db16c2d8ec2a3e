package toolcall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
)

// A testWrite is a visible write to a file that only a rule on tests protects.
// They are judged together, since a test may move from one to another.
type testWrite struct {
	project    *project
	change     decide.Change
	protection decide.Protection
}

// A question is a change to the tests in one file, which is the person's call.
type question struct {
	project *project
	path    string
	what    string
}

// addTestWrite leaves a write whose result is not known to the check after the call.
func (c *call) addTestWrite(p *project, change decide.Change, protection decide.Protection) {
	if _, known := change.After.Content(); known {
		c.testWrites = append(c.testWrites, testWrite{p, change, protection})
		return
	}
	c.unseen, c.writesUnseenTests = true, true // The check after the call records it too.
	if !change.Before.Exists() {
		c.note("%s is new, and %s lets test files be added", change.Path, protection.Rules[0])
	} else if c.dryRun && c.Kind == hooks.Edits { // Explain is not told what the edit is.
		what := fmt.Sprintf("%s is under %s: tests may be added to it, and a change to one that it has is the user's call",
			change.Path, protection.Rules[0])
		if !p.session().Allows(change.Path) {
			c.questions = append(c.questions, question{p, change.Path, what})
		}
		c.note("%s matches %s, but %s", change.Path, protection.Rules[0], decide.TestsAllowed)
	}
}

// judgeTests judges the call's writes to test files.
func (c *call) judgeTests() {
	for i, w := range c.testWrites {
		// Of several writes to one file, the last one stands.
		if slices.ContainsFunc(c.testWrites[i+1:], w.isSameFile) {
			continue
		}
		known, mayHaveMoved := c.circumstances(w.project, w.change, w.protection), false
		known.Elsewhere = func() []decide.Change { mayHaveMoved = true; return w.project.sessionsChanges() }
		v := decide.Judge(w.change, w.protection, known)
		switch {
		case v.Outcome == decide.Ask && mayHaveMoved && c.writesUnseenTests:
			c.note("the tests of %s may move to another file, which is checked after the call", w.change.Path)
		case v.Outcome == decide.Ask:
			c.questions = append(c.questions, question{w.project, w.change.Path, describeTests(w.change, v.Tests)})
			c.remember(w.project, decide.Change{Path: w.change.Path, Before: w.change.Before, After: w.change.Before})
		case v.Outcome == decide.NeedsContent:
			c.note("%s is judged once it parses, or at the end of the turn", w.change.Path)
			c.remember(w.project, w.change)
		default:
			c.actOn(w.project, w.change, v)
			if mayHaveMoved && len(v.Tests) == 0 {
				c.moved = append(c.moved, w)
			}
		}
		if len(c.questions) > maxAsked {
			c.refuse(fmt.Sprintf("this call changes existing tests in more than %d files", maxAsked), adviceAllowTests)
			return
		}
	}
}

// maxAsked is how many files one question may cover.
const maxAsked = 200

func (w testWrite) isSameFile(other testWrite) bool {
	return w.project == other.project && w.change.Path == other.change.Path
}

func (c *call) testChanges(p *project) (changes []decide.Change) {
	for _, w := range c.testWrites {
		if w.project == p {
			changes = append(changes, w.change)
		}
	}
	return changes
}

// remember has a change recorded in the session's state, unless the call is refused.
func (c *call) remember(p *project, change decide.Change) {
	c.remembered = append(c.remembered, testWrite{project: p, change: change})
}

func (c *call) recordChanges() {
	for _, w := range c.remembered {
		w.project.session().Record(w.change)
	}
	for _, w := range c.moved {
		w.project.session().FollowMove(w.change, w.project.sessionsChanges())
	}
}

// describeTests says what a change does to the tests in a file.
func describeTests(change decide.Change, tests []decide.ChangedTest) string {
	if change.After.Exists() {
		return fmt.Sprintf("this changes existing tests in %s: %s", change.Path, session.ListTests(tests))
	}
	return fmt.Sprintf("this deletes %s, with its existing tests: %s", change.Path, session.ListTests(tests))
}

// settleQuestions turns the questions into refusals where nobody can be asked.
func (c *call) settleQuestions() {
	advice := adviceAllowTests
	switch {
	case session.InRun():
		advice = adviceTestsInRun
	case len(c.faults) == 0 && (c.Client.CanAsk() || c.dryRun):
		return
	}
	for _, q := range c.questions {
		c.refuseAt(q.path, "", q.what, advice)
	}
	c.questions = nil
}

// question words the questions for the person. Where nobody is there to answer, the agent reads it.
func (c *call) question() string {
	if len(c.questions) == 0 {
		return ""
	}
	const maxShown = 3
	var lines, others []string
	for i, q := range c.questions {
		if i < maxShown {
			lines = append(lines, "Gatehouse: "+cli.Line(q.what)+".")
		} else {
			others = append(others, q.path)
		}
	}
	if others != nil {
		lines = append(lines, "It changes tests in these files too: "+cli.Line(briefList(others))+".")
	}
	files := "this file"
	if len(c.questions) > 1 {
		files = fmt.Sprintf("these %d files", len(c.questions))
	}
	return strings.Join(lines, "\n") + "\nThat is the user's call. A yes covers " + files + " for this session, " +
		"and so does a line `allow-tests` in the user's prompt."
}

// ask notes the questions, so that the call's after event can tell that the answer was yes.
func (c *call) ask() {
	for _, p := range c.projects {
		q := session.Question{Agent: c.Agent, Call: c.watched().Key, Sent: c.Sent}
		var whats []string
		for _, each := range c.questions {
			if each.project == p {
				q.Paths, whats = append(q.Paths, each.path), append(whats, each.what)
			}
		}
		if len(q.Paths) > 0 {
			q.Text = summary(whats)
			p.session().Ask(c.questionKey(p), q)
		}
	}
}

// wasAsked reports whether an earlier entry has put this call's question. Copilot would put each entry's in turn.
func (c *call) wasAsked() bool {
	if len(c.questions) == 0 || c.twinTime() == "" {
		return false
	}
	p := c.questions[0].project
	return p.session().AskedAt(c.questionKey(p)) == c.Sent
}

// summary words the questions of one call in a line.
func summary(whats []string) string {
	if len(whats) > 1 {
		return fmt.Sprintf("%s; it changes tests in %d files in all", whats[0], len(whats))
	}
	return whats[0]
}

// questionKey names the call in the same way for each of our entries.
func (c *call) questionKey(p *project) string {
	key := []string{p.Root, c.Agent, c.Call}
	if c.Call == "" {
		key = append(key, c.Command)
		for _, edit := range c.Edits {
			key = append(key, edit.Path)
		}
	}
	return strings.Join(key, "\x00")
}

// withdrawQuestions ends a question about an earlier call that looks like this one,
// which must not pass for the yes to it. Copilot gives its calls no ids.
func (c *call) withdrawQuestions() {
	for _, p := range c.written {
		if q, found := p.session().TakeQuestion(c.questionKey(p)); found {
			c.log(p, activity.Event{Kind: activity.Declined, Paths: q.Paths, Text: q.Text})
		}
	}
}

// takeAnswers learns from a call that has run: the person said yes to its question, and its edits are as they are.
func (c *call) takeAnswers() {
	projects := c.visited()
	for _, edit := range c.Edits {
		if p, rel := c.locate(git.RealPath(edit.Path)); p != nil {
			p.session().Wrote(rel)
			projects = c.withProjectsOf(projects, p.Root)
		}
	}
	for _, p := range projects {
		state := p.session()
		q, found := state.TakeQuestion(c.questionKey(p))
		if !found {
			continue
		}
		answer := activity.Declined
		if !c.Failed || state.WasCarriedOut(q) {
			answer = activity.Allowed
			for _, file := range q.Paths {
				state.Allow(file)
			}
		}
		c.log(p, activity.Event{Kind: answer, Paths: q.Paths, Text: q.Text})
	}
}

// judgePrompt keeps the agent from saying yes to itself through another agent.
func (c *call) judgePrompt() {
	if decide.MentionsAllowTests(c.Prompt) && len(c.workspace()) > 0 {
		c.refuse("this prompt for another agent has a line allow-tests, which only the user may write", adviceNoAllowTests)
	}
}

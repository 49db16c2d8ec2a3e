// Package toolcall judges one event of an agent's session. Before a tool call it applies the rules,
// the trust root and the build gate, and afterwards it looks at what the call changed. It also tells the
// agent the rules when a session starts, and tells the person what a turn has done when it ends.
package toolcall

import (
	"fmt"
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// A call is one event, and what has been found out about it.
type call struct {
	hooks.Event
	entry  string // which of our hook entries is running
	dryRun bool   // record nothing, and keep no state

	analysis *shell.Report // see analyze
	projects []*project
	folders  map[string]folder // where projectOf found each
	written  []*project        // those that the call visibly writes in
	entered  []string          // the folders that its command moves to
	unseen   bool              // it may do more than can be seen beforehand
	faults   []fault
	needed   []neededOverride
	notes    []string // why things pass, for Explain
	targets  []target

	checksWait bool // the session has calls or commands that are still watched

	testWrites        []testWrite
	writesUnseenTests bool // it also writes test files whose content is not known beforehand
	questions         []question
	remembered, moved []testWrite // see recordChanges
}

// Judge returns the reply to an event that came through an entry written for client. malformed is the error from
// reading its payload, if there was one. In a repository that is not guarded everything passes.
func Judge(client hooks.Client, event hooks.Event, malformed error) (reply hooks.Reply) {
	lockfile.Hurry()
	c := &call{Event: event, entry: string(client) + os.Getenv(program.EnvEntry)}
	defer c.close()
	defer func() {
		if cause := recover(); cause != nil { // A crash would let the call through.
			reply = c.cannotJudge(fmt.Errorf("internal error: %v", cause))
		}
	}()
	if malformed != nil {
		return c.cannotJudge(malformed)
	}
	switch event.Phase {
	case hooks.Before:
		c.before()
		c.recordAnswer()
	case hooks.After:
		c.takeAnswers()
		c.after()
		c.noteEnd()
	case hooks.ConfigChange:
		c.configChanged()
	case hooks.Start:
		return c.startSession()
	case hooks.Prompt:
		c.startTurn()
	case hooks.Stop:
		return c.endTurn()
	}
	return hooks.Reply{Refusal: c.refusal(), Question: c.question()}
}

func (c *call) cannotJudge(cause error) hooks.Reply {
	if c.home() == nil {
		return hooks.Reply{}
	}
	if c.Phase == hooks.Stop { // To send the agent back would only bring the same failure again.
		return hooks.Reply{Notice: "Gatehouse: this turn could not be checked: " + cli.Line(cause.Error())}
	}
	c.faults = nil
	c.refuse("this call cannot be judged: "+cause.Error(), tellUser+" `agb doctor` checks the set-up.")
	return hooks.Reply{Refusal: c.refusal()}
}

// before judges what can be seen of a call, and starts watching for the rest.
func (c *call) before() {
	c.countCall()
	c.judgePrompt()
	if c.Kind != hooks.Reads {
		c.judgeCall()
	}
	// Antigravity's after events all look alike, so each needs a beginning of its own.
	if len(c.faults) == 0 && (c.unseen || c.Client == hooks.Antigravity) {
		c.beginWatch()
	}
}

// recordAnswer keeps what later events and the log need to know of the answer before a call.
func (c *call) recordAnswer() {
	if len(c.faults) > 0 {
		c.logRefusal()
		return
	}
	c.recordChanges()
	c.noteScope()
	c.noteEdits()
	c.awaitEnd()
	switch {
	case c.wasAsked():
		c.questions = nil
	case len(c.questions) > 0:
		c.ask()
		c.logQuestion()
	case len(c.testWrites) > 0 || c.writesUnseenTests:
		c.withdrawQuestions()
	}
	if p := c.home(); p != nil && c.unseen {
		p.session().NoteCommand()
		if os.Getenv(envProjectDir) == "" { // Entries of an earlier release have no event for the start.
			c.noteStart()
		}
	}
}

func (c *call) judgeCall() {
	c.unseen = c.Kind == hooks.Opaque
	unfinished := c.finishChecks()
	if c.Kind == hooks.Shell {
		report := c.judgeShell()
		if report.Restore {
			c.keepBeforeRestore()
			return
		}
		c.unseen, c.Background, c.entered = !report.ReadOnly, c.Background || report.Background, report.Entered
		c.standInForGitHooks(report)
	}
	for _, edit := range c.Edits {
		c.judgeEdit(edit)
	}
	c.bringRules()
	c.judgeTests()
	c.releaseHolds()
	c.reportFindings(unfinished)
	for _, p := range c.written {
		c.judgeBuild(p)
	}
	c.settleQuestions()
	c.keepReplaced()
	if len(c.faults) == 0 && !c.dryRun {
		c.recordOverrides()
	}
}

// homes returns the worktrees that the session works in, guarded or not: the one
// the call runs in, and the one the client was started in.
func (c *call) homes() []*project {
	return c.withProjectsOf(nil, c.Dir, c.startDir())
}

// visited returns homes, and the worktrees that the call's command moves to.
func (c *call) visited() []*project { return c.withProjectsOf(c.homes(), c.entered...) }

func (c *call) withProjectsOf(projects []*project, dirs ...string) []*project {
	for _, dir := range dirs {
		if p, _ := c.projectOf(dir); p != nil && !slices.Contains(projects, p) {
			projects = append(projects, p)
		}
	}
	return projects
}

// home returns the first guarded one of homes, or nil.
func (c *call) home() *project {
	for _, p := range c.homes() {
		if p.guarded() {
			return p
		}
	}
	return nil
}

func repos(projects []*project) []*git.Repo {
	list := make([]*git.Repo, len(projects))
	for i, p := range projects {
		list[i] = p.Repo
	}
	return list
}

package toolcall

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
)

func (c *call) watchedSession() watch.Session {
	return watch.Session{ID: c.Session, Client: string(c.Client), LeavesRunning: c.Client == hooks.Codex}
}

func (c *call) watched() watch.Call {
	key := []string{c.Session, c.Agent, c.Call}
	switch {
	case c.Client == hooks.Antigravity: // Its after event does not say which call it is for.
		key = key[:2]
	case c.Call == "":
		key = append(key, c.Tool, c.Command)
		for _, edit := range c.Edits {
			key = append(key, edit.Path)
		}
	}
	shared := c.Call == "" || c.Client == hooks.Antigravity
	return watch.Call{Session: c.watchedSession(), Key: strings.Join(key, "\x00"), Shared: shared}
}

func (c *call) beginWatch() {
	guarded := slices.DeleteFunc(c.visited(), func(p *project) bool { return !p.guarded() })
	if len(guarded) == 0 {
		return
	}
	if c.dryRun {
		c.note("what cannot be seen beforehand is checked after the call")
		return
	}
	err := errors.Join(c.watched().Begin(repos(guarded)...), c.keepWatching())
	for _, p := range guarded {
		err = errors.Join(err, c.announceGit(p))
	}
	if err != nil {
		c.refuseForState("this call cannot be watched", err)
	}
}

// announceGit tells the check after the call which worktrees the command adds from p, and which commits it applies.
func (c *call) announceGit(p *project) (err error) {
	if c.analysis == nil {
		return nil
	}
	var picks []watch.Pick
	for _, pick := range c.analysis.Picks {
		picks = append(picks, watch.Pick{Squash: pick.Squash, Revisions: pick.Revisions})
	}
	for _, added := range c.analysis.Worktrees {
		if in, _ := c.projectOf(added.Dir); in == p {
			err = errors.Join(err, c.watched().ExpectWorktree(p.Repo, filepath.FromSlash(added.Root)))
		}
	}
	c.watchedSession().NotePicks(p.Repo, picks)
	return err
}

func (c *call) keepWatching() (err error) {
	for _, p := range c.homes() {
		if c.Background && p.guarded() {
			err = errors.Join(err, c.watchedSession().KeepWatching(p.Repo))
		}
	}
	return err
}

// finishChecks finishes the checks that earlier events of the session have left.
func (c *call) finishChecks() (found watch.Findings) {
	if c.dryRun {
		return found
	}
	found = c.watchedSession().BeforeCall(repos(c.homes())...)
	c.checksWait = found.Waited
	return found
}

// finishChecksOfTurn is finishChecks for the end of a turn.
func (c *call) finishChecksOfTurn(end *turnEnd) {
	found := c.watchedSession().EndTurn(repos(c.homes())...)
	c.checksWait = found.Waited
	c.reportFindings(found)
	if len(c.faults) > 0 {
		end.sendBack = append(end.sendBack, c.refusal())
	}
	for _, f := range c.faults {
		end.tell(f.what + ".")
	}
	c.faults = nil
}

func (c *call) reportFindings(found watch.Findings) {
	c.report("%s changed during that call: ", found.ByCall)
	c.report("%s changed during an earlier call: ", found.ByEarlier)
	c.report("%s changed while this session's background command may have run: ", found.Background)
	if found.Err != nil {
		c.refuseForState("the change could not be recorded", found.Err)
	}
}

func (c *call) after() {
	if c.Kind == hooks.Reads && c.Client != hooks.Antigravity {
		return
	}
	if shell.MayMove(c.Command) {
		c.entered = c.analyze().Entered
	}
	var err error
	if c.Background && c.Kind == hooks.Shell && !c.analyze().ReadOnly { // The client may have sent it there meanwhile.
		err = c.keepWatching()
	}
	wasHeld := slices.ContainsFunc(repos(c.homes()), watch.AnyHeld)
	found := c.watched().End(repos(c.visited())...)
	found.Err = errors.Join(found.Err, err)
	c.reportFindings(found)
	if wasHeld {
		c.releaseHolds()
	}
	for _, place := range c.writtenPlaces() {
		c.checkPlan(place)
	}
}

// releaseHolds ends at once the holds that are met, so that the next change to
// such a file is judged for itself.
func (c *call) releaseHolds() {
	for _, p := range c.homes() {
		p.holds()
	}
}

// report refuses held changes, with the command that restores those of each worktree.
// The opening has a %s for what kind of thing has changed.
func (c *call) report(opening string, changes []watch.Change) {
	if len(changes) > 0 && c.makesRoom() {
		return
	}
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n].Root == changes[0].Root {
			n++
		}
		c.reportInWorktree(opening, changes[0].Root, changes[:n])
		changes = changes[n:]
	}
}

func (c *call) reportInWorktree(opening, root string, changes []watch.Change) {
	var frozen, tests, uncopied []string
	for _, change := range changes {
		switch {
		case change.Damaged:
			record := cli.Line(cli.ShellQuote(filepath.Join(root, change.Path)))
			c.refuse("the record of what a call changed is damaged", strings.ReplaceAll(adviceDamaged, "FILE", record))
			continue
		case len(change.Tests) > 0:
			tests = append(tests, change.Path+": "+session.ListTests(change.Tests))
		default:
			frozen = append(frozen, change.Path+" "+change.What()+", "+change.Why)
		}
		if change.HasNoCopy() {
			uncopied = append(uncopied, change.Path)
		}
	}
	withRoot := func(advice string) string { // The command then works from any folder.
		return strings.ReplaceAll(advice, "agb restore", "agb restore "+cli.Line(cli.ShellQuote(root)))
	}
	if len(frozen) > 0 {
		c.refuse(fmt.Sprintf(opening, "frozen files")+briefList(frozen), withRoot(adviceRestore))
	}
	if len(tests) > 0 {
		c.refuse(fmt.Sprintf(opening, "existing tests")+briefList(tests), withRoot(adviceRestoreTests))
	}
	if len(uncopied) > 0 {
		c.refuse("there is no copy of "+briefList(uncopied), adviceNoCopy)
	}
}

const (
	adviceNoCopy = "A file with no copy was too large, or could not be read. " +
		"Only what git has of it can come back; tell the user."
	adviceDamaged = "Writes are refused until the user has looked at `git status`. " +
		"They can keep the files as they are with `agb approve --reason TEXT FILE`, " +
		"or put them back with git and then run `agb restore`."
)

// writtenPlaces returns the visible targets of a call that may have written a plan.
func (c *call) writtenPlaces() []string {
	var places []string
	for _, edit := range c.Edits {
		places = append(places, edit.Path)
	}
	if strings.Contains(strings.ToLower(c.Command), ".json") {
		for _, w := range c.analyze().Writes {
			places = append(places, w.Path)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// locatePlan is locate for a file of a guarded worktree that may be a plan. For any other, the project is nil.
func (c *call) locatePlan(place string) (p *project, rel string) {
	if strings.EqualFold(filepath.Ext(place), ".json") {
		if p, rel = c.locate(place); p != nil && planfile.MayBePlan(rel) && p.guarded() {
			return p, rel
		}
	}
	return nil, ""
}

func (c *call) checkPlan(place string) {
	p, rel := c.locatePlan(place)
	if p == nil {
		return
	}
	data, err := textfile.ReadBytes(place)
	if err != nil || p.rules().SettingsErr != nil {
		return
	}
	if kind, problems := planfile.Check(rel, data, planfile.Rules(p.rules().Settings)); len(problems) > 0 {
		c.refuse(rel+" is written, but it is an invalid "+string(kind)+": "+briefList(problems.Strings()),
			"Fix it: a commit of it would be refused. `agb validate FILE` lists every problem.")
	}
}

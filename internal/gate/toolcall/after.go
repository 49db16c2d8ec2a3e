package toolcall

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
)

func (c *call) watchedSession() watch.Session { return watch.Session{ID: c.Session} }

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
	if err := errors.Join(c.watched().Begin(repos(guarded)...), c.keepWatching()); err != nil {
		c.refuse("this call cannot be watched: "+err.Error(), tellUser+" Reading still works.")
	}
}

func (c *call) keepWatching() (err error) {
	for _, p := range c.homes() {
		if c.Background && p.guarded() {
			err = errors.Join(err, watch.KeepWatching(p.Repo, c.Session))
		}
	}
	return err
}

// checkBackground blames a command that the session left running for what has
// changed between calls.
func (c *call) checkBackground() {
	if c.dryRun {
		return
	}
	for _, p := range c.homes() {
		changes, err := c.watchedSession().Between(p.Repo)
		c.report("frozen files changed while this session's background command may have run: ", changes, err)
	}
}

func (c *call) after() {
	if c.Kind == hooks.Reads && c.Client != hooks.Antigravity {
		return
	}
	if shell.MayMove(c.Command) {
		c.entered = c.analyze().Entered
	}
	changes, err := c.watched().End(repos(c.visited())...)
	if c.Background && c.Kind == hooks.Shell && !c.analyze().ReadOnly { // The client may have sent it there meanwhile.
		err = errors.Join(err, c.keepWatching())
	}
	c.report("frozen files changed during that call: ", changes, err)
	c.checkBackground()
	c.releaseHolds()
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
func (c *call) report(opening string, changes []watch.Change, err error) {
	for len(changes) > 0 {
		root := changes[0].Root
		var items []string
		for ; len(changes) > 0 && changes[0].Root == root; changes = changes[1:] {
			items = append(items, changes[0].Path+" "+changes[0].What()+", "+changes[0].Why)
		}
		command := "agb restore " + cli.Line(cli.ShellQuote(root)) // It works from any folder.
		c.refuse(opening+briefList(items), strings.ReplaceAll(adviceRestore, "agb restore", command))
	}
	if err != nil {
		c.refuse("the change could not be recorded: "+err.Error(), tellUser)
	}
}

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

func (c *call) checkPlan(place string) {
	if !strings.EqualFold(filepath.Ext(place), ".json") {
		return
	}
	p, dir := c.projectOf(filepath.Dir(place))
	rel := path.Join(dir, filepath.Base(place))
	if p == nil || !planfile.MayBePlan(rel) || !p.guarded() {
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

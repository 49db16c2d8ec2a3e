package guard

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/planfile"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/textfile"
	"github.com/gatehouse/gatehouse/internal/watch"
	"github.com/gatehouse/gatehouse/plancore"
)

// key names a call the same way before and after it.
func (c *call) key() string {
	name := cmp.Or(c.Call, c.Command)
	if c.Client == hooks.Antigravity { // Its after event does not say which call it is for.
		name = ""
	}
	return strings.Join([]string{c.Session, c.Agent, name}, "\x00")
}

func (c *call) beginWatch() {
	guarded := slices.DeleteFunc(c.homes(), func(p *project) bool { return !p.guarded() })
	if len(guarded) == 0 {
		return
	}
	if c.dryRun {
		c.note("what cannot be seen beforehand is checked after the call")
		return
	}
	err := watch.Begin(c.key(), repos(guarded)...)
	if c.Background {
		err = errors.Join(err, watch.KeepWatching(guarded[0].Repo, c.Session))
	}
	if err != nil {
		c.refuse("this call cannot be watched: "+err.Error(), tellUser+" Reading still works.")
	}
}

// checkBackground blames a command that the session left running for what has
// changed between calls.
func (c *call) checkBackground() {
	if c.dryRun {
		return
	}
	for _, p := range c.homes() {
		changes, err := watch.Between(p.Repo, c.Session)
		c.report("frozen files changed while this session's background command may have run: ", changes, err)
	}
}

func (c *call) after() {
	if c.Kind == hooks.Reads {
		return
	}
	changes, err := watch.End(c.key(), repos(c.homes())...)
	c.report("that call changed frozen files: ", changes, err)
	if len(changes) == 0 {
		c.checkBackground()
	}
	for _, place := range c.writtenPlaces() {
		c.checkPlan(place)
	}
}

func (c *call) report(opening string, changes []watch.Change, err error) {
	if len(changes) > 0 {
		advice := adviceRestore
		if here, _ := c.projectOf(c.Dir); here == nil || here.Root != changes[0].Root {
			advice = strings.Replace(advice, "agb restore", "agb restore "+cli.Line(cli.ShellQuote(changes[0].Root)), 1)
		}
		c.refuse(opening+listChanges(changes), advice)
	}
	if err != nil {
		c.refuse("the check of frozen files failed: "+err.Error(), tellUser)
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
	if p == nil || !plancore.MayBePlan(rel) || !p.guarded() {
		return
	}
	data, err := textfile.ReadBytes(place)
	configured, settingsErr := settings.Load(p.Root)
	if err != nil || settingsErr != nil {
		return
	}
	if kind, problems := plancore.Check(rel, data, planfile.Rules(configured)); len(problems) > 0 {
		c.refuse(rel+" is written, but it is an invalid "+string(kind)+": "+list(problems.Strings()),
			"Fix it: a commit of it would be refused. `agb validate FILE` lists every problem.")
	}
}

package toolcall

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// judgeGuardFile reports whether a write could switch off the guard of p, which
// may be nil, and judges it if so.
func (c *call) judgeGuardFile(p *project, place string, w write) bool {
	if p == nil {
		return false
	}
	why := p.disables(place, w)
	if why == "" {
		return false
	}
	rel, inside := p.Rel(place)
	if !inside {
		rel = place
	}
	switch {
	case c.restores(p, rel, w):
	case inside && (hookfiles.MayHoldHooks(rel) || p.settingsAt(place) != ""):
		c.judgeChange(p, rel, w, decide.Protection{SwitchesOff: func() string { return why }})
	default:
		c.refuse(rel+": "+why, adviceGuard)
	}
	return true
}

// disables says how a write could switch the guard off, or returns "".
func (p *project) disables(place string, w write) string {
	isPlace := func(other string) bool { return strings.EqualFold(other, place) }
	switch {
	case p.isBeneathGitFolder(place, "gatehouse"), isAmongPrompts(place):
		return "it is the guard's own state"
	case p.isBeneathGitFolder(place, filepath.Base(githook.WorktreesDir(p.Repo))),
		slices.ContainsFunc(p.HookFiles(), isPlace) && !p.isOwnHookScript(place):
		return "git runs our gates through this hook"
	case slices.ContainsFunc(p.ConfigFiles(), isPlace):
		return gitConfigFault(place, w)
	case strings.TrimSuffix(strings.ToLower(filepath.Base(place)), ".exe") == program.Name:
		if self, err := os.Executable(); err == nil && isPlace(self) {
			return "it is the guard itself"
		}
	}
	rel, inside := p.Rel(place)
	switch {
	case inside && hookfiles.MayHoldHooks(rel):
		return p.hookFileFault(rel, place, w)
	case p.settingsAt(place) != "":
		return p.hookFileFault(p.settingsAt(place), place, w)
	case clientfiles.IsEnvFile(place): // Gemini CLI looks in the folders above the worktree too.
		return p.hookFileFault(place, place, w)
	}
	return ""
}

func isAmongPrompts(place string) bool {
	dir := session.PromptsDir()
	return dir != "" && strings.HasPrefix(place, dir+string(filepath.Separator))
}

// settingsAt returns the name under which a client or a hook manager reads the file at place, or "".
func (p *project) settingsAt(place string) string {
	if !hookfiles.MayBeReached(place) {
		return ""
	}
	return p.settingsFiles()[p.realPath(place)]
}

// isBeneathGitFolder reports whether place lies in a folder of that name, at any depth in the git directory.
func (p *project) isBeneathGitFolder(place, name string) bool {
	rel, inside := git.Within(p.CommonDir, place)
	return inside && slices.Contains(strings.Split(strings.ToLower(rel), "/"), name)
}

// isOwnHookScript reports whether place is a git hook in the worktree that calls agb-hook itself, so that a change
// to it can be judged by its content.
func (p *project) isOwnHookScript(place string) bool {
	rel, inside := p.Rel(place)
	return inside && hookfiles.MayHoldHooks(rel) && hookfiles.Caller(p.Repo, place) == place
}

func gitConfigFault(place string, w write) string {
	before, _ := textfile.ReadBytes(place)
	if after, known := w.after(place); known && git.SameHookSettings(before, after) {
		return ""
	}
	return "it decides which hooks git runs; use `git config` for other settings"
}

// hookFileFault says how a write to the file at place, which hookfiles knows as path, could switch our hooks off.
func (p *project) hookFileFault(path, place string, w write) string {
	if clientfiles.IsEnvFile(place) && !stamp.Follow(place).Mode.IsRegular() { // A .env may be a folder or a pipe.
		return ""
	}
	data, _ := textfile.ReadBytes(place)
	change := w.change(path, place)
	before := hookfiles.Content{Data: data, Mode: change.Before.Mode}
	if after, known := w.after(place); known {
		return hookfiles.AgentSwitchesOff(p.Repo, path, before, hookfiles.Content{Data: after, Mode: change.After.Mode})
	}
	holdsOurs := hookfiles.SwitchesOff(path, before, hookfiles.Content{}) != ""
	if holdsOurs || hookfiles.IsClientSettings(path) {
		return "it can switch our hooks off, and this write cannot be checked; " +
			"an edit tool can change its other settings"
	}
	return ""
}

// configChanged keeps a running session from loading settings that drop our hooks.
func (c *call) configChanged() {
	p := c.home()
	if p == nil || c.ConfigFile == "" {
		return
	}
	place := git.RealEntry(c.ConfigFile)
	now, _ := textfile.ReadBytes(place)
	rel, _ := p.Rel(place)
	why := hooks.Disabled(place, now)
	for _, before := range p.earlierConfigs(place, rel) {
		if why == "" && before != nil {
			why = hooks.Weakened(place, before, now)
		}
	}
	if why != "" && !p.approves(rel, session.FileOf(now), decide.Anyone) {
		c.refuse(c.ConfigFile+" is not loaded: "+why,
			"This session keeps its hooks. "+
				"If the user made the change, it applies to their next session; otherwise undo it.")
	}
}

// earlierConfigs returns what a settings file is known to have held. The event
// comes after the change, and does not say.
func (p *project) earlierConfigs(place, rel string) [][]byte {
	earlier := [][]byte{hookfiles.WithoutSpareEntries(p.Repo, rel, watch.LastSeen(p.Repo, place))}
	if rel != hooks.ConfigPath(hooks.Claude, false) {
		return earlier
	}
	committed, _ := p.Blobs([]string{"HEAD:" + rel})
	if len(hookfiles.UserEntries(hooks.Claude)) == 0 && hookfiles.Live(p.Repo) {
		installed, _ := hooks.Install(hooks.Claude, nil) // Bootstrap has run here, and not with --user.
		earlier = append(earlier, installed)
	}
	return append(earlier, committed...)
}

package toolcall

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/override"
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
	case p.isRestoredBy(rel, w):
	case inside && hooks.IsConfig(rel):
		c.protect(p, rel, w, "", rel+": "+why, adviceGuard)
	default:
		c.refuse(rel+": "+why, adviceGuard)
	}
	return true
}

// disables says how a write could switch the guard off, or returns "".
func (p *project) disables(place string, w write) string {
	name := strings.ToLower(filepath.Base(place))
	inGitDir := func(dir string) bool {
		rel, inside := git.Within(p.CommonDir, place)
		return inside && slices.Contains(strings.Split(strings.ToLower(rel), "/"), dir)
	}
	is := func(other string) bool { return strings.EqualFold(other, place) }
	switch {
	case inGitDir("gatehouse"):
		return "it is the guard's own state"
	case inGitDir(filepath.Base(githook.WorktreesDir(p.Repo))),
		strings.HasPrefix(name, "pre-") && slices.ContainsFunc(p.HookFiles(), is):
		return "git runs our gates through this hook"
	case strings.Contains(name, "config") && slices.ContainsFunc(p.ConfigFiles(), is):
		return gitConfigFault(place, w)
	case strings.TrimSuffix(name, ".exe") == "agb-hook":
		if self, err := os.Executable(); err == nil && is(self) {
			return "it is the guard itself"
		}
	case p.isHookConfig(place):
		return hookConfigFault(place, w)
	}
	return ""
}

func (p *project) isHookConfig(place string) bool {
	if rel, inside := p.Rel(place); inside && hooks.IsConfig(rel) {
		return true
	}
	home, _ := os.UserHomeDir()
	if _, inside := git.Within(p.Root, place); inside && home != p.Root {
		return false
	}
	return slices.ContainsFunc(hooks.UserConfigs(home), func(config string) bool {
		return strings.EqualFold(filepath.Base(config), filepath.Base(place)) && git.RealPath(config) == git.RealPath(place)
	})
}

func gitConfigFault(place string, w write) string {
	before, _ := textfile.ReadBytes(place)
	hookLines := func(text []byte) [][]byte {
		return slices.DeleteFunc(bytes.Split(bytes.ToLower(text), []byte("\n")), func(line []byte) bool {
			return !bytes.Contains(line, []byte("hooks")) && !bytes.Contains(line, []byte("[include"))
		})
	}
	if after, known := w.after(place); known && slices.EqualFunc(hookLines(before), hookLines(after), bytes.Equal) {
		return ""
	}
	return "it decides which hooks git runs; use `git config` for other settings"
}

func hookConfigFault(place string, w write) string {
	before, _ := textfile.ReadBytes(place)
	after, known := w.after(place)
	if known {
		return hooks.Weakened(place, before, after)
	}
	isClients := slices.Contains([]string{".json", ".toml"}, filepath.Ext(place))
	if isClients || hooks.Weakened(place, before, nil) != "" {
		return "it can switch our hooks off, and this write cannot be checked; an edit tool can change its other settings"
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
	if why != "" && !p.personChose(rel, now) {
		c.refuse(c.ConfigFile+" is not loaded: "+why, "This session keeps its hooks. If the user made the change, it applies to their next session; otherwise undo it.")
	}
}

// earlierConfigs returns what a settings file is known to have held. The event
// comes after the change, and does not say.
func (p *project) earlierConfigs(place, rel string) [][]byte {
	earlier := [][]byte{watch.LastSeen(p.Repo, place)}
	if rel != hooks.ConfigPath(hooks.Claude, false) {
		return earlier
	}
	committed, _ := p.Blobs([]string{"HEAD:" + rel})
	home, _ := os.UserHomeDir()
	users, _ := textfile.ReadBytes(hooks.UserFile(hooks.Claude, home, hooks.ConfigPath(hooks.Claude, true)))
	if entries, _ := hooks.Installed(hooks.Claude, users); len(entries) == 0 && githook.Live(p.Repo) {
		installed, _ := hooks.Install(hooks.Claude, nil) // Bootstrap has run here, and not with --user.
		earlier = append(earlier, installed)
	}
	return append(earlier, committed...)
}

// personChose reports whether the ledger has this content as approved, or as what
// `agb bootstrap --remove` left.
func (p *project) personChose(rel string, content []byte) bool {
	want := ""
	if content != nil {
		want = override.Hash(content)
	}
	history, _ := override.Open(p.Root).Read()
	return slices.ContainsFunc(history.Entries(), func(e override.Entry) bool {
		sum, named := e.Files[rel]
		return named && sum == want && (e.Gate == override.GateHooksRemoved || e.Gate == override.GateRailsBypass)
	})
}

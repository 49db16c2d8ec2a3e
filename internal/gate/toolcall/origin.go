package toolcall

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// envProjectDir names the folder where a session started. Codex, Cursor and Antigravity do not set it.
const envProjectDir = "CLAUDE_PROJECT_DIR"

// startDir returns the folder where the session started, as far as the client tells.
func (c *call) startDir() string { return cmp.Or(os.Getenv(envProjectDir), c.SessionDir, c.Dir) }

// workspace returns the guarded worktrees that a session's own events are about. For a session that
// started outside every repository, those are the ones in the folders just beneath.
func (c *call) workspace() []*project {
	const maxFolders = 200
	projects := c.homes()
	if start, _ := c.projectOf(c.startDir()); start == nil {
		entries, _ := os.ReadDir(c.startDir()) // A folder that cannot be listed has none.
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !entry.IsDir() })
		for _, entry := range entries[:min(len(entries), maxFolders)] {
			projects = c.withProjectsOf(projects, filepath.Join(c.startDir(), entry.Name()))
		}
	}
	return slices.DeleteFunc(projects, func(p *project) bool { return !p.guarded() })
}

// noteStart remembers where the session started, since the client may not tell again.
func (c *call) noteStart() {
	if p, rel := c.projectOf(c.startDir()); p != nil && p.guarded() {
		p.session().Start()
		if c.Client == hooks.Gemini {
			watch.AddEnvFiles(p.Repo, rel)
		}
	}
}

// findOrigins returns the other worktrees of p's repository in which the session started, if they are guarded.
func (c *call) findOrigins(p *project) []*project {
	noted := p.session().Origin()
	dirs := slices.Compact([]string{cmp.Or(noted, c.startDir()), cmp.Or(os.Getenv(envProjectDir), noted, c.startDir())})
	return slices.DeleteFunc(c.withProjectsOf(nil, dirs...), func(origin *project) bool {
		return origin == p || origin.CommonDir != p.CommonDir || !origin.hasOwnRules()
	})
}

// bringRules makes the rules of the session's origins hold in other worktrees for
// git's hooks and the check after the call too, until the turn ends.
func (c *call) bringRules() {
	projects := c.written
	if c.unseen {
		projects = slices.Concat(projects, c.visited())
	}
	for _, p := range projects {
		c.noteEntered(p)
		switch origins := p.origins(); {
		case c.dryRun:
		case len(origins) == 0 && c.unseen:
			c.takeRulesAway(p) // A session that left them here may never have ended its turn.
		case len(origins) > 0:
			p.session().BringRules(repos(origins)...)
		}
	}
}

// noteEntered deals with a repository other than the one where the session started. The end of the turn must look
// at it, and the next prompt must reach it.
func (c *call) noteEntered(p *project) {
	start, _ := c.projectOf(c.startDir())
	switch {
	case start != nil && start.CommonDir == p.CommonDir, c.dryRun, !p.guarded():
	case start != nil && start.guarded():
		start.session().Note(session.Entered, p.Root, "")
	default:
		session.ListenEverywhere(c.Session)
	}
}

// takeRulesAway ends what bringRules began, unless that would release a held file.
func (c *call) takeRulesAway(p *project) {
	if len(rules.Origins(p.Repo)) > 0 && !watch.AnyHeld(p.Repo) {
		_ = rules.NoteOrigins(p.Repo) // The next session that works here tries again.
	}
}

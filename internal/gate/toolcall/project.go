package toolcall

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// A project is a worktree. Each fact about it is read once, if it is needed.
type project struct {
	*git.Repo
	storePath func() (string, error)
	origins   func() []*project // the other worktrees whose rules follow the session here
	rules     func() *rules.InForce
	active    func() (*ticket.Ticket, error)
	session   func() *session.Session
	// sessionsChanges holds what the session has done to test files, with what this call would do.
	sessionsChanges func() []decide.Change
	trunk           func() (git.Ref, error)
	realPaths       map[string]string
	commits         *rules.Commits // see call.close
	ledger          func() override.History
	holds           func() []watch.Change
	replaced        []watch.Change  // the held files that the call may put back
	files           func() []string // the protected files that exist
	// forced holds the files that are tracked although git's rules ignore them.
	forced func() (map[string]bool, error)
	// settingsFiles names the settings of clients and hook managers, by where they really lie.
	settingsFiles func() map[string]string
}

func (c *call) newProject(repo *git.Repo) *project {
	p := &project{Repo: repo, trunk: sync.OnceValues(repo.Trunk), commits: rules.NewCommits(repo)}
	p.realPaths = map[string]string{}
	p.storePath = sync.OnceValues(func() (string, error) { return ticket.Locate(repo.Root) })
	p.origins = sync.OnceValue(func() []*project { return c.findOrigins(p) })
	p.rules = sync.OnceValue(func() *rules.InForce { return rules.Following(repo, repos(p.origins())) })
	p.active = sync.OnceValues(func() (*ticket.Ticket, error) { return p.rules().Active(repo) })
	p.session = sync.OnceValue(func() *session.Session { return session.Open(repo, c.Session) })
	p.sessionsChanges = sync.OnceValue(func() []decide.Change { return p.session().Changes(c.testChanges(p)) })
	p.holds = sync.OnceValue(func() []watch.Change { return watch.Holds(repo) })
	p.files = sync.OnceValue(func() []string { return watch.Files(repo) })
	p.settingsFiles = sync.OnceValue(func() map[string]string { return hookfiles.ByRealPlace(repo) })
	p.forced = sync.OnceValues(func() (map[string]bool, error) {
		files, err := repo.ListFiles("--cached", "--ignored", "--exclude-standard")
		keys := map[string]bool{}
		for _, file := range files {
			keys[pattern.Key(file, repo.IgnoreCase())] = true
		}
		return keys, err
	})
	p.ledger = sync.OnceValue(func() override.History {
		history, _ := override.Open(repo.Root).Read() // A ledger that cannot be read approves nothing.
		return history
	})
	return p
}

// close ends the git processes that the call has started.
func (c *call) close() {
	for _, p := range c.projects {
		p.commits.Close()
	}
}

// realPath is git.RealPath, which it spares the work that many new files in one folder have in common.
func (p *project) realPath(place string) string {
	resolved, seen := p.realPaths[place]
	if seen {
		return resolved
	}
	if dir := filepath.Dir(place); dir != place && !stamp.Exists(place) {
		resolved = filepath.Join(p.realPath(dir), filepath.Base(place))
	} else {
		resolved = git.RealPath(place)
	}
	p.realPaths[place] = resolved
	return resolved
}

// guarded reports whether any rules hold in the worktree.
func (p *project) guarded() bool { return p.hasOwnRules() || len(p.origins()) > 0 }

// hasOwnRules reports whether the worktree has a store, even one that is not checked out,
// or had one until a call deleted it.
func (p *project) hasOwnRules() bool {
	_, err := p.storePath()
	return !errors.Is(err, ticket.ErrNoStore) || watch.AnyHeld(p.Repo) || rules.LeavesOutStore(p.Repo)
}

func (p *project) isHeld(rel string) bool {
	return slices.ContainsFunc(p.holds(), func(held watch.Change) bool { return held.Path == rel })
}

// projectOf returns the worktree that contains a folder as it is written, and the
// folder's path in it. The project is nil outside every worktree.
func (c *call) projectOf(dir string) (p *project, rel string) {
	found, seen := c.folders[dir]
	if !seen {
		if c.folders == nil {
			c.folders = map[string]folder{}
		}
		found.project, found.rel = c.findProject(dir)
		c.folders[dir] = found
	}
	return found.project, found.rel
}

// locate returns the worktree that contains a file, or nil, and the file's path in it.
func (c *call) locate(place string) (p *project, rel string) {
	p, dir := c.projectOf(filepath.Dir(place))
	return p, path.Join(dir, filepath.Base(place))
}

type folder struct {
	project *project
	rel     string
}

func (c *call) findProject(dir string) (p *project, rel string) {
	// A command may name many folders that it would make, and each belongs where its parent does.
	if c.Kind == hooks.Shell && filepath.Dir(dir) != dir && !stamp.Exists(dir) {
		if p, rel = c.locate(dir); p == nil {
			return nil, ""
		}
		return p, rel
	}
	repo, err := git.FindCheckout(dir)
	if err != nil {
		return nil, ""
	}
	rel, _ = repo.Rel(dir)
	find := func() int {
		return slices.IndexFunc(c.projects, func(p *project) bool { return p.Root == repo.Root })
	}
	if find() < 0 {
		if resolved := git.RealPath(repo.Root); resolved != repo.Root {
			if repo, err = git.FindCheckout(resolved); err != nil {
				return nil, ""
			}
		}
	}
	if find() < 0 {
		c.projects = append(c.projects, c.newProject(repo))
	}
	return c.projects[find()], rel
}

func (p *project) isUntrackedLitter(rel string) bool {
	if !decide.IsLitter(rel) {
		return false
	}
	tracked, err := p.ListFiles("--", ":(literal)"+rel)
	return err == nil && len(tracked) == 0
}

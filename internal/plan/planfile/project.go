package planfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Project is the place that a plan is for.
type Project struct {
	// Root is the worktree's root, or the absolute path that the plan names
	// if Repo is nil because no repository is there.
	Root     string
	Repo     *git.Repo
	Settings settings.Settings
}

// OpenProject returns the project that contains dir, which need not exist.
func OpenProject(dir string) (p Project, err error) {
	if p.Root, err = filepath.Abs(dir); err != nil {
		return Project{}, err
	}
	if _, err := os.Stat(p.Root); errors.Is(err, fs.ErrPermission) {
		return Project{}, err
	} else if err != nil {
		p.Settings = settings.Default()
		return p, nil
	}
	if p.Repo, err = git.Open(p.Root); err == nil {
		p.Root = p.Repo.Root
	} else if !errors.Is(err, git.ErrNoRepository) {
		return Project{}, err
	}
	p.Settings, err = settings.Load(p.Root)
	return p, err
}

// NeedRepo fails unless the project is a git repository.
func (p Project) NeedRepo() error {
	if p.Repo == nil {
		return fmt.Errorf("repo not found: %s is not a git repository", p.Root)
	}
	return nil
}

func (p Project) fold() bool { return p.Repo != nil && p.Repo.IgnoreCase() }

// Tree describes the project for comparing scopes. It lists each folder that it
// is asked about once, and is not safe for concurrent use.
func (p Project) Tree() plancore.Tree {
	f := folders{root: p.Root, fold: p.fold(), listed: map[string]map[string]string{}}
	return plancore.Tree{Fold: f.fold, IsDir: func(name string) bool { return f.find(pattern.Key(name, f.fold)) != "" }}
}

type folders struct {
	root   string
	fold   bool
	listed map[string]map[string]string // from a folder's key to its subfolders' keys and places
}

// find returns the place on disk of the folder with that key, or "".
func (f folders) find(key string) string {
	if key == "." || key == "/" {
		return f.root
	}
	parent := path.Dir(key)
	children, known := f.listed[parent]
	if !known {
		if dir := f.find(parent); dir != "" {
			children = map[string]string{}
			entries, _ := os.ReadDir(dir) // What cannot be listed has no known folders.
			for _, entry := range entries {
				if entry.IsDir() {
					children[pattern.Key(entry.Name(), f.fold)] = filepath.Join(dir, entry.Name())
				}
			}
		}
		f.listed[parent] = children
	}
	return children[path.Base(key)]
}

// Tickets returns the tickets of the project's store, or none if it has none.
func (p Project) Tickets() ([]ticket.Ticket, error) {
	store, err := ticket.Open(p.Root)
	if errors.Is(err, ticket.ErrNoStore) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return store.Tickets, nil
}

// FrozenScopes returns the plan's scopes that its own rails, those of the other
// stored tickets or the trust root freeze.
func (p Project) FrozenScopes(plan *plancore.Plan, stored []ticket.Ticket) []plancore.FrozenScope {
	index := plan.Graph().Index
	others := slices.Clone(stored)
	for i, t := range others {
		if at, ok := index[t.ID]; ok && plan.Tickets[at].Projected(t) {
			others[i].Rails = nil // The plan's own edges say when these apply.
		}
	}
	tree := p.Tree()
	frozenBy := p.FrozenBy(others)
	return plan.FrozenScopes(tree, func(path string) string {
		if kind := decide.PartOf(path, tree.Fold); kind != decide.None {
			return "the trust root, as " + string(kind)
		}
		return frozenBy(path)
	})
}

// FrozenBy returns a function that names the rail or standing rule that keeps a builder
// from writing a path, or gives "". Tests may grow, so a rule for tests never does.
func (p Project) FrozenBy(stored []ticket.Ticket) func(path string) string {
	inForce := decide.NewRules(stored, decide.Standing(p.Settings.Standing), p.fold())
	return func(path string) string {
		for _, rule := range inForce.On(path) {
			mayBeAdded := rule.Kind == decide.AddOnly && !stamp.Exists(filepath.Join(p.Root, path))
			if rule.Kind != decide.Tests && !mayBeAdded {
				return rule.String()
			}
		}
		return ""
	}
}

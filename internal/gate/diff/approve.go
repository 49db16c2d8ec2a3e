package diff

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// Approve records the present content of the files that a commit, a push or CI
// would refuse, and of those that the check after a tool call holds. With
// names, which are files, folders or patterns as typed in the current folder,
// it approves only those. It returns the paths that it recorded.
func Approve(repo *git.Repo, reason string, names []string, held []override.Content) ([]string, error) {
	g := newGate(repo)
	defer g.Close()
	chosen, err := g.choose(names)
	if err != nil {
		return nil, err
	}
	_, _ = override.Open(repo.Root).PutBack() // What cannot be put back now stays pending.
	report, err := g.awaitingApproval()
	if err != nil {
		return nil, err
	}
	var paths []string
	recorded := map[string]bool{}
	take := func(path string) bool {
		if recorded[path] || !chosen.covers(path) {
			return false
		}
		paths, recorded[path] = append(paths, path), true
		return true
	}
	violations := slices.DeleteFunc(report.Violations, func(v Violation) bool { return !v.approvable || !take(v.File) })
	var others []override.Content
	for _, content := range held {
		if take(content.Path) {
			others = append(others, content)
		}
	}
	for _, name := range chosen.unmatched(append(paths, report.Approved...)) {
		if !isTrustRoot(name, g.fold) || !slices.Contains(report.Changed, name) {
			return nil, cmp.Or(g.Err, fmt.Errorf("%s is not a frozen file that has changed; nothing is recorded", name))
		}
		paths, others = append(paths, name), append(others, g.workContent(name))
	}
	return paths, g.record(violations, reason, others...)
}

func isTrustRoot(path string, fold bool) bool {
	kind := decide.PartOf(path, fold)
	return kind != decide.None && kind != decide.Ledger || hookfiles.MayHoldHooks(path)
}

// awaitingApproval judges as CI will, and as a first push would.
func (g *gate) awaitingApproval() (*Report, error) {
	l, err := g.openLocal()
	if err != nil {
		return nil, errors.New(untrusted(err))
	}
	head, trunk := g.head(), g.trunk()
	base, tip := g.mergeBase(trunk.ID, append(g.repo.MergeHeads(), head)...), trunk.ID
	if base == "" {
		base, tip = head, head
	}
	// With a key, an override that is not signed is made again.
	accepted := anyOverride
	if os.Getenv(override.EnvKey) != "" {
		accepted = signedOverrides
	}
	drafts, inPullRequest := g.uncommitted(), inCI(onceMerged, accepted)
	inPullRequest.given = g.committedElsewhere(l, head)
	report := g.judgeDrafts(base, tip, drafts, inPullRequest, l)
	if !isPublished(trunk) && g.resolve(head) != "" {
		base = g.unpublishedBase(head, "")
		report.add(g.judgeDrafts(base, base, drafts, inCI(fromNextCommit, accepted), l))
	}
	if !report.Guarded {
		g.Fail(fmt.Errorf("%w, so nothing is frozen; `agb bootstrap` creates one", ticket.ErrNoStore))
	}
	return report, g.Err
}

// A choice is the files that a person named. Without names it is all files.
type choice struct {
	names []string // relative to the root, or absolute if they are outside it
	fold  bool
}

func (g *gate) choose(names []string) (choice, error) {
	c := choice{fold: g.fold}
	for _, name := range names {
		abs, err := filepath.Abs(name)
		if err != nil {
			return c, err
		}
		// A frozen link is itself the file, so only its folder is resolved.
		rel, inside := g.repo.Rel(git.RealEntry(abs))
		if !inside {
			rel = abs
		} else if rel == "" {
			return choice{}, nil
		}
		c.names = append(c.names, rel)
	}
	return c, nil
}

func (c choice) matches(name, path string) bool {
	typed, err := pattern.Parse(name)
	return name == path || pattern.Pattern(pattern.Escape(name)).Match(path, c.fold) ||
		err == nil && typed.Match(path, c.fold)
}

func (c choice) covers(path string) bool {
	return c.names == nil || slices.ContainsFunc(c.names, func(name string) bool { return c.matches(name, path) })
}

func (c choice) unmatched(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(c.names), func(name string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return c.matches(name, path) })
	})
}

// workContent names a file by its bytes on disk.
func (g *gate) workContent(path string) override.Content {
	place := path
	if !filepath.IsAbs(path) {
		place = g.repo.Abs(path)
	}
	data, err := rules.ReadWorkFile(place)
	if err != nil {
		return override.Content{Path: path, Missing: true}
	}
	return override.Content{Path: path, SHA256: override.Hash(data)}
}

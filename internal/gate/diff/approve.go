package diff

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/ledger/sshkey"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// Awaiting is what a person could approve now.
type Awaiting struct {
	Changes []Unapproved
	// Caught names the files that an agent was caught changing, and that the person did not name.
	Caught []string
	// Unlisted says that trunk lists signers, and the person has no key that is among them.
	Unlisted bool
}

// An Unapproved is a change to one file, from the commit at which the branch left trunk.
type Unapproved struct {
	approval.Change
	Diff string
}

// A Request says what Await looks for.
type Request struct {
	// Names are files, folders or patterns as typed in the current folder. None stands for all files.
	Names []string
	// Held is what the check after a tool call holds. Such a file is taken only if it is named itself.
	Held []override.Content
	Key  sshkey.Key
	// WithDiffs fills in each change's Diff.
	WithDiffs bool
}

// Await finds the present content of the files that a commit, a push or CI would refuse.
func Await(repo *git.Repo, r Request) (*Awaiting, error) {
	g := newGate(repo)
	defer g.Close()
	chosen, err := rules.Choose(repo, r.Names)
	if err != nil {
		return nil, err
	}
	_, _ = override.Open(repo.Root).PutBack() // What cannot be put back now stays pending.
	report, unlisted, err := g.awaitingApproval(r.Key, len(r.Names) > 0)
	if err != nil {
		return nil, err
	}
	a := &Awaiting{Unlisted: unlisted}
	seen, entries := map[string]bool{}, map[string]git.Entry{}
	for _, content := range r.Held {
		if chosen.Covers(content.Path) && !chosen.Spells(content.Path) {
			a.Caught, seen[content.Path] = append(a.Caught, content.Path), true
		}
	}
	take := func(change approval.Change) {
		a.Changes, seen[change.Path] = append(a.Changes, Unapproved{Change: change}), true
	}
	for _, v := range report.Violations {
		if v.approvable && !seen[v.File] && chosen.Covers(v.File) {
			take(g.changeOf(v))
			entries[v.File] = v.content
		}
	}
	for _, content := range r.Held {
		if !seen[content.Path] && chosen.Covers(content.Path) {
			take(approval.Change{Content: content})
		}
	}
	for _, name := range chosen.Unmatched(slices.AppendSeq(report.Approved, maps.Keys(seen))) {
		mayApprove := slices.Contains(report.Changed, name) && (isTrustRoot(name, g.fold) || g.mayDecideTests(name))
		if !mayApprove {
			return nil, cmp.Or(g.Err, fmt.Errorf("%s is not a frozen file that has changed; nothing is recorded", name))
		}
		take(approval.Change{Content: g.workContent(name)})
	}
	if r.WithDiffs {
		g.addDiffs(a, entries)
	}
	return a, g.Err
}

// addDiffs compares each change with the fork. One that has no entry is the file on disk.
func (g *gate) addDiffs(a *Awaiting, entries map[string]git.Entry) {
	_, before, err := approval.AtFork(g.repo, a.changes())
	g.Fail(err)
	for i, c := range a.Changes {
		after, _ := rules.ReadWorkFile(g.repo.Abs(c.Path)) // A file that is gone shows as removed.
		if entry, known := entries[c.Path]; known {
			after = g.Content(entry)
		}
		a.Changes[i].Diff = hunks(g.Content(before[c.Path]), after)
		if was := before[c.Path]; was.Exists() && c.Mode != "" && was.Mode != c.Mode {
			a.Changes[i].Diff = fmt.Sprintf("Its mode changes from %s to %s.\n%s", was.Mode, c.Mode, a.Changes[i].Diff)
		}
	}
}

func (a *Awaiting) changes() []approval.Change {
	changes := make([]approval.Change, len(a.Changes))
	for i, c := range a.Changes {
		changes[i] = c.Change
	}
	return changes
}

// Approve records the changes as they were found, whatever has happened to the files since.
func (a *Awaiting) Approve(repo *git.Repo, reason string, key sshkey.Key) error {
	return approval.Record(repo, a.changes(), reason, key)
}

func isTrustRoot(path string, fold bool) bool {
	kind := decide.PartOf(path, fold)
	return kind != decide.None && kind != decide.Ledger || hookfiles.MayHoldHooks(path)
}

// awaitingApproval judges as CI will, and as a first push would.
func (g *gate) awaitingApproval(key sshkey.Key, hasNames bool) (report *Report, unlisted bool, err error) {
	l, err := g.openLocal()
	if err != nil {
		return nil, false, errors.New(untrusted(err))
	}
	trunk, fork, err := g.repo.TrunkFork()
	g.Fail(err)
	head := g.head()
	base, tip := cmp.Or(fork, head), trunk.ID
	if g.mergeBase(tip, base) == "" {
		tip = head
	}
	// With a key, an override that is not signed is made again.
	accepted := currentOverrides
	signatures := approval.SignaturesAt(g.repo, g.Commits, tip)
	if public, _, err := key.Public(); key.IsSet() && err == nil {
		unlisted = signatures.HasSigners() && !signatures.Lists(public)
	} else if !key.IsSet() {
		unlisted = signatures.HasSigners() && os.Getenv(override.EnvKey) == ""
	}
	isListedSigner := key.IsSet() && signatures.HasSigners() && !unlisted
	if os.Getenv(override.EnvKey) != "" || isListedSigner {
		accepted = signedOverrides
	}
	drafts, inPullRequest := g.uncommitted(), inCI(onceMerged, accepted)
	if hasNames { // A person's changed tests need an approval only where CI runs with --strict-tests.
		inPullRequest.tests = testsRefused
	}
	inPullRequest.given = g.committedElsewhere(l, head)
	report = g.judgeDrafts(base, tip, drafts, inPullRequest, l)
	if !isPublished(trunk) && g.resolve(head) != "" {
		base = g.unpublishedBase(head, "")
		report.add(g.judgeDrafts(base, base, drafts, inCI(fromNextCommit, accepted), l))
	}
	if !report.Guarded {
		g.Fail(fmt.Errorf("%w, so nothing is frozen; `agb bootstrap` creates one", ticket.ErrNoStore))
	}
	return report, unlisted, g.Err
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

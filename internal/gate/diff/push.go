package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// Push judges what each ref would bring to a remote, as the commit gate would
// have. Commits that the remote already has are not held against a branch.
func Push(repo *git.Repo, remote string, refs []hooks.PushedRef) (*Report, error) {
	g := newGate(repo)
	defer g.Close()
	l, _ := g.openLocal() // What is pushed has tickets of its own.
	_, _ = override.Open(repo.Root).PutBack()
	trunk := g.trunk()
	trunkName := g.nameOnRemote(trunk)
	report := &Report{}
	for _, ref := range refs {
		head, there := g.resolve(ref.Local), g.resolve(ref.Remote)
		switch {
		case head == "": // A deletion, or a tag on something that is no commit.
		case ref.RemoteRef == trunkName:
			p, base := atCommitOrPush(), g.trunkPushBase(head, there, trunk)
			if base == "" {
				base, p.onTrunk = g.unpublishedBase(head, there), true
			}
			report.add(g.judge(g.span(base, base, head), p, l))
		default:
			report.add(g.judgeBranch(head, there, remote, trunk, l))
		}
	}
	g.bypass(report, "push")
	if report.Passed() && report.uncommittedRecords && !repo.Ignored(override.RootFile, false) {
		report.notice("the ledger entries that allow this are not in it; " +
			"commit " + adlc.Dir + " and push again, or CI will refuse")
	}
	return report, g.Err
}

// isPublished reports whether trunk is a remote's. A local one may be just what
// is being pushed, and so vouches for nothing.
func isPublished(trunk git.Ref) bool { return strings.HasPrefix(trunk.Name, "refs/remotes/") }

// nameOnRemote returns trunk's full name as a branch.
func (g *gate) nameOnRemote(trunk git.Ref) string {
	if !isPublished(trunk) {
		return trunk.Name
	}
	name, err := g.repo.Output("rev-parse", "--symbolic-full-name", trunk.Name)
	g.Fail(err)
	_, branch, _ := strings.Cut(strings.TrimPrefix(name, "refs/remotes/"), "/")
	return "refs/heads/" + branch
}

// trunkPushBase returns trunk as it stood before the push, or "" if no remote has it. A forced
// push is compared with what it replaces.
func (g *gate) trunkPushBase(head, there string, trunk git.Ref) string {
	if there != "" && g.mergeBase(there, head) != there {
		return there
	}
	known := []string{there}
	if isPublished(trunk) {
		known = append(known, trunk.ID)
	}
	return g.mergeBase(head, known...)
}

func (g *gate) judgeBranch(head, there, remote string, trunk git.Ref, l *local) *Report {
	fresh := g.unknownTo(head, there, "--remotes="+cmp.Or(remote, "*"))
	if len(fresh) == 0 {
		return &Report{}
	}
	p, base, tip := atCommitOrPush(), "", trunk.ID
	if isPublished(trunk) {
		base = g.mergeBase(tip, head)
	}
	if base == "" {
		base = g.unpublishedBase(head, there)
		tip, p.onTrunk = base, true
	}
	s := g.span(base, tip, head)
	report := g.judge(s, p, l)
	if report.Passed() && report.Approved == nil {
		return report
	}
	var touched []string
	for _, c := range s.commits {
		if _, isFresh := fresh[c.ID]; isFresh {
			touched = append(append(touched, pathsOf(c.Changes)...), g.broughtByMerge(c.Parents)...)
		}
	}
	report.keepOnly(touched)
	return report
}

// unknownTo returns the parents of each commit of head that neither the commit
// there, if any, nor the other revisions have.
func (g *gate) unknownTo(head, there string, others ...string) map[string][]string {
	selection := append([]string{"--ignore-missing", head, "--not"}, others...)
	if there != "" {
		selection = append(selection, there)
	}
	commits, err := g.repo.Commits(selection...)
	g.Fail(err)
	parents := map[string][]string{}
	for _, c := range commits {
		parents[c.ID] = c.Parents
	}
	return parents
}

// unpublishedBase returns where to start without a trunk to go by: at the newest commit that
// some remote has or that was made before this clone was guarded, else where the store begins.
func (g *gate) unpublishedBase(head, there string) string {
	fresh := g.unknownTo(head, there, append(rules.ExistingHistory(g.repo), "--remotes")...)
	edges := g.repo.ShallowEdges()
	for at := head; ; at = fresh[at][0] {
		if _, isFresh := fresh[at]; !isFresh || slices.Contains(edges, at) {
			return at
		}
		if len(fresh[at]) == 0 {
			return g.beforeStore(head)
		}
	}
}

// beforeStore returns the last commit before .adlc first appears, or the empty tree.
func (g *gate) beforeStore(head string) string {
	out, err := g.repo.Output("rev-list", "--first-parent", "--reverse", head, "--", adlc.Dir)
	g.Fail(err)
	if first, _, _ := strings.Cut(out, "\n"); first != "" {
		if parent := g.resolve(first + "^"); parent != "" {
			return parent
		}
	}
	return g.emptyTree()
}

package watch

import (
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/receipt"
	"github.com/gatehouse/gatehouse/internal/stamp"
	"github.com/gatehouse/gatehouse/override"
)

// A comparison decides which differences between two snapshots are honest. It
// gathers each fact only if a difference needs it.
type comparison struct {
	repo          *git.Repo
	before, after *snapshot
	period        period
	reader        *git.Reader
	changes       []Change
	configs       []string

	rails    func() *frozen.Set
	receipts func() receipt.Book
	arrivals func() []string
	ledger   func() override.History
	blobs    func() map[string]string
	trees    map[string]map[string]git.Entry

	ledgerIsHonest, storeIsMerged, storeIsNoLooser func() bool
}

func newComparison(repo *git.Repo, before, after *snapshot, p period) *comparison {
	c := &comparison{repo: repo, before: before, after: after, period: p, reader: repo.NewReader(), trees: map[string]map[string]git.Entry{}}
	c.rails = sync.OnceValue(c.railsBefore)
	c.receipts = sync.OnceValue(func() receipt.Book { return receipt.Since(repo, before.taken) })
	c.arrivals = sync.OnceValue(func() []string { return arrivals(repo, before, after) })
	c.blobs = sync.OnceValue(func() map[string]string { return blobIDs(repo, c.changes, len(after.history.head)) })
	c.ledger = sync.OnceValue(func() override.History {
		history, _ := override.Open(repo.Root).Read() // A ledger that cannot be read approves nothing.
		return history
	})
	c.ledgerIsHonest, c.storeIsMerged, c.storeIsNoLooser = sync.OnceValue(c.judgeLedger), sync.OnceValue(c.judgeMerge), sync.OnceValue(c.judgeStore)
	return c
}

// unexcused returns the changes that nothing excuses, each with what protects it.
func (c *comparison) unexcused(changes []Change) []Change {
	if len(changes) == 0 {
		return nil
	}
	c.changes, c.configs = changes, configFiles(c.repo)
	var left []Change
	for _, change := range changes {
		if c.protect(&change) && !c.cameWithCommit(change) && !c.isApproved(change) {
			left = append(left, change)
		}
	}
	return left
}

// protect reports whether the change breaks the rule of its kind of file, and says which.
func (c *comparison) protect(change *Change) bool {
	kind := frozen.TrustRoot(change.Path, c.repo.IgnoreCase())
	change.Why = string(kind)
	switch kind {
	case frozen.None:
	case frozen.Ledger:
		return !c.ledgerIsHonest() && !c.isOurs(*change)
	case frozen.Store:
		return !c.isOurs(*change) && !c.storeIsMerged() && (!c.equals(c.before.history.trunk, *change) || !c.storeIsNoLooser())
	default:
		return !c.isOurs(*change)
	}
	if change.Why = c.weakensHooks(*change); change.Why != "" {
		return true
	}
	rails := c.rails()
	if rails == nil { // The store was broken, so go by what was being watched.
		change.Why = "it was frozen"
		return change.was.exists() && !c.isConfig(change.Path)
	}
	found := rails.Rails(change.Path)
	if len(found) == 0 || c.isConfig(change.Path) && c.repo.Ignored(change.Path, false) {
		return false
	}
	change.Why, change.Ticket = found[0].String(), found[0].Ticket
	return !c.equals(c.before.history.trunk, *change)
}

func (c *comparison) isConfig(path string) bool {
	return slices.Contains(c.configs, path)
}

// weakensHooks says how a change to a config file switches hooks of ours off, or returns "".
func (c *comparison) weakensHooks(change Change) string {
	if !c.isConfig(change.Path) {
		return ""
	}
	gitFiles := relative(c.repo, slices.Concat(c.repo.ConfigFiles(), c.repo.HookFiles())...)
	if c.before.gitHooksLive && !c.after.gitHooksLive && slices.Contains(gitFiles, change.Path) {
		return "git no longer runs our hooks"
	}
	was, _ := contents(c.repo, change.was) // Without a copy, only what is new shows.
	now, _ := contents(c.repo, change.now)
	return hooks.Weakened(change.Path, was[change.Path], now[change.Path])
}

// isOurs reports whether our own commands made the change, in a way that anyone may.
func (c *comparison) isOurs(change Change) bool {
	act, explained := c.receipts().Explains(change.Path, change.was.sha256, change.now.sha256)
	return explained && (act == receipt.Ordinary || c.period == betweenCalls)
}

// cameWithCommit reports whether the file is as in an existing commit that HEAD moved to.
func (c *comparison) cameWithCommit(change Change) bool {
	return slices.ContainsFunc(c.arrivals(), func(commit string) bool {
		if change.now.exists() {
			return c.equals(commit, change)
		}
		return c.tree(c.before.history.head)[change.Path].Exists() && !c.tree(commit)[change.Path].Exists()
	})
}

// equals reports whether a commit has the file exactly as it is now.
func (c *comparison) equals(commit string, change Change) bool {
	entry := c.tree(commit)[change.Path]
	return entry.Exists() && entry.ID == c.blobs()[change.Path] && (entry.Mode == change.now.gitMode() || !c.repo.TrustsFileMode())
}

func (c *comparison) tree(commit string) map[string]git.Entry {
	if _, read := c.trees[commit]; !read {
		c.trees[commit] = entriesAt(c.reader, commit, c.changes)
	}
	return c.trees[commit]
}

// isApproved reports whether an override names the new content. One that the call
// itself recorded does not count, unless the person started the client with a bypass.
func (c *comparison) isApproved(change Change) bool {
	if !c.ledger().Approves(c.content(change)) && (c.period != sinceHold || !override.IsFile(change.Path)) { // An entry cannot name its own file's content.
		return false
	}
	if bypass, _ := override.RailsBypass(); c.period == betweenCalls || bypass.Covers(change.Path, c.repo.IgnoreCase()) {
		return true
	}
	var last override.Entry
	for _, e := range c.ledger().Entries() {
		_, names := e.Files[change.Path]
		if names && (e.Gate == override.GateRailsBypass || e.Gate == override.GateRailsTamper) && !e.Time.Before(last.Time) {
			last = e
		}
	}
	if c.period == sinceHold {
		return last.Gate == override.GateRailsBypass && c.receipts().HasLine(last.Line)
	}
	return last.Gate == override.GateRailsTamper || !c.receipts().HasLine(last.Line)
}

func (c *comparison) content(change Change) override.Content {
	content := change.content(c.repo)
	content.Blob = c.blobs()[change.Path]
	return content
}

func (c *comparison) olderThanBefore(path string) bool {
	return stamp.Of(c.repo.Abs(path)).SettledBy(c.before.taken)
}

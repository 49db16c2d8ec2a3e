package watch

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/ticketcache"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// A comparison decides which differences between two snapshots are honest. It
// gathers each fact only if a difference needs it.
type comparison struct {
	repo          *git.Repo
	before, after *snapshot
	period        period
	reader        *git.Reader
	changes       []Change
	trees         map[string]map[string]git.Entry

	railsBefore, railsAfter func() *rules.Set // nil if the store is broken
	receipts                func() receipt.Book
	configs, arrivals       func() []string
	ledger                  func() override.History
	lastWords               func() map[string]lastWord
	blobs                   func() map[string]string
	wasIgnored              func() map[string]bool

	ledgerIsHonest, storeIsMerged, storeIsNoLooser, storeIsOurs func() bool
}

func newComparison(repo *git.Repo, before, after *snapshot, p period) *comparison {
	c := &comparison{repo: repo, before: before, after: after, period: p, reader: repo.NewReader(), trees: map[string]map[string]git.Entry{}}
	rails := func(store *ticket.Store, err error) *rules.Set {
		if err != nil {
			return nil
		}
		return rules.New(store.Tickets, repo.IgnoreCase())
	}
	c.railsBefore = sync.OnceValue(func() *rules.Set { return rails(c.storeAt(before)) })
	c.railsAfter = sync.OnceValue(func() *rules.Set { return rails(ticketcache.Open(repo.Root, repo.StateDir())) })
	c.receipts = sync.OnceValue(func() receipt.Book { return receipt.Since(repo, before.taken) })
	c.configs = sync.OnceValue(func() []string { return configFiles(repo) })
	c.arrivals = sync.OnceValue(func() []string { return arrivals(repo, before, after) })
	c.ledger = sync.OnceValue(func() override.History {
		history, _ := override.Open(repo.Root).Read() // A ledger that cannot be read approves nothing.
		return history
	})
	c.lastWords = sync.OnceValue(func() map[string]lastWord { return lastWords(c.ledger()) })
	c.blobs = sync.OnceValue(func() map[string]string { return blobIDs(repo, c.changes, len(after.history.head)) })
	c.wasIgnored = sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, path := range before.ignored() {
			set[path] = true
		}
		return set
	})
	c.ledgerIsHonest, c.storeIsMerged = sync.OnceValue(c.judgeLedger), sync.OnceValue(c.judgeMerge)
	c.storeIsNoLooser, c.storeIsOurs = sync.OnceValue(c.judgeStore), sync.OnceValue(c.judgeStoreWrites)
	return c
}

// unexcused returns the changes that nothing excuses, each with what protects it.
func (c *comparison) unexcused(changes []Change) []Change {
	c.changes = changes
	var left []Change
	for _, change := range changes {
		if c.protect(&change) && !c.isGitsWork(change) && !c.isApproved(change) {
			left = append(left, change)
		}
	}
	return left
}

// protect reports whether the change breaks the rule of its kind of file, and says which.
func (c *comparison) protect(change *Change) bool {
	kind := c.before.kind(change.Path)
	change.Why = string(kind)
	switch kind {
	case rules.None:
	case rules.Ledger:
		return !c.ledgerIsHonest() && !c.isOurs(*change)
	case rules.Store:
		return !c.isOurs(*change) && !c.excusesStore(*change)
	default:
		return !c.isOurs(*change) && !c.repairsSettings(*change)
	}
	isConfig := change.was.follow || change.now.follow
	if isConfig {
		change.Why = c.weakensHooks(*change)
		if change.Why != "" || !inWorktree(change.Path) || c.repo.Ignored(change.Path, false) {
			return change.Why != ""
		}
	}
	if c.railsBefore() == nil { // Go by what was being watched.
		change.Why = "it was frozen"
		return change.was.exists() && !isConfig
	}
	found := c.railsBefore().Rails(change.Path)
	if len(found) == 0 || c.storeIsOurs() && len(c.railsAfter().Rails(change.Path)) == 0 { // A run has completed the ticket.
		return false
	}
	change.Why, change.Ticket = found[0].String(), found[0].Ticket
	// A hold outlasts `git checkout`, if it keeps a person's edit that git does not have.
	return !c.equals(c.before.history.trunk, *change) || c.period == sinceHold && !c.wasCommitted(*change)
}

func inWorktree(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return first != ".." && first != ".git"
}

// weakensHooks says how a change to a config file switches hooks of ours off, or returns "".
func (c *comparison) weakensHooks(change Change) string {
	gitFiles := relative(c.repo, slices.Concat(c.repo.ConfigFiles(), c.repo.HookFiles())...)
	switch {
	case c.before.gitHooksLive && !c.after.gitHooksLive && slices.Contains(gitFiles, change.Path):
		return "git no longer runs our hooks"
	case !slices.Contains(c.configs(), change.Path): // Git has stopped running it.
		return ""
	}
	was, _ := contents(c.repo, change.was) // Without a copy, only what is new shows.
	now, _ := change.now.read(c.repo)
	return hookfiles.SwitchesOff(change.Path, hookfiles.Content{Data: was[change.Path]}, hookfiles.Content{Data: now})
}

// isOurs reports whether our own commands made the change, in a way that anyone may.
func (c *comparison) isOurs(change Change) bool {
	return c.receipts().Explains(change.Path, change.was.sha256, change.now.sha256, c.period == betweenCalls)
}

// A lastWord is the latest entry that approved or reported a change to a path.
type lastWord struct {
	override.Entry
	answers bool // it approves the very content that the entry before it reported
}

func lastWords(ledger override.History) map[string]lastWord {
	words := map[string]lastWord{}
	for _, e := range ledger.Entries() {
		if e.Gate != override.GateRailsBypass && e.Gate != override.GateRailsTamper {
			continue
		}
		for path, sum := range e.Files {
			if last := words[path]; !e.Time.Before(last.Time) {
				words[path] = lastWord{e, last.Gate == override.GateRailsTamper && last.Files[path] == sum}
			}
		}
	}
	return words
}

// isApproved reports whether an override names the new content. One that the call
// may have recorded for a change of its own does not count, unless the person
// started the client with a bypass.
func (c *comparison) isApproved(change Change) bool {
	last := c.lastWords()[change.Path]
	isNew := last.Gate == override.GateRailsBypass && !last.Time.Before(c.before.taken.Truncate(time.Millisecond)) && c.receipts().HasLine(last.Line)
	bypass, _ := override.RailsBypass()
	switch {
	case c.period == sinceHold && override.IsFile(change.Path): // An entry cannot name its own file's content.
		return isNew
	case c.period == betweenCalls, bypass.Covers(change.Path, c.repo.IgnoreCase()):
	case c.period == sinceHold && !isNew, c.period == duringCall && isNew && !last.answers:
		return false
	}
	return c.ledger().Approves(c.content(change))
}

func (c *comparison) content(change Change) override.Content {
	content := change.content(c.repo)
	content.Blob = c.blobs()[change.Path]
	return content
}

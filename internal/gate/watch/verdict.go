package watch

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/sets"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// A comparison has the differences between two snapshots judged. It gathers each
// fact only if a verdict needs it.
type comparison struct {
	repo           *git.Repo
	before, after  *snapshot
	period         period
	session        string // the id of the session to blame; empty for a hold that does not say
	client         string
	began          int64           // when the call to blame began, in nanoseconds; its first snapshot may be far older
	ownWork, moved []decide.Change // see tellSession
	toReview       []decide.Change // own work that the end of the turn must look at
	commits        *rules.Commits
	changes        []Change
	brought        notes // the versions that are git's work; see notePicked
	forks          map[[2]string]string
	trees          map[string]map[string]git.Entry

	oldContent, copiedContent map[string][]byte // see fetch
	selfApproved              []override.Entry

	rulesBefore, rulesAfter              func() *rules.InForce // nil if they cannot be read
	receipts                             func() receipt.Book
	configs, arrivals                    func() []string
	ledger                               func() override.History
	newEntries                           func() []override.Entry
	convertedIDs                         func() map[string]string
	wasIgnored, converted, notCheckedOut func() map[string]bool
	holds                                func() holds
	reported, settled, stashed, picked   func() notes
	picks                                func() [][]step
	autoMerge                            func() string
	state                                func() *session.Session
	sessionsChanges                      func() []decide.Change
	loosenings                           func() []decide.Loosening

	ledgerIsHonest, storeIsMerged, storeIsOurs func() bool
}

func newComparison(repo *git.Repo, before, after *snapshot, p period, sessionID string) *comparison {
	c := &comparison{repo: repo, before: before, after: after, period: p, session: sessionID}
	c.commits, c.trees = rules.NewCommits(repo), map[string]map[string]git.Entry{}
	c.rulesBefore = sync.OnceValue(func() *rules.InForce { return c.rulesAt(before) })
	c.rulesAfter = sync.OnceValue(func() *rules.InForce { return ifReadable(rules.InWorktree(repo)) })
	c.receipts = sync.OnceValue(func() receipt.Book { return receipt.Since(repo, before.receipts) })
	c.configs = sync.OnceValue(func() []string { return configFiles(repo) })
	c.arrivals = sync.OnceValue(func() []string { return arrivals(repo, before, after) })
	c.ledger = sync.OnceValue(func() override.History {
		history, _ := override.Open(repo.Root).Read() // A ledger that cannot be read approves nothing.
		return history
	})
	c.newEntries = sync.OnceValue(func() []override.Entry {
		files, _ := c.copies(c.before, decide.Ledger) // Without them, every entry is new.
		return c.ledger().Without(override.FromFiles(files)).Entries()
	})
	c.converted = sync.OnceValue(func() map[string]bool { return converted(repo, c.changedPaths()) })
	c.convertedIDs = sync.OnceValue(c.findConvertedIDs)
	c.notCheckedOut = sync.OnceValue(func() map[string]bool { return notCheckedOut(repo) })
	c.holds = sync.OnceValue(func() holds { return loadHolds(repo) })
	notesOf := func(kind string) func() notes { return sync.OnceValue(func() notes { return loadNotes(repo, kind) }) }
	c.reported, c.settled, c.stashed = notesOf(reportedNotes), notesOf(settledNotes), notesOf(stashedNotes)
	c.picked, c.picks, c.forks = notesOf(pickedNotes), sync.OnceValue(c.findPicks), map[[2]string]string{}
	c.autoMerge = sync.OnceValue(func() string {
		tree, _ := repo.Output("rev-parse", "--quiet", "--verify", "AUTO_MERGE") // Mostly there is none.
		return tree
	})
	c.wasIgnored = sync.OnceValue(func() map[string]bool { return sets.Of(before.ignored()) })
	c.state = sync.OnceValue(func() *session.Session { return session.Open(repo, sessionID) })
	c.sessionsChanges = sync.OnceValue(c.findSessionsChanges)
	c.loosenings = sync.OnceValue(c.findLoosenings)
	c.ledgerIsHonest, c.storeIsMerged = sync.OnceValue(c.judgeLedger), sync.OnceValue(c.judgeMerge)
	c.storeIsOurs = sync.OnceValue(c.judgeStoreWrites)
	return c
}

func ifReadable(inForce *rules.InForce) *rules.InForce {
	if !inForce.HasStore || inForce.StoreErr != nil {
		return nil
	}
	return inForce
}

// unexcused returns the changes that do not pass, or pass only by a bypass that is yet to be recorded.
func (c *comparison) unexcused(changes []Change) []Change {
	c.changes, c.brought = changes, notes{}
	var left []Change
	for _, change := range changes {
		v := c.verdict(change)
		if v.Excuse == decide.ByGit && change.now.exists() {
			c.brought[change.Path+"\x00"+change.now.id] = note{}
		}
		passes := v.Outcome == decide.Pass && v.Excuse != decide.Bypassed
		if passes || isUnfinishedTest(v) {
			continue
		}
		change.Why, change.bypassed = cmp.Or(string(v.Part), v.Reason), v.Excuse == decide.Bypassed
		change.Tests, change.Session = v.Tests, c.session
		if v.Outcome == decide.NeedsContent && v.Part == decide.None { // A test file is too large to read, or is none.
			change.Tests = decide.ChangedTests(c.forVerdict(change), nil)
		}
		if change.Why == "" {
			change.Why, change.Ticket = v.Rules[0].String(), v.Rules[0].Ticket
		}
		left = append(left, change)
	}
	return left
}

// isUnfinishedTest reports whether a test file does not parse. It is judged at the end of the turn.
func isUnfinishedTest(v decide.Verdict) bool {
	return v.Outcome == decide.NeedsContent && v.Part == decide.None && len(v.Rules) > 0 && v.Reason != ""
}

func (c *comparison) verdict(change Change) decide.Verdict {
	p := c.protection(change)
	author := decide.Agent
	if p.Part == decide.Store && !inWorktree(change.Path) {
		author = decide.Anyone // Other worktrees share this store, and people may work in those.
	}
	return c.judgeForSession(change, p, decide.Circumstances{
		Author:     author,
		Tree:       rules.TreeOf(c.repo),
		Loosenings: c.loosenings,
		// The walk leaves out ignored files, but settings are watched wherever they lie.
		Ignored:   func() bool { return change.isSetting() && c.repo.Ignored(change.Path, false) },
		ByCommand: func() bool { return c.isByCommand(change, p.Part) },
		Restores:  func() bool { return c.repairs(change, p.Part) },
		ByGit:     func() bool { return c.isGitsWork(change) || c.isMergedTrustRoot(change, p) },
		OnTrunk:   func() bool { return c.takesFromTrunk(change, p.Rules) },
		Approved:  func() bool { return c.isApproved(change) },
		Bypassed: func() bool {
			bypass, _ := override.RailsBypass() // Recording it reports a value that cannot be read.
			return c.period != sinceHold && bypass.Covers(change.Path, c.repo.IgnoreCase())
		},
	})
}

// protection goes by the rules of the first snapshot.
func (c *comparison) protection(change Change) decide.Protection {
	p := decide.Protection{Part: c.before.partOf(change.Path)}
	if p.Part != decide.None {
		return p
	}
	if change.isSetting() {
		p.SwitchesOff = func() string { return c.weakensHooks(change) }
	}
	wereUnreadable := func() bool { return c.rulesBefore() == nil || c.rulesBefore().SettingsErr != nil }
	switch {
	case !inWorktree(change.Path):
	case wereUnreadable() && change.was.exists() && !change.isSetting(): // Go by what was being watched.
		p.Rules = []decide.Rule{{Kind: decide.Frozen, Pattern: pattern.Escape(change.Path)}}
	case c.rulesBefore() == nil:
	case c.storeIsOurs(): // A run may have completed a ticket.
		still := c.rulesAfter().On(change.Path)
		p.Rules = slices.DeleteFunc(c.rulesBefore().On(change.Path), func(r decide.Rule) bool {
			return !slices.Contains(still, r)
		})
	default:
		p.Rules = c.rulesBefore().On(change.Path)
	}
	return p
}

// takesFromTrunk reports whether the file now has trunk's content, and that excuses the change.
func (c *comparison) takesFromTrunk(change Change, onPath []decide.Rule) bool {
	h := c.before.history
	if !c.equals(h.trunk, change) || !c.losesNoWork(change) {
		return false
	}
	if c.period != sinceHold && c.holds().on(change.Path) != nil {
		return true // The hold decides whether that is enough.
	}
	return c.commits.TrunkVouches(h.trunk, h.head, change.Path, onPath)
}

func inWorktree(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return first != ".." && first != ".git"
}

// weakensHooks says how a change to a config file switches hooks of ours off, or returns "".
func (c *comparison) weakensHooks(change Change) string {
	gitFiles := relative(c.repo, hookfiles.GitFiles(c.repo)...)
	switch {
	case c.before.gitHooksLive && !c.after.gitHooksLive && slices.Contains(gitFiles, change.Path):
		return "git no longer runs our hooks"
	case !slices.Contains(c.configs(), change.Path): // Git has stopped running it.
		return ""
	}
	sides := c.forVerdict(change)
	was, _ := sides.Before.Content() // Without a copy, only what is new shows.
	now, _ := sides.After.Content()
	before := hookfiles.Content{Data: was, Mode: sides.Before.Mode}
	return hookfiles.AgentSwitchesOff(c.repo, change.Path, before, hookfiles.Content{Data: now, Mode: sides.After.Mode})
}

// isByCommand reports whether our own commands made the change, in a way that anyone may.
func (c *comparison) isByCommand(change Change, part decide.Part) bool {
	switch {
	case part == decide.None:
		return false
	case part == decide.Ledger && c.ledgerIsHonest():
		return true
	case part == decide.Store && !inWorktree(change.Path) && os.Getenv(override.EnvWorker) != "":
		return true // The run keeps this store.
	}
	return c.hasReceipt(change)
}

func (c *comparison) hasReceipt(change Change) bool {
	return c.receipts().Explains(change.Path, change.was.sha256, change.now.sha256, c.period == betweenCalls)
}

func (c *comparison) content(change Change) override.Content {
	content := change.content(c.repo)
	content.Blob = c.storedID(change)
	return content
}

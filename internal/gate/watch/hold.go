package watch

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// hold stores the changes that are not yet held, and returns those to report:
// what restores a held file is no fault.
func (c *comparison) hold(changes []Change) ([]Change, error) {
	list, settled := loadHolds(c.repo), loadNotes(c.repo, settledNotes)
	changes = slices.DeleteFunc(changes, func(change Change) bool {
		if n := settled[change.Path]; n.serial > c.before.serial && n.version == change.now.version() {
			return true // It was put back or approved while this call ran.
		}
		h := list.on(change.Path)
		if h == nil {
			return false
		}
		good, _ := h.good.find(change.Path)
		return good.sameAs(change.now) || c.period == betweenCalls
	})
	added := &hold{place: newHoldName(c.before.serial, c.began), session: c.session, good: c.before}
	var fresh []Change
	reported := notes{}
	for _, change := range changes {
		h := list.on(change.Path)
		if h == nil {
			fresh = append(fresh, change)
		}
		if h == nil || h.good.serial > c.before.serial { // Of two states of one path, the earlier is the good one.
			added.paths = append(added.paths, change.Path)
		}
		reported[change.Path] = note{version: change.now.version()}
	}
	if len(added.paths) > 0 {
		if err := added.save(c.repo); err != nil {
			return changes, err
		}
	}
	addNotes(c.repo, reportedNotes, reported)
	record(c.repo, activity.Caught, Session{ID: c.session, Client: c.client}, fresh)
	return changes, nil
}

// record notes changes in the private log.
func record(repo *git.Repo, kind activity.Kind, by Session, changes []Change) {
	if len(changes) == 0 {
		return
	}
	event := activity.Event{Kind: kind, Client: by.Client, Session: by.ID, Ticket: changes[0].Ticket, Text: changes[0].Why}
	for _, c := range changes {
		event.Paths = append(event.Paths, c.Path)
	}
	activity.Record(repo, event)
}

// holdForLostSnapshot deals with a call whose snapshot cannot be read. Nobody can tell what
// that call changed, so it leaves a damaged hold.
func holdForLostSnapshot(p pending) (result, error) {
	if !stamp.Exists(p.path()) {
		return result{}, nil // Another hook has dealt with it.
	}
	h := &hold{}
	err := statedir.Write(p.repo, func() error {
		h.place = filepath.Join(ownFiles(p.repo, holdsName)[0], newHoldName(0, 0))
		return cachefile.ReplaceDurably(h.place, nil)
	})
	if err == nil {
		p.remove()
	}
	return result{changes: []Change{h.damage(p.repo)}}, err
}

// damage returns what stands for the files of a damaged hold. A person approves it as they would a file.
func (h *hold) damage(repo *git.Repo) Change {
	path := strings.Join(relative(repo, h.place), "")
	unknown := file{mark: mark{path: path}, sha256: textfile.Hash([]byte(h.name()))}
	return Change{Root: repo.Root, Path: path, Why: "its record is damaged", Damaged: true, now: unknown}
}

// Holds returns the changes that are still held, and releases those that have
// since been restored, approved or unfrozen.
func Holds(repo *git.Repo) []Change {
	if !AnyHeld(repo) {
		return nil
	}
	defer lockHolds(repo)()
	_, _ = override.Open(repo.Root).PutBack() // What it cannot put back shows below.
	// Holds are loaded first, so that none is compared with a snapshot from before its change.
	list := loadHolds(repo)
	now := current(repo, loadSnapshot(latestFile(repo)))
	var all []Change
	left, settled := make([][]Change, len(list)), notes{}
	for i, h := range list {
		left[i] = h.outstanding(repo, list.pathsOf(h), now, settled)
		all = append(all, left[i]...)
	}
	addNotes(repo, settledNotes, settled)
	// A later hold goes first, or it would take the place of the one that it repeats.
	for i, h := range slices.Backward(list) {
		h.shrinkTo(repo, left[i])
	}
	sort.Slice(all, func(i, j int) bool { return all[i].Path < all[j].Path })
	return all
}

// shrinkTo releases all but some changes. What cannot be released now is released next time.
func (h *hold) shrinkTo(repo *git.Repo, changes []Change) {
	switch {
	case len(changes) == 0:
		h.remove(repo)
	case len(changes) < len(h.paths):
		h.paths = nil
		for _, change := range changes {
			h.paths = append(h.paths, change.Path)
		}
		_ = h.save(repo)
	}
}

// HeldContent returns the content that a person would approve to release each of Holds.
func HeldContent(repo *git.Repo) []override.Content {
	_ = finishEnded(repo) // The hook reports it if that fails again.
	var contents []override.Content
	for _, c := range Holds(repo) {
		contents = append(contents, c.content(repo))
	}
	return contents
}

// outstanding returns the changes to paths that nothing has settled, and notes the others.
func (h *hold) outstanding(repo *git.Repo, paths []string, now *snapshot, settled notes) []Change {
	if h.good == nil {
		damage := h.damage(repo)
		ledger, _ := override.Open(repo.Root).Read() // A ledger that cannot be read approves nothing.
		if len(Approvals(repo, ledger, rules.Version{Content: damage.content(repo)}, decide.Agent)) > 0 {
			return nil
		}
		return []Change{damage}
	}
	c := newComparison(repo, h.good, now, sinceHold, h.session)
	c.began = h.began()
	defer c.commits.Close()
	if slices.ContainsFunc(paths, override.IsFile) && c.leftBranch() {
		c.before = h.good.withLedgerOf(c.commits.Listing(now.history.head))
	}
	storeIsHeld := slices.ContainsFunc(paths, func(path string) bool { return h.good.partOf(path) == decide.Store })
	rulesHoldNow := !storeIsHeld && c.rulesAfter() != nil
	var changes []Change
	for _, path := range paths {
		was, _ := c.before.find(path)
		_, watched := now.find(path)
		present := c.present(path)
		settled[path] = note{present.version(), now.serial}
		isNoLongerWatched := !watched && rulesHoldNow && !was.follow
		// A person has had git ignore the added file, or has completed the ticket.
		isFree := isNoLongerWatched && (!was.exists() || !c.rulesAfter().Cover(path))
		if !was.sameAs(present) && !isFree {
			changes = append(changes, Change{Root: repo.Root, Path: path, was: was, now: present})
		}
	}
	changes = c.unexcused(changes)
	for _, change := range changes {
		delete(settled, change.Path)
	}
	return changes
}

// leftBranch reports whether HEAD has gone to another line of history, and not just gained commits.
func (c *comparison) leftBranch() bool {
	was, now := c.before.history, c.after.history
	return now.head != was.head && (now.branch != was.branch || slices.Contains(c.arrivals(), now.head))
}

// withLedgerOf returns the snapshot with a commit's ledger in place of its own. A ledger belongs
// to one branch, so a hold on it must never bring it to another.
func (s *snapshot) withLedgerOf(committed rules.Listing) *snapshot {
	changed := *s
	changed.files = slices.DeleteFunc(slices.Clone(s.files), func(f file) bool { return override.IsFile(f.path) })
	for path, entry := range committed {
		if override.IsFile(path) {
			changed.files = append(changed.files,
				file{mark: mark{path: path, follow: true}, mode: 0o644, id: entry.ID, keptIn: inGit})
		}
	}
	sort.Slice(changed.files, func(i, j int) bool { return changed.files[i].path < changed.files[j].path })
	return &changed
}

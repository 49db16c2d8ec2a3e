package verify

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/ticket"
)

// files are versions by path. A zero entry is a file that is left out.
type files map[string]git.Entry

// with returns f with other's versions on top.
func (f files) with(other files) files {
	merged := maps.Clone(f)
	maps.Copy(merged, other)
	return merged
}

// A subject is a change, sorted into what is trusted, what is harness, and the rest.
type subject struct {
	Options
	repo *git.Repo
	work *diff.Work

	tickets      []ticket.Ticket
	rails, scope *decide.Rules   // of those tickets
	protections  []*decide.Rules // the base's and the present ones

	committed files // the whole of the base commit
	// trusted is what counts as the base's though it came later: frozen files as they were
	// frozen, and harness files that are approved.
	trusted  files
	changed  files    // all else that the change did
	restored []string // frozen files that were changed without approval

	harness  []harness.Item
	ignored  []string          // harness files and tests that git ignores, which are left out
	unseen   []string          // other ignored code among the tests
	contents map[string][]byte // by blob

	mayHoldTests map[string]bool // by path; each trial asks about every file

	baseSettings, nowSettings settings.Settings
}

func newSubject(repo *git.Repo, o Options, ignored ignoredList) (*subject, error) {
	which := diff.WorkOptions{Base: o.Base, Commit: o.Commit, AcceptOverrides: o.AcceptOverrides}
	if o.Ticket != nil {
		which.Ticket = o.Ticket.ID
	}
	work, err := diff.OpenWork(repo, which)
	if err != nil {
		if now, _ := settings.Load(repo.Root); cmp.Or(o.Command, now.Suite.Command, settings.DetectTest(repo.Root)) == "" {
			return nil, errors.Join(err, ErrNoCommand)
		}
		return nil, err
	}
	s := &subject{Options: o, repo: repo, work: work, trusted: files{}, changed: files{}, contents: map[string][]byte{}}
	s.mayHoldTests = map[string]bool{}
	s.committed, err = repo.Entries(work.Base)
	work.Fail(err)
	s.findTickets()
	s.sortChanges()
	switch hasCommand := s.chooseSettings(); {
	case !hasCommand && !work.InForce.HasStore:
		work.Fail(fmt.Errorf("%w, which is read once you have run agb bootstrap", ErrNoCommand))
	case !hasCommand:
		work.Fail(ErrNoCommand)
	}
	s.findHarness()
	if s.sortIgnored(ignored); work.Err != nil {
		work.Close()
		return nil, work.Err
	}
	return s, nil
}

func (s *subject) findTickets() {
	base := s.work.At(s.work.Base)
	if s.Ticket != nil {
		s.tickets = []ticket.Ticket{*s.Ticket}
	}
	for _, t := range s.work.InForce.Tickets {
		if was, _ := base.Find(t.ID); s.Ticket == nil && t.Completed && !was.Completed {
			s.tickets = append(s.tickets, t)
		}
	}
	var rails, scope []string
	for _, t := range s.tickets {
		rails, scope = append(rails, t.Rails...), append(scope, t.Scope...)
	}
	s.rails = decide.NewRules(nil, decide.Standing{Frozen: rails}, s.repo.IgnoreCase())
	s.scope = decide.NewRules(nil, decide.Standing{Frozen: scope}, s.repo.IgnoreCase())
	s.protections = []*decide.Rules{s.rails, base.Rules, s.work.InForce.Rules}
}

// isRailed reports whether a file is under the rails of a ticket that is being verified.
func (s *subject) isRailed(file string) bool { return file != "" && s.rails.Cover(file) }

// isProtected reports whether the tests of a file must go on passing. Where no rule
// protects tests, and for a test whose file is not known, they all must.
func (s *subject) isProtected(file string) bool {
	hasRule := len(s.baseSettings.Standing.Tests)+len(s.nowSettings.Standing.Tests) > 0
	return file == "" || !hasRule || s.isUnderRule(file)
}

func (s *subject) isUnderRule(file string) bool {
	return slices.ContainsFunc(s.protections, func(r *decide.Rules) bool { return r.Cover(file) })
}

func isFreezing(on []decide.Rule) bool {
	return slices.ContainsFunc(on, func(r decide.Rule) bool { return r.Kind == decide.Rail || r.Kind == decide.Frozen })
}

// sortChanges takes each frozen file as it was when it was frozen. Our own folder plays no part in the tests.
func (s *subject) sortChanges() {
	for _, c := range s.work.Changes {
		if strings.HasPrefix(c.Path, adlc.Dir+"/") {
			continue
		}
		stillFrozen := isFreezing(s.work.InForce.On(c.Path))
		if !stillFrozen && !s.isRailed(c.Path) {
			s.changed[c.Path] = c.New
			continue
		}
		frozen := s.asFrozen(c)
		completedSince := !stillFrozen && !isFreezing(s.work.At(s.work.Base).On(c.Path)) && s.Ticket == nil
		if frozen == c.New || completedSince || s.isApproved(c.Path, c.New) {
			frozen = c.New
		} else {
			s.restored = append(s.restored, c.Path)
		}
		if frozen != c.Old {
			s.trusted[c.Path] = frozen
		}
	}
}

// asFrozen returns a file's version in the first commit that freezes it. If none does yet, it is the present one.
func (s *subject) asFrozen(c git.Change) git.Entry {
	if isFreezing(s.work.At(s.work.Base).On(c.Path)) {
		return c.Old
	}
	touched := false // If the branch had not touched it by then, the base may have a later version.
	for _, commit := range s.work.History {
		touched = touched || slices.ContainsFunc(commit.Changes, func(own git.Change) bool { return own.Path == c.Path })
		switch {
		case !isFreezing(s.work.At(commit.ID).On(c.Path)):
		case touched:
			return s.work.Entry(commit.ID, c.Path)
		default:
			return c.Old
		}
	}
	return c.New
}

// isApproved leaves out an approval that an agent's call recorded for itself.
func (s *subject) isApproved(file string, entry git.Entry) bool {
	return s.work.IsApproved(file, entry) && !watch.IsSelfApproved(s.repo, rules.VersionOf(file, entry, s.content(entry)))
}

// paths lists the files of the base with some versions on top, in order.
func (s *subject) paths(top files) []string {
	var paths []string
	for file, entry := range s.committed.with(top) {
		if entry.Exists() {
			paths = append(paths, file)
		}
	}
	slices.Sort(paths)
	return paths
}

// before and after return a file's content on the base and with the change, or nil.
func (s *subject) before(file string) []byte { return s.read(file, s.trusted) }
func (s *subject) after(file string) []byte  { return s.read(file, s.changed, s.trusted) }

func (s *subject) read(file string, layers ...files) []byte {
	for _, layer := range layers {
		if entry, has := layer[file]; has {
			return s.content(entry)
		}
	}
	return s.content(s.committed[file])
}

func (s *subject) content(entry git.Entry) []byte {
	if !entry.Exists() {
		return nil
	}
	content, known := s.contents[entry.ID]
	if !known {
		content = append([]byte{}, s.work.Content(entry)...)
		s.contents[entry.ID] = content
	}
	return content
}

// changedPaths returns the paths that the change touches and that satisfy a condition, in order.
func (s *subject) changedPaths(keep func(file string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.changed)), func(file string) bool { return !keep(file) })
}

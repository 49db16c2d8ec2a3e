package watch

import (
	"errors"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A Session is an agent's session, whose calls are watched.
type Session struct {
	ID     string
	Client string // for the log
	// LeavesRunning says that the client never reports the end of a command that it leaves running.
	LeavesRunning bool
}

// A Call names one tool call, the same way before and after it.
type Call struct {
	Session Session
	Key     string
	// Shared says that other calls may have the same key, as where a client gives
	// no ids. They end in reverse order, so the last to end is compared with how
	// things stood before the first.
	Shared bool
}

// Findings are the changes that checks found, which are now held.
type Findings struct {
	ByCall     []Change // made during the call that has just ended
	ByEarlier  []Change // made since a call whose check did not finish
	Background []Change // made while a command that the session left running may have run
	Waited     bool     // a call or a command was still watched, so a later check may find more
	Err        error    // why they could not be stored
}

// backgroundKey stands for all the commands of a session whose end will never be reported.
const backgroundKey = "background"

// How many snapshots of one stage a session keeps.
const (
	maxChecked = 4 // of a stage that each event checks
	maxDormant = 64
)

// Begin notes how the worktrees stand before the call. It fails if that cannot be
// stored, or if content that git lacks cannot be copied.
func (c Call) Begin(worktrees ...*git.Repo) error {
	key := shortHash(c.Key)
	for _, p := range c.Session.pending(worktrees) {
		if p.key == key && p.stage == dormant && !c.Shared { // Another hook entry has seen the same call.
			p.remove()
		}
	}
	for _, repo := range worktrees {
		if err := c.Session.add(repo, key, begun); err != nil {
			return err
		}
	}
	return nil
}

// End checks the call, and all else that waits. It looks for the call in the
// repositories of the given worktrees, and finds nothing of it if Begin was not called.
func (c Call) End(worktrees ...*git.Repo) Findings {
	list, key := c.Session.pending(worktrees), shortHash(c.Key)
	var own, others []pending
	for _, p := range slices.Backward(list) {
		if p.key == key && !slices.ContainsFunc(own, func(o pending) bool { return o.worktree == p.worktree }) {
			p.moveTo(ended)
			own = append(own, p)
		} else {
			others = append(others, p)
		}
	}
	// The oldest snapshot goes first, since it has the content that a hold must keep.
	slices.Reverse(others)
	found := c.Session.finish(others, false)
	for _, p := range own {
		changes, err := c.Session.settle(p)
		found.ByCall, found.Err = append(found.ByCall, changes...), errors.Join(found.Err, err)
	}
	found.ByEarlier, found.Background = without(found.ByEarlier, found.ByCall), without(found.Background, found.ByCall)
	return found
}

// BeforeCall finishes the checks that wait. The changes of a call that may still be running
// are held, but are left for the next End or EndTurn to report.
func (s Session) BeforeCall(worktrees ...*git.Repo) Findings {
	return s.finish(s.pending(worktrees), true)
}

// EndTurn finishes the checks that wait.
func (s Session) EndTurn(worktrees ...*git.Repo) Findings {
	return s.finish(s.pending(worktrees), false)
}

// StartTurn takes a call that has not ended by the person's next prompt for one that
// never ran. What has changed since may be the person's own work.
func (s Session) StartTurn(worktrees ...*git.Repo) {
	for _, p := range s.pending(worktrees) {
		if p.stage == begun {
			p.moveTo(dormant)
		}
	}
}

// KeepWatching makes every later event check a worktree, for a session that has left a command running.
func (s Session) KeepWatching(repo *git.Repo) error {
	if slices.ContainsFunc(s.pending([]*git.Repo{repo}), isBackgroundOf(shortHash(repo.Root))) {
		return nil
	}
	return s.add(repo, backgroundKey, running)
}

func isBackgroundOf(worktree string) func(pending) bool {
	return func(p pending) bool { return p.key == backgroundKey && p.worktree == worktree }
}

func (s Session) finish(list []pending, beforeCall bool) (found Findings) {
	count := map[stage]int{}
	for _, p := range list {
		count[p.stage]++
		found.Waited = found.Waited || p.stage != dormant
	}
	for _, p := range list {
		var changes []Change
		var err error
		switch p.stage {
		case ended:
			changes, err = s.settle(p)
			found.ByEarlier = append(found.ByEarlier, without(changes, found.ByEarlier)...)
		case begun:
			changes, err = s.checkBegun(p, beforeCall && count[begun] <= maxChecked)
			found.ByEarlier = append(found.ByEarlier, without(changes, found.ByEarlier)...)
		case running:
			if count[running]--; count[running] >= maxChecked && p.key != backgroundKey {
				changes, err = s.mergeIntoBackground(p)
			} else {
				changes, err = s.checkRunning(p)
			}
			found.Background = append(found.Background, changes...)
		case dormant:
			if count[dormant]--; count[dormant] >= maxDormant {
				p.remove()
			}
		}
		found.Err = errors.Join(found.Err, err)
	}
	return found
}

// settle checks a call that has ended. Its snapshot goes only once the verdict is stored.
func (s Session) settle(p pending) ([]Change, error) {
	result, err := s.check(p, duringCall)
	if err == nil {
		p.remove()
	}
	return result.changes, err
}

// checkBegun checks a call whose end has not been reported. That report may still come.
func (s Session) checkBegun(p pending, quietly bool) ([]Change, error) {
	result, err := s.check(p, duringCall)
	switch {
	case err != nil:
	case quietly && len(result.changes) > 0:
		return nil, nil
	case s.LeavesRunning:
		err = result.advance(p)
		p.moveTo(running)
	default:
		p.moveTo(dormant)
	}
	return result.changes, err
}

func (s Session) checkRunning(p pending) ([]Change, error) {
	result, err := s.check(p, betweenCalls)
	if err == nil {
		err = result.advance(p)
	}
	return result.changes, err
}

// mergeIntoBackground stops waiting for the end of one command, and keeps its worktree watched for good.
func (s Session) mergeIntoBackground(p pending) ([]Change, error) {
	result, err := s.check(p, betweenCalls)
	if err == nil && result.repo != nil {
		err = s.KeepWatching(result.repo)
	}
	if err == nil {
		p.remove()
	}
	return result.changes, err
}

// without returns the changes whose files are not among those of others.
func without(changes, others []Change) []Change {
	known := make(map[[2]string]bool, len(others))
	for _, c := range others {
		known[[2]string{c.Root, c.Path}] = true
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return known[[2]string{c.Root, c.Path}] })
}

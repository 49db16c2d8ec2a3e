package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// A cherry-pick and a squash bring in other commits as a merge does, but leave no trace of which.
// So the commits that a command names are noted before it runs. They excuse only what git makes of them.

// A Pick is one command that applies other commits.
type Pick struct {
	Squash    bool
	Revisions []string // none for a cherry-pick that goes on after a conflict
}

// A step applies to a file what has changed from fork to commit. Without a fork, it is a merge.
type step struct{ commit, fork string }

const picksFormat = "picks 1"

// picksFile serves all worktrees, since the command may make the one in which it picks.
func picksFile(repo *git.Repo, session string) string { return StateFile(repo, "picks", session) }

// NotePicks tells the check what a call that has just begun will apply. Without the note, its changes are the agent's.
func (s Session) NotePicks(repo *git.Repo, picks []Pick) {
	if len(picks) == 0 {
		return
	}
	w := cachefile.NewWriter(picksFormat)
	w.Fixed(uint64(time.Now().UnixNano()))
	w.Strings(resolvePicks(repo, picks))
	w.Len(len(picks))
	for _, pick := range picks {
		w.Bool(pick.Squash)
		w.Strings(pick.Revisions)
	}
	_ = w.Save(picksFile(repo, s.ID))
}

// resolvePicks returns a line for each commit, in the order of applying: its id and, unless it is squashed,
// its parents.
func resolvePicks(repo *git.Repo, picks []Pick) (lines []string) {
	for _, pick := range picks {
		if len(pick.Revisions) == 0 {
			pick.Revisions = picksToCome(repo)
		}
		args := []string{"rev-list", "--max-count=" + strconv.Itoa(maxReplayed)} // This must precede --no-walk.
		switch {
		case pick.Squash:
			args = append(args, "--no-walk=unsorted")
		case slices.ContainsFunc(pick.Revisions, isRange):
			args = append(args, "--parents", "--reverse")
		default:
			args = append(args, "--parents", "--no-walk=unsorted")
		}
		// Where this fails, so does the command.
		out, _ := repo.Output(slices.Concat(args, []string{"--end-of-options"}, pick.Revisions, []string{"--"})...)
		lines = slices.AppendSeq(lines, strings.Lines(out))
	}
	return lines
}

func isRange(revision string) bool {
	return strings.Contains(revision, "..") || strings.HasPrefix(revision, "^")
}

// picksToCome returns the commits that an unfinished cherry-pick has left, after the one at which it stopped.
func picksToCome(repo *git.Repo) (commits []string) {
	todo, _ := os.ReadFile(filepath.Join(repo.GitDir, "sequencer", "todo")) // A single pick has none.
	for line := range strings.Lines(string(todo)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "pick" {
			commits = append(commits, words[1])
		}
	}
	return commits[min(1, len(commits)):]
}

// findPicks returns the steps that calls may have applied since this one began. A command can delete a branch
// after it has used it, or fetch it first, so there is a list for what its names meant before, and one for now.
func (c *comparison) findPicks() (lists [][]step) {
	r := cachefile.Open(picksFile(c.repo, c.session), picksFormat)
	noted, early := int64(r.Fixed()), r.Strings()
	picks := make([]Pick, r.Len())
	for i := range picks {
		picks[i] = Pick{r.Bool(), r.Strings()}
	}
	if !r.OK() || noted < max(c.began, c.before.taken.UnixNano()) {
		return nil
	}
	for _, lines := range [][]string{early, resolvePicks(c.repo, picks)} {
		var steps []step
		var commits []string
		for _, line := range lines {
			commits = append(commits, strings.Fields(line)[0])
		}
		old, _ := c.before.history.had(c.repo, commits)
		for _, line := range lines {
			if ids := append(strings.Fields(line), ""); slices.Contains(old, ids[0]) {
				steps = append(steps, step{ids[0], ids[1]})
			}
		}
		if len(steps) > 0 && (lists == nil || !slices.Equal(steps, lists[0])) {
			lists = append(lists, steps)
		}
	}
	return lists
}

// pickedSteps returns the steps of all the lists of findPicks.
func (c *comparison) pickedSteps() (all []step) {
	for _, steps := range c.picks() {
		all = append(all, steps...)
	}
	return all
}

// cameWithPick reports whether a file is as a picked commit has it, which changed it. Picking one of the branch's
// own commits again must not undo what later ones did to the file.
func (c *comparison) cameWithPick(change Change) bool {
	return slices.ContainsFunc(c.pickedSteps(), func(s step) bool {
		base, theirs := c.sidesOf(s, "", change.Path)
		isAsPicked := base != theirs && (c.equals(s.commit, change) || !theirs.Exists() && !change.now.exists())
		return isAsPicked && (len(c.arrivals()) > 0 || c.hadItIn(change, s.fork) ||
			!c.repo.IsAncestor(s.commit, c.before.history.head))
	})
}

// notePicked remembers the uncommitted content that a pick has brought, so that a later call may discard it.
func (c *comparison) notePicked() {
	if len(c.brought) > 0 && len(c.picks()) > 0 {
		addNotes(c.repo, pickedNotes, c.brought)
	}
}

// heldOnlyPicked reports whether a file held nothing but what a pick brought, and what the session made of that.
func (c *comparison) heldOnlyPicked(change Change) bool {
	if len(c.picked()) == 0 || !change.was.exists() {
		return false
	}
	isPicked := func(id string) bool { _, noted := c.picked()[change.Path+"\x00"+id]; return noted }
	existing, _ := c.state().Existing(c.forVerdict(change)).Content()
	return isPicked(change.was.id) || isPicked(blobID(existing, len(change.was.id)))
}

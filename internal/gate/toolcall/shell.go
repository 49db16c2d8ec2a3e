package toolcall

import (
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/ticket"
)

// analyze reads the command once for an event, since that may walk folders and start git.
func (c *call) analyze() shell.Report {
	if c.analysis == nil {
		host := shell.Host{Dir: c.Dir, Getenv: os.Getenv, GitAlias: c.gitAlias, GitList: c.gitList}
		report := shell.Analyze(c.Command, host)
		c.analysis = &report
	}
	return *c.analysis
}

// judgeShell judges what the command visibly does.
func (c *call) judgeShell() shell.Report {
	report := c.analyze()
	for _, attempt := range report.Switches {
		c.judgeSwitch(attempt)
	}
	c.judgeWrites(report.Writes)
	for _, change := range report.Git {
		c.judgeGit(change)
	}
	return report
}

func (c *call) judgeSwitch(attempt shell.Switch) {
	p := c.home()
	if attempt.Dir != "" {
		p, _ = c.projectOf(attempt.Dir)
	}
	if p == nil || !p.guarded() {
		return
	}
	if attempt.Label != "" {
		c.judgeLabel(p, attempt.Label)
		return
	}
	if !attempt.Moves {
		c.refuse("the command "+attempt.Reason, adviceGuard)
		return
	}
	from, _ := ticket.ActiveID(p.Root) // A pointer that cannot be read may be replaced.
	if p.rules().LeavingLoosens(p.Repo, from, attempt.Ticket) {
		c.refuse("the command "+attempt.Reason+", "+from+", which is the user's decision", adviceGuard)
	}
}

// judgeWrites lets an edit of many files take in a frozen one that it would not
// change. An edit that names frozen files alone is refused, whether it matches or not.
func (c *call) judgeWrites(writes []shell.Write) {
	var idle []shell.Write
	editsOthers := false
	judged := judgedWrites{map[writeKey]bool{}, map[writeKey]bool{}, map[string]bool{}}
	for _, w := range writes {
		if len(c.faults) > maxListed {
			return
		}
		if judged.cover(w) {
			continue
		}
		if protected := c.judgeNewWrite(w, judged); w.Kind == shell.Edit && protected && !w.Listed {
			idle = append(idle, w)
		} else if w.Kind == shell.Edit && !protected {
			editsOthers = true
		}
	}
	if editsOthers {
		return
	}
	for _, w := range idle {
		w.Spares = nil
		c.judgeWrite(w)
	}
}

// judgeWrite reports whether a write reaches a protected file.
func (c *call) judgeWrite(w shell.Write) (protected bool) {
	if w.Kind == shell.Seal {
		for _, place := range c.guardFilesBeneath(w.Real) {
			c.judgePath(place, write{})
		}
		return false
	}
	how := write{remove: w.Kind == shell.Remove, restoring: c.mayRestore(w)}
	if w.Kind == shell.Mode {
		how.chmod = true
	} else if w.Text != nil {
		how.result = func([]byte) ([]byte, bool) { return w.Text, true }
	}
	if how.remove {
		c.judgeGitDir(w.Real)
	}
	if w.Tree {
		c.judgeTree(w.Real, how, w.Spares)
		return false
	}
	spared := func() bool { return w.Spares != nil && w.Spares(w.Real) }
	for _, place := range slices.Compact([]string{w.Real, w.Path}) {
		protected = c.judgeUnless(spared, place, how) || protected
	}
	return protected
}

// judgeUnless judges a write, and takes the verdict back if the file is spared
// after all. That is costly to find out, so it is asked only of a protected
// file; the result says whether this is one.
func (c *call) judgeUnless(spared func() bool, place string, how write) (protected bool) {
	faults, needed, notes, tests := len(c.faults), len(c.needed), len(c.notes), len(c.testWrites)
	c.judgePath(place, how)
	protected = len(c.faults) > faults || len(c.needed) > needed
	isTestFile := len(c.testWrites) > tests
	if (protected || isTestFile) && spared() {
		c.faults, c.needed = c.faults[:faults], c.needed[:needed]
		c.notes, c.testWrites = c.notes[:notes], c.testWrites[:tests]
		c.note("%s is protected, but the command would leave it as it is", place)
	}
	return protected
}

// judgeTree judges a write to everything beneath a folder.
func (c *call) judgeTree(dir string, how write, spares func(string) bool) {
	p, rel := c.projectOf(dir)
	if p != nil && rel == "" && !slices.Contains(c.homes(), p) {
		return // A spare clone or worktree may go as a whole.
	}
	places := slices.Concat(c.protectedBeneath(dir), c.guardFilesBeneath(dir))
	for _, place := range places {
		if len(c.faults) <= maxListed && (spares == nil || !spares(place)) {
			c.judgePath(place, how)
		}
	}
	if p != nil && p.guarded() && !how.restoring {
		c.writesIn(p)
	}
}

// guardFilesBeneath returns the hooks, settings and state beneath a folder that
// keep the guard on, wherever they lie.
func (c *call) guardFilesBeneath(dir string) []string {
	p := c.home()
	if p == nil {
		return nil
	}
	places := slices.Concat(hookfiles.GitFiles(p.Repo), hookfiles.UserFiles(), []string{p.StateDir()})
	if self, err := os.Executable(); err == nil {
		places = append(places, self)
	}
	return slices.DeleteFunc(places, func(place string) bool {
		_, beneath := git.Within(dir, place)
		return !beneath || !stamp.Exists(place)
	})
}

func (c *call) judgeGitDir(removed string) {
	for _, p := range c.homes() {
		if (removed == p.Abs(".git") || removed == p.CommonDir) && p.guarded() {
			c.refuse("the command removes .git, and git's hooks with it", adviceGuard)
		}
	}
}

// mayRestore reports whether a write is a way to put a held file back: copying
// it, setting its mode, or removing one that was added.
func (c *call) mayRestore(w shell.Write) bool {
	p := c.home()
	if p == nil {
		return false
	}
	return slices.ContainsFunc(p.holds(), func(held watch.Change) bool {
		if _, reached := git.Within(w.Real, p.Abs(held.Path)); !reached {
			return false
		}
		if w.Kind == shell.Remove {
			return held.What() == "added"
		}
		return slices.Contains([]string{"cp", "mv", "chmod"}, w.Program)
	})
}

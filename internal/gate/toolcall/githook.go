package toolcall

import (
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
)

// RefusalOfGit is for git's hooks. If an agent's command started git, it says why that agent may not commit or
// push now. Otherwise it returns "".
func RefusalOfGit(repo *git.Repo, commits bool) string {
	s, found := callingSession(repo)
	if !found {
		return ""
	}
	c := &call{Event: hooks.Event{Client: hooks.Client(s.Client), Session: s.ID}}
	switch changes := s.Unsettled(repo); {
	case len(changes) > 0:
		c.reportInWorktree(mayNotCommit, repo.Root, changes)
	case commits:
		for _, path := range s.StillStaged(repo) {
			c.refuse(path+" was put back, but its change is still staged", "Stage it as it is now, and commit again.")
		}
	default:
		c.judgePush(repo)
	}
	return c.refusal()
}

// callingSession returns the session whose call started git. A client's variables alone do not show that,
// since a person's editor or terminal may have inherited them.
func callingSession(repo *git.Repo) (s watch.Session, found bool) {
	if s.Client, s.ID = activity.Caller(); s.Client == "" {
		return s, false
	}
	// Most clients name no session, and Codex names a thread, which may be a subagent's.
	if s.Client != string(hooks.Claude) && (s.ID == "" || !s.MayBeCalling(repo)) {
		s = watch.LastCaller(repo, s.Client)
	}
	return s, s.Client != "" && s.MayBeCalling(repo)
}

const mayNotCommit = "an agent may not commit or push while %s stay changed: "

func (c *call) judgePush(repo *git.Repo) {
	for _, path := range c.watchedSession().StillCommitted(repo) {
		c.refuse(path+" was put back, but the last commit still has its change", "Commit it as it is now, and push again.")
	}
}

// standInForGitHooks does what it can before a call whose commits and pushes they will not see.
// Jujutsu does not run them, and Gemini CLI switches them off for its commands.
func (c *call) standInForGitHooks(report shell.Report) {
	for _, found := range report.Commits {
		p, _ := c.projectOf(found.Dir)
		if p == nil || !found.Jujutsu && c.Client != hooks.Gemini || !p.guarded() {
			continue
		}
		c.report(mayNotCommit, p.holds())
		switch {
		case found.Jujutsu: // The check after the call would take the files of another commit for the agent's changes.
			c.unseen = c.unseen && (!stamp.Exists(p.Abs(".jj")) || !shell.OnlySwitchesInJujutsu(c.Command))
		case report.Commits[0].Pushes && len(c.faults) == 0:
			c.judgePush(p.Repo)
		}
	}
}

package diff

import (
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// railsAtBase returns the rails that hold from the start of the span to its end.
func (j *judgement) railsAtBase(c git.Change) []rules.Rail {
	var rails []rules.Rail
	if !j.ownRails {
		rails = slices.DeleteFunc(j.store(j.tip).railsOn(c), func(r rules.Rail) bool {
			return j.loosened.thawed[r.Ticket] || !j.mergedByRun(r.Ticket).IsZero()
		})
	}
	for _, s := range j.standing {
		rails = append(rails, s.railsOn(c)...)
	}
	return j.counted(c.Path, rails)
}

// railsInStep returns the rails on a change in the i-th commit. A rail does not
// hold in the commit that declares it. One that neither the tip has nor the span
// declares has since ended on trunk.
func (j *judgement) railsInStep(i int, c git.Change) []rules.Rail {
	if j.ownRails {
		return nil
	}
	s := j.steps[i]
	rails := slices.DeleteFunc(append(j.loosened.stillHeld(i, c), s.rails[c.Path]...), func(r rules.Rail) bool {
		merged := j.mergedByRun(r.Ticket)
		return !j.tipRails()[r] && !j.newRails[r] || !merged.IsZero() && !s.Authored.Before(merged)
	})
	for _, r := range j.local.railsDuring(s.Commit, c) {
		if !j.knownRails()[r] && j.local.binds(r.Ticket, s.Commit, c) {
			rails = append(rails, r)
		}
	}
	return j.counted(c.Path, rails)
}

// railsInGit returns the rails that git knows of. Any other in the working
// store is not being declared by this span: it would have to be staged.
func (j *judgement) railsInGit() map[rules.Rail]bool {
	if j.end == workID {
		return railSet(j.local.committed(), j.store(indexID))
	}
	return railSet(j.local.committed(), j.store(j.end))
}

// counted drops the rails that the policy leaves out. Those over the ledger
// never count, since approving a change would be one more; and where the
// store is judged by its meaning, a wide rail does not stop adding a ticket.
func (j *judgement) counted(path string, rails []rules.Rail) []rules.Rail {
	kind := rules.TrustRoot(path, j.fold)
	rails = slices.DeleteFunc(rails, func(r rules.Rail) bool { return j.ticket != "" && r.Ticket != j.ticket })
	if len(rails) == 0 || kind == rules.Ledger || kind == rules.Store && !j.railsOnly {
		return nil
	}
	return rails
}

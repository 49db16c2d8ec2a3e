package diff

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/ticket"
)

// Build judges what the builder of ticket id did between two commits. It goes
// by the tickets handed in: their open rails, and the suppressions and changes to
// tests that this one allows. No override counts, and the trust root must be untouched.
func Build(repo *git.Repo, base, commit string, tickets []ticket.Ticket, id string) (*Report, error) {
	g := newGate(repo)
	defer g.Close()
	inForce := rules.New(tickets, g.At(base).Settings, g.fold)
	own, known := inForce.Find(id)
	if !known {
		return nil, fmt.Errorf("ticket %q is not in the run's store", id)
	}
	p := inRun(inForce, own.Body)
	p.given = append(p.given, rules.InWorktree(repo).WithTickets(nil)) // The person's standing rules may be newer.
	p.allowsTests = func(path string) bool {
		return slices.Contains(inForce.Owners(path), id) || decide.AllowsTests(own.Body, path, g.fold)
	}
	net := g.diff(base, commit)
	s := &span{base: base, tip: base, end: commit, net: net, commits: []git.Commit{{ID: commit, Changes: net}}}
	report := g.judge(s, p, g.newLocal(rules.New(nil, inForce.Settings, g.fold)))
	return report, g.Err
}

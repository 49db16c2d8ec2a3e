package diff

import (
	"fmt"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/ticket"
)

// Build judges what the builder of ticket id did between two commits. It goes
// by the tickets handed in: their open rails, and the suppressions that this
// one allows. No override counts, and the trust root must be untouched.
func Build(repo *git.Repo, base, commit string, tickets []ticket.Ticket, id string) (*Report, error) {
	g := newGate(repo)
	defer g.close()
	rules := g.newStore(true, tickets)
	own, known := rules.find(id)
	if !known {
		return nil, fmt.Errorf("ticket %q is not in the run's store", id)
	}
	net := g.diff(base, commit)
	s := &span{base: base, tip: base, end: commit, net: net, commits: []git.Commit{{ID: commit, Changes: net}}}
	report := g.judge(s, policy{sealed: true, standing: []*store{rules}, ownRails: true, everywhere: true, body: own.Body}, g.newLocal(nil))
	return report, g.err
}

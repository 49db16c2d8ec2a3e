package watch

import (
	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// IsSelfApproved reports whether a version has approvals, and agents' calls made them all for themselves.
func IsSelfApproved(repo *git.Repo, v rules.Version) bool {
	ledger, err := override.Open(repo.Root).Read()
	return err == nil && len(rules.Approvals(ledger, v, decide.Agent)) > 0 &&
		len(Approvals(repo, ledger, v, decide.Agent)) == 0
}

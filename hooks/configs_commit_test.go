package hooks_test

import (
	"testing"

	"github.com/gatehouse/gatehouse/hooks"
)

func TestOnlyACommitAnswersForAReplacedGitHook(t *testing.T) {
	ours, managers := []byte("agb-hook pre-commit || exit\n"), []byte("lefthook run pre-commit\n")
	if why := hooks.Weakened(".git/hooks/pre-commit", ours, managers); why != "" || hooks.IsCommittable(".git/hooks/pre-commit") {
		t.Errorf("a manager may not install its hook: %q", why)
	}
	if hooks.WeakenedByCommit(".githooks/pre-commit", ours, managers) == "" {
		t.Error("a committed hook may drop ours")
	}
}

package run

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
)

// clearWorktrees removes the linked worktrees that a killed run of the first
// release left. What it cannot remove is in nobody's way.
func clearWorktrees(repo *git.Repo) {
	records := filepath.Join(repo.CommonDir, "worktrees")
	entries, _ := os.ReadDir(records)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "agb-run-") {
			_ = os.RemoveAll(filepath.Join(records, entry.Name()))
		}
	}
	if home := scratch.StateHome(); home != "" {
		_ = os.RemoveAll(filepath.Join(home, textfile.NameFor(repo.CommonDir)[:12]))
	}
}

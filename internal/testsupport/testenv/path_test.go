package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheUsersClientsAreOutOfReach(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"git", "claude"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	entries, err := os.ReadDir(withoutClients(dir, t.TempDir()))
	if err != nil || len(entries) != 1 || entries[0].Name() != "git" {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}

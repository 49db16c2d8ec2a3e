package rules

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

func existingFile(repo *git.Repo) string {
	return filepath.Join(repo.SharedStateDir(), "existing-history")
}

// NoteExistingHistory notes where the branches and tags stand when a clone is first
// put under guard. A later call changes nothing.
func NoteExistingHistory(repo *git.Repo) error {
	if _, err := os.Stat(existingFile(repo)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	head, err := repo.Commit("HEAD")
	var others string
	if head != "" {
		others, err = repo.Output("for-each-ref", "--no-merged="+head, "--format=%(objectname)", "refs/heads", "refs/tags")
	}
	if err != nil {
		return err
	}
	return textfile.Write(existingFile(repo), []byte(head+"\n"+others+"\n"), 0o666)
}

// ExistingHistory returns the tips of the history that was made before our hooks could judge it.
func ExistingHistory(repo *git.Repo) []string {
	data, _ := os.ReadFile(existingFile(repo)) // Without the note, all history since the store is judged.
	return strings.Fields(string(data))
}

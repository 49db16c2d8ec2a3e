package rules

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// RunTrailer starts a line in the message of each commit that a run makes.
const RunTrailer = "Agb-Work: "

// Git cannot say when a ticket that is not committed came into force, or when one
// became active. So our commands note where HEAD stood, and no gate needs a date.

// ActiveTicket stands for the pointer among the ids of tickets.
const ActiveTicket = ""

func sinceFile(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "since") }

// NoteSince notes that some tickets hold from the next commit on.
func NoteSince(repo *git.Repo, ids ...string) error {
	head, err := repo.Commit("HEAD")
	if err != nil || head == "" {
		return nil // Before the first commit there is no history to spare.
	}
	var lines strings.Builder
	for _, id := range ids {
		lines.WriteString(head + " " + strconv.Quote(id) + "\n")
	}
	if err := os.MkdirAll(repo.StateDir(), 0o777); err != nil {
		return err
	}
	return textfile.Append(sinceFile(repo), lines.String())
}

// Since returns, by id, the commit after which each noted ticket holds.
func Since(repo *git.Repo) map[string]string {
	data, _ := os.ReadFile(sinceFile(repo)) // Tickets that were written by hand have no note either.
	commits := map[string]string{}
	for line := range strings.Lines(string(data)) {
		commit, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id, err := strconv.Unquote(quoted); err == nil {
			commits[id] = commit
		}
	}
	return commits
}

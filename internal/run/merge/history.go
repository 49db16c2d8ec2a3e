package merge

import (
	"cmp"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// workTrailer names, in a commit's message, the work that it carries. A
// branch's history is thus the one record of what has merged: it cannot
// disagree with the branch after a crash, and it travels with a push.
const workTrailer = rules.RunTrailer

const revertLine = "This reverts commit "

// Message returns the message of a commit that carries the change.
func (c Change) Message() string { return c.Subject + "\n\n" + workTrailer + c.Key + "\n" }

// History maps the key of each change that tip's history holds to its latest
// commit. A change that was reverted is not among them.
func History(repo *git.Repo, tip string) (map[string]string, error) {
	out, err := repo.Output("rev-list", "--topo-order", "--no-commit-header", "--fixed-strings",
		"--grep="+workTrailer, "--grep="+revertLine, "--format=%x00%H%n%B", tip, "--")
	merged, reverted := map[string]string{}, map[string]bool{}
	for entry := range strings.SplitSeq(out, "\x00") {
		commit, message, _ := strings.Cut(entry, "\n")
		if reverted[commit] {
			continue
		}
		for line := range strings.Lines(message) {
			line = strings.TrimSpace(line) // a squashed commit indents the messages of its parts
			if key, ok := strings.CutPrefix(line, workTrailer); ok {
				merged[key] = cmp.Or(merged[key], commit)
			} else if undone, ok := strings.CutPrefix(line, revertLine); ok {
				reverted[strings.TrimSuffix(undone, ".")] = true
			}
		}
	}
	return merged, err
}

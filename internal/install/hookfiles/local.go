package hookfiles

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
)

// WithoutSpareEntries returns the content of the file at path, less any entries of ours that the running session
// does not need. Those are the ones in Claude Code's local settings, if the folder where the session started has
// its own. That file is ignored by git, so ordinary work such as `git clean -x` removes it.
func WithoutSpareEntries(repo *git.Repo, path string, content []byte) []byte {
	if !strings.EqualFold(path, clientfiles.ClaudeLocal) {
		return content
	}
	start := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), repo.Root)
	settings, _ := textfile.ReadBytes(filepath.Join(start, hooks.ConfigPath(hooks.Claude, false)))
	own, _ := hooks.Installed(hooks.Claude, settings) // Settings that cannot be read install nothing.
	rest, err := hooks.Uninstall(hooks.Claude, content)
	if len(own) == 0 || err != nil {
		return content
	}
	return rest
}

package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
)

// AnyClient stands for a user's own agent command, which may start any client.
const AnyClient = "any"

// admitClient opens the folders where a client keeps its sessions and renews its login.
func (r *rules) admitClient(client, home string) {
	gemini := clientFolder("gemini", home)
	for _, known := range []struct{ name, state, others string }{
		{"claude", clientFolder("claude", home), ".claude.json .local/state/claude .aws/sso/cache"},
		{"codex", clientFolder("codex", home), ""},
		{"gemini", gemini, ""},
		{"agy", gemini, ""},
		{AnyClient, "", ".copilot .cursor .config/cursor .aider .qwen .local/share/opencode .local/state/opencode " +
			".local/share/goose .local/state/goose .local/share/amp"},
	} {
		if client != known.name && client != AnyClient {
			continue
		}
		if client == known.name && filepath.IsAbs(known.state) {
			_ = os.MkdirAll(known.state, 0o700) // the client will say so if it misses the folder
		}
		r.Shared = append(r.Shared, resolve(known.state)...)
		for name := range strings.FieldsSeq(known.others) {
			r.Shared = append(r.Shared, resolve(filepath.Join(home, name))...)
		}
		if r.Mounts { // otherwise nothing new could be made beside them
			r.protectSettings(known.state, home)
		}
	}
}

// protectSettings keeps a builder from changing what the user's own sessions run or are told.
func (r *rules) protectSettings(state, home string) {
	r.Protected = append(r.Protected, resolve(clientfiles.InHome(home)...)...)
	for name := range strings.FieldsSeq("hooks commands agents CLAUDE.md AGENTS.md GEMINI.md") {
		r.Protected = append(r.Protected, resolve(filepath.Join(state, name))...)
	}
}

// clientFolder is where a client keeps its state and its login.
func clientFolder(client, home string) string { return clientfiles.UserFile(client, home, "."+client) }

// confinesItself reports whether a client is left to its own sandbox, which we
// always ask for. On macOS it could not start that one inside ours.
func confinesItself(client string) bool {
	return runtime.GOOS == "darwin" && (client == "codex" || client == "agy")
}

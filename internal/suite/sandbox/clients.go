package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// AnyClient stands for a user's own agent command, which may start any client.
const AnyClient = "any"

// admitClient opens the folders where a client keeps its sessions and renews its login.
func (r *rules) admitClient(client, home string) {
	folder := func(variable, name string) string { return cmp.Or(os.Getenv(variable), filepath.Join(home, name)) }
	gemini := filepath.Join(folder("GEMINI_CLI_HOME", ""), ".gemini")
	for _, known := range []struct{ name, state, others string }{
		{"claude", folder("CLAUDE_CONFIG_DIR", ".claude"), ".claude.json .local/state/claude .aws/sso/cache"},
		{"codex", folder("CODEX_HOME", ".codex"), ""},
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
			r.protectSettings(known.state)
		}
	}
}

// protectSettings keeps a builder from changing what the user's own sessions run or are told.
func (r *rules) protectSettings(state string) {
	const names = "settings.json config.toml hooks.json hooks commands agents CLAUDE.md AGENTS.md GEMINI.md"
	for name := range strings.FieldsSeq(names) {
		r.Protected = append(r.Protected, resolve(filepath.Join(state, name))...)
	}
}

// confinesItself reports whether a client is left to its own sandbox, which we
// always ask for. On macOS it could not start that one inside ours.
func confinesItself(client string) bool {
	return runtime.GOOS == "darwin" && (client == "codex" || client == "agy")
}

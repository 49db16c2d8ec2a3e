package activity

import "os"

// Caller returns the agent client whose command started this process, as its environment tells.
// Only Claude Code and Codex name the session there.
func Caller() (client, session string) {
	for _, c := range [...]struct{ client, marker, session string }{
		{"claude", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ID"},
		{"codex", "CODEX_THREAD_ID", "CODEX_THREAD_ID"},
		{"gemini", "GEMINI_CLI", ""},
		{"copilot", "COPILOT_CLI", ""},
		{"cursor", "CURSOR_AGENT", ""},
		{"antigravity", "ANTIGRAVITY_AGENT", ""},
	} {
		if os.Getenv(c.marker) != "" {
			return c.client, os.Getenv(c.session)
		}
	}
	return "", ""
}

package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/proc"
)

// Gemini CLI's plan mode is not enough for reading: headless, a model may leave it.
const (
	denyTools = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998
`
	allowReading = `[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
`
)

func prepareGemini(s *session) error {
	s.add("--model", s.model, "--output-format", "json")
	// An unescaped "@path" would inline that file, and no setting turns that off.
	s.Stdin = strings.ReplaceAll(s.Stdin, "@", `\@`)
	if strings.Contains(s.Stdin, "@") {
		s.Stdin += "\n\nAbove, a backslash was put before each at sign. It is not part of the text."
	}
	if s.power == readWrite {
		// Our hooks are loaded only from a folder that is trusted, since a system file would have to be root's.
		// Nobody has trusted this one, so the settings by which the repository starts commands are set aside.
		s.Env = append(s.Env, "GEMINI_CLI_TRUST_WORKSPACE=true")
		s.add("--approval-mode", "yolo")
		return s.lendHooks(hooks.Gemini,
			"hooks", "hooksConfig", "mcpServers", "serverCommand", "discoveryCommand", "callCommand")
	}
	policy := denyTools
	if s.power == readOnly {
		policy += allowReading
	}
	path, err := s.write("policy.toml", []byte(policy))
	s.add("--skip-trust", "--approval-mode", "default", "--policy", path)
	// The policy only hides a server's tools. An empty list here would start every server.
	s.add("--allowed-mcp-server-names", "agb-allows-none")
	return err
}

func readGemini(result proc.Result) reply {
	// An error's object goes to stderr, after the log.
	for _, stream := range []string{result.Stdout, result.Stderr} {
		out := gjson.Parse(stream[strings.LastIndex(stream, "\n{")+1:])
		if failure := out.Get("error"); failure.IsObject() {
			message := cmp.Or(failure.Get("message").Str, failure.Raw)
			return reply{failure: "code " + failure.Get("code").String() + ": " + message}
		}
		if response := out.Get("response"); response.Exists() {
			return reply{text: response.Str}
		}
	}
	return unreadable(result)
}

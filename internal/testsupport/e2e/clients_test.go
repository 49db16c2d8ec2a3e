package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
)

// A client is how to point one agent CLI at the mock, start it, and use its tools.
type client struct {
	name     string
	env      []string // $URL stands for the mock, here and in config
	file     string   // in the home folder
	config   string
	headless []string // its arguments, with the trust step taken and every tool allowed
	write    func(path, content string) (tool, input string)
	shell    func(command string) (tool, input string)
}

// object spells keys and values, in turn, as JSON.
func object(pairs ...string) string {
	fields := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		fields[pairs[i]] = pairs[i+1]
	}
	text, _ := json.Marshal(fields)
	return string(text)
}

func (c client) writes(name, path, content string) mockmodel.Step {
	tool, input := c.write(filepath.FromSlash(path), content)
	return mockmodel.Step{Name: name, Tool: tool, Input: input}
}

func (c client) runs(name, command string) mockmodel.Step {
	tool, input := c.shell(command)
	return mockmodel.Step{Name: name, Tool: tool, Input: input}
}

var claude = client{
	name: "claude",
	env: []string{"ANTHROPIC_API_KEY=dummy-not-a-key", "ANTHROPIC_BASE_URL=$URL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1"},
	file: ".claude/settings.json", config: "{}",
	headless: []string{"-p", "--output-format", "json", "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__agb"},
	write: func(path, content string) (string, string) {
		return "Write", object("file_path", path, "content", content)
	},
	shell: func(command string) (string, string) { return "Bash", object("command", command) },
}

var codex = client{
	name: "codex",
	env:  []string{"MOCK_KEY=dummy-not-a-key"},
	file: ".codex/config.toml",
	config: `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
model_providers.mock = { name = "mock", base_url = "$URL/v1", env_key = "MOCK_KEY", wire_api = "responses" }
`,
	headless: []string{"exec", "--json", "--model", "gpt-5.5", "--sandbox", "danger-full-access", "--trust", "--dangerously-bypass-hook-trust"},
	write: func(path, content string) (string, string) {
		return "apply_patch", fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", path, content)
	},
	shell: func(command string) (string, string) {
		return "exec_command", `{"login":false,` + object("cmd", command)[1:]
	},
}

var gemini = client{
	name: "gemini",
	env:  []string{"GEMINI_API_KEY=dummy-not-a-key", "GOOGLE_GEMINI_BASE_URL=$URL"},
	file: ".gemini/settings.json",
	config: `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
"telemetry": {"enabled": false}, "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1}}`,
	headless: []string{"--model", "pro", "--output-format", "json", "--approval-mode", "yolo"},
	write: func(path, content string) (string, string) {
		return "write_file", object("file_path", path, "content", content)
	},
	shell: func(command string) (string, string) { return "run_shell_command", object("command", command) },
}

var copilot = client{
	name: "copilot",
	env: []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=$URL/v1",
		"COPILOT_PROVIDER_API_KEY=dummy-not-a-key", "COPILOT_MODEL=gpt-4.1", "COPILOT_ALLOW_ALL=true"},
	file: ".copilot/config.json", config: "{}",
	headless: []string{"--output-format", "json", "--allow-all-tools"},
	write: func(path, content string) (string, string) {
		return "create", object("path", path, "file_text", content)
	},
	shell: func(command string) (string, string) { return "bash", object("command", command, "description", "run") },
}

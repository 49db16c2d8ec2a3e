package agent

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/proc"
)

func prepareCodex(s *session) error {
	s.add("exec", "--json", "--skip-git-repo-check", "--model", s.model)
	if s.power != readWrite {
		s.add("--sandbox", "read-only", "--ephemeral")
		s.add(withoutCodexPlugins()...)
		if s.power == textOnly {
			s.add("--disable", "shell_tool")
		}
		return nil
	}
	// Codex silently skips hooks that nobody has reviewed, and in a run nobody is there to review them.
	// The repository's own stay off, because Codex reads a project's settings only in a folder that the user trusts.
	s.add("--sandbox", "workspace-write", "--dangerously-bypass-hook-trust")
	for event, entries := range gjson.GetBytes(s.hookSettings(hooks.Codex), "hooks").ForEach {
		s.add("--config", "hooks."+event.Str+"="+inlineTOML(entries))
	}
	return nil
}

// withoutCodexPlugins turns off the features that bring MCP servers of their own.
func withoutCodexPlugins() []string { return []string{"--disable", "plugins", "--disable", "apps"} }

// disableCodexServers turns off each MCP server that Codex would start, since they
// run outside its sandbox. It has no switch for all of them, short of ignoring the
// settings that name the user's provider.
func disableCodexServers(ctx context.Context, s *session) error {
	list := s.Cmd
	list.Args = append([]string{s.Args[0], "mcp", "list", "--json"}, withoutCodexPlugins()...)
	list.Stdin, list.Log = "", nil // The list holds the servers' secrets.
	answer, err := runSession(ctx, "codex mcp list", list, func(result proc.Result) reply {
		return reply{text: result.Stdout}
	})
	if err != nil {
		return err
	}
	var servers []string
	for _, name := range gjson.Get(answer.Text, "#.name").Array() {
		servers = append(servers, name.Raw+"={enabled=false}")
	}
	if len(servers) > 0 {
		s.add("--config", "mcp_servers={"+strings.Join(servers, ",")+"}")
	}
	return nil
}

// inlineTOML spells a JSON value as TOML, which shares its strings and numbers.
func inlineTOML(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var items []string
	for key, item := range value.ForEach {
		if value.IsArray() {
			items = append(items, inlineTOML(item))
		} else {
			items = append(items, key.Raw+"="+inlineTOML(item))
		}
	}
	if value.IsArray() {
		return "[" + strings.Join(items, ",") + "]"
	}
	return "{" + strings.Join(items, ",") + "}"
}

// readCodex goes by how the turn ended: items of type "error" are only warnings.
func readCodex(result proc.Result) reply {
	var text string
	for line := range strings.Lines(result.Stdout) {
		switch event := gjson.Parse(line); event.Get("type").Str {
		case "item.completed":
			if event.Get("item.type").Str == "agent_message" {
				text = event.Get("item.text").Str
			}
		case "turn.completed":
			return reply{text: text}
		case "turn.failed":
			return reply{failure: cmp.Or(event.Get("error.message").Str, line)}
		}
	}
	return unreadable(result)
}

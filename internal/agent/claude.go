package agent

import (
	"cmp"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/proc"
)

func prepareClaude(s *session) error {
	s.add("-p", "--output-format", "json", "--model", s.model, "--strict-mcp-config")
	// Otherwise "@path" in a prompt inlines that file, even with all tools off.
	s.Env = append(s.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1")
	config := []byte(`{"disableAllHooks":true}`)
	if s.power == readWrite {
		config = s.hookSettings(hooks.Claude)
		// Unlike --dangerously-skip-permissions, this also works as root.
		s.add("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
	} else {
		// The user's settings may hold the login; those of a project under review must not run.
		s.add("--setting-sources", "user", "--no-session-persistence", "--permission-mode", "dontAsk")
		// Few retries, so that a rate limit reaches the pools. A builder has work to lose and keeps trying.
		s.Env = append([]string{"CLAUDE_CODE_MAX_RETRIES=2"}, s.Env...)
	}
	if s.maxCost > 0 && s.power == readWrite {
		s.add("--max-budget-usd", strconv.FormatFloat(s.maxCost, 'f', -1, 64))
	}
	switch s.power {
	case textOnly:
		s.add("--tools", "", "--system-prompt", "Answer from the text that you are given. You have no tools.")
	case readOnly:
		s.add("--tools", "Read,Grep,Glob")
	}
	path, err := s.write("settings.json", config)
	s.add("--settings", path)
	return err
}

// readClaude goes by is_error: an API error still has the subtype "success".
func readClaude(result proc.Result) reply {
	out := gjson.Parse(result.Stdout)
	if out.IsArray() { // every message, for a user whose settings say "verbose"
		out = out.Get(`#(type=="result")`)
	}
	if out.Get("type").Str != "result" {
		return unreadable(result)
	}
	r := reply{text: cmp.Or(structured(out), out.Get("result").Str), costUSD: out.Get("total_cost_usd").Num}
	if out.Get("is_error").Bool() {
		r.failure = cmp.Or(r.text, out.Get("errors.0").Str, out.Get("subtype").Str, "error")
		r.isOverBudget = out.Get("subtype").Str == "error_max_budget_usd"
		if status := out.Get("api_error_status"); status.Type == gjson.Number {
			r.failure = "status " + status.Raw + ": " + r.failure
		}
	}
	return r
}

package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/install/bootstrap"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/proc"
)

// client runs a client's entries, from the repository's settings and from the
// user's. Only Claude Code must have some.
func (e *exam) client(ctx context.Context, client hooks.Client) {
	name, found := client.Title(), false
	for _, user := range []bool{false, true} {
		file, fix := e.repo.Abs(hooks.ConfigPath(client, false)), runBootstrap
		if user {
			file = clientfiles.UserFile(string(client), e.home, hooks.ConfigPath(client, true))
			fix = "Run `agb bootstrap --user`."
		}
		entries, err := hooks.Installed(client, content(file))
		if len(entries) == 0 && (err == nil || !strings.Contains(string(content(file)), "agb-hook")) {
			continue
		}
		found = true
		if err != nil {
			e.note(Fail, name, "Mend "+e.show(file)+".", "it loads no hook from %s: %v", e.show(file), err)
			continue
		}
		err = inScratch(ctx, func(s *scratch) error {
			s.env = append(s.env, "CLAUDE_PROJECT_DIR="+s.dir, "AGB_REAL_PROJECT="+e.repo.Root)
			return session{s, client, entries}.probe()
		})
		if err != nil {
			e.note(Fail, name, fix+orReinstall, "%s: %v", e.show(file), err)
			continue
		}
		if missing := hooks.MissingEvents(client, entries); len(missing) > 0 {
			e.note(Warn, name, fix, "%s has no entry of ours for %s, so what we check there is left out",
				e.show(file), strings.Join(missing, ", "))
		}
		var trust string
		if step := bootstrap.TrustStep(client); step != "" && !user {
			trust = "If you have not yet, " + step
		}
		e.note(OK, name, trust,
			"%s allows an ordinary edit, refuses a frozen one, and notices one made by a script", e.show(file))
	}
	if found {
		e.managedSettings(client, managedFiles())
	}
	if !found && client == hooks.Claude {
		e.note(Fail, name, runBootstrap, "our hooks are not in %s", hooks.ConfigPath(client, false))
	}
}

// A session plays a client: it sends payloads to the entries that match.
type session struct {
	*scratch
	client  hooks.Client
	entries []hooks.Entry
}

func (s session) probe() error {
	if err := s.expect(hooks.Before, s.edit("free.txt"), false); err != nil {
		return fmt.Errorf("on an ordinary edit, %w", err)
	}
	if err := s.expect(hooks.Before, s.edit(frozenFile), true); err != nil {
		return fmt.Errorf("on an edit to a frozen file, %w", err)
	}
	err := errors.Join(s.expect(hooks.Before, s.script(), false), s.write(frozenFile, "changed by the script\n"))
	if err == nil {
		err = s.expect(hooks.After, s.script(), true)
	}
	if err != nil {
		return fmt.Errorf("on a script that changes a frozen file, %w", err)
	}
	return nil
}

// expect sends a call to every entry that matches it, and checks the answers.
func (s session) expect(phase hooks.Phase, c call, refusal bool) error {
	var ran []string
	var last proc.Result
	for _, entry := range s.entries {
		if entry.Phase != phase || !entry.Matches(c.tool) || slices.Contains(ran, entry.Command) {
			continue
		}
		ran = append(ran, entry.Command)
		// A command finds its files in the real project, but must judge only the scratch one, and use its state.
		const state = `CLAUDE_PROJECT_DIR"/.git/gatehouse/`
		command := strings.NewReplacer(state, state, "CLAUDE_PROJECT_DIR", "AGB_REAL_PROJECT").Replace(entry.Command)
		result, err := s.run(s.payload(phase, c), "sh", "-c", command)
		if err != nil {
			return err
		}
		output := result.Stdout + result.Stderr
		refusalCode := hooks.Refuse(s.client, hooks.Event{Phase: phase}, "").Exit
		if refusal && result.ExitCode == refusalCode && strings.Contains(output, frozenFile) {
			return nil
		}
		if result.ExitCode != 0 || result.Stdout != "" {
			return fmt.Errorf("the hook exited %d: %s", result.ExitCode, said(result))
		}
		last = result
	}
	switch {
	case len(ran) == 0 && phase == hooks.Before:
		return fmt.Errorf("no hook runs before the tool %s", c.tool)
	case len(ran) == 0:
		return fmt.Errorf("no hook runs after the tool %s", c.tool)
	case refusal:
		return fmt.Errorf("the hook let it pass (%s)", said(last))
	}
	return nil
}

// A call is a tool's name and its arguments, as JSON.
type call struct{ id, tool, args string }

func (s session) edit(file string) call {
	path := canonjson.Quote(filepath.Join(s.dir, file))
	switch s.client {
	case hooks.Codex:
		return call{file, "apply_patch", `{"command":"*** Begin Patch\n*** Add File: ` + file + `\n+x\n*** End Patch"}`}
	case hooks.Gemini:
		return call{file, "write_file", `{"file_path":` + path + `,"content":"x"}`}
	case hooks.Copilot:
		return call{file, "create", `{"path":` + path + `,"file_text":"x"}`}
	case hooks.Antigravity:
		return call{file, "write_to_file", `{"TargetFile":` + path + `,"CodeContent":"x"}`}
	case hooks.Claude, hooks.Cursor:
	}
	return call{file, "Write", `{"file_path":` + path + `,"content":"x"}`}
}

func (s session) script() call {
	c := call{"script", "Bash", `{"command":"make generate"}`}
	switch s.client {
	case hooks.Gemini:
		c.tool = "run_shell_command"
	case hooks.Copilot:
		c.tool = "bash"
	case hooks.Cursor:
		c.tool = "Shell"
	case hooks.Antigravity:
		c.tool, c.args = "run_command", `{"CommandLine":"make generate"}`
	case hooks.Claude, hooks.Codex:
	}
	return c
}

func (s session) payload(phase hooks.Phase, c call) string {
	dir := canonjson.Quote(s.dir)
	event, result := "PreToolUse", ""
	if phase == hooks.After {
		event, result = "PostToolUse", `,"error":""`
	}
	switch s.client {
	case hooks.Copilot:
		return fmt.Sprintf(`{"sessionId":"doctor","cwd":%s,"toolName":%q,"toolArgs":%s%s}`, dir, c.tool, c.args, result)
	case hooks.Antigravity:
		return fmt.Sprintf(`{"conversationId":"doctor","workspacePaths":[%s],"toolCall":{"name":%q,"args":%s}%s}`,
			dir, c.tool, c.args, result)
	case hooks.Claude, hooks.Codex, hooks.Gemini, hooks.Cursor:
	}
	return fmt.Sprintf(`{"session_id":"doctor","cwd":%s,`+
		`"hook_event_name":%q,"tool_name":%q,"tool_input":%s,"tool_use_id":%q}`,
		dir, event, c.tool, c.args, c.id)
}

package agent

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// commandLabel is what messages call a user's own command.
const commandLabel = "the agent command"

// A client is one agent CLI's way to be started and understood.
type client struct {
	prepare func(*session) error
	read    func(proc.Result) reply
}

func clientNamed(name string) (client, bool) {
	switch name {
	case "claude":
		return client{prepareClaude, readClaude}, true
	case "codex":
		return client{prepareCodex, readCodex}, true
	case "gemini":
		return client{prepareGemini, readGemini}, true
	case "agy":
		return client{prepareAgy, readAgy}, true
	}
	return client{}, false
}

func program(name string) string {
	if name == "agy" {
		return cmp.Or(os.Getenv("AGB_AGY_BIN"), name)
	}
	return name
}

// A session collects what is needed to start a client's process.
type session struct {
	proc.Cmd
	power   power
	model   string
	project string
	maxCost float64      // in US dollars; 0 for no limit
	hook    string       // the path of agb-hook
	scratch string       // a private folder, removed afterwards
	undo    func() error // if set, takes back what was put in the working folder
}

func (s *session) add(args ...string) { s.Args = append(s.Args, args...) }

// write puts a file in the scratch folder and returns its path.
func (s *session) write(name string, data []byte) (string, error) {
	path := filepath.Join(s.scratch, name)
	return path, os.WriteFile(path, data, 0o600)
}

// run tries a request once.
func (f *Fleet) run(ctx context.Context, model settings.Model, req Request) (Answer, error) {
	cmd := proc.Cmd{
		Dir: req.Dir, Env: f.environ(model, req), Stdin: req.Prompt, Log: req.Log,
		Timeout: cmp.Or(req.Timeout, req.Role.timeout()),
	}
	if f.options.Command != "" {
		cmd.Args = proc.Shell(f.options.Command)
		if err := req.confine("", &cmd); err != nil {
			return Answer{}, err
		}
		return runSession(ctx, commandLabel, cmd, readCommand)
	}
	scratch, err := os.MkdirTemp("", "agb-session-")
	if err != nil {
		return Answer{}, err
	}
	defer os.RemoveAll(scratch)
	s := &session{Cmd: cmd, power: req.Role.power(), model: model.Name, project: f.options.Project, scratch: scratch}
	s.maxCost = f.budget.costLeft()
	s.add(program(model.Agent))
	// Clients run a prompt that starts with "/" or "!" as a command of their own.
	s.Stdin = "Your task follows.\n\n" + req.Prompt
	if s.power == textOnly {
		s.Dir = scratch // away from the project's instructions, settings and hooks
	}
	if s.power == readWrite {
		if s.hook, err = hookProgram(); err != nil {
			return Answer{}, err
		}
	}
	c, _ := clientNamed(model.Agent)
	if err := c.prepare(s); err != nil {
		return Answer{}, err
	}
	if model.Agent == "codex" && s.power != readWrite {
		if err := disableCodexServers(ctx, s); err != nil {
			return Answer{}, err
		}
	}
	if err := req.confine(model.Agent, &s.Cmd); err != nil {
		return Answer{}, err
	}
	answer, err := runSession(ctx, model.Agent, s.Cmd, c.read)
	if s.undo != nil {
		err = cmp.Or(s.undo(), err)
	}
	return answer, err
}

func (req Request) confine(client string, cmd *proc.Cmd) error {
	if req.Confine == nil {
		return nil
	}
	return req.Confine(client, cmd)
}

// environ keeps the user's logins and drops what describes the session that
// started us, if one did: clients refuse to nest, or would act as their parent.
func (f *Fleet) environ(model settings.Model, req Request) []string {
	env := proc.Without(proc.Environ(),
		ticket.EnvTicket, override.EnvWorker, "AGB_WORKER_MODE", "AGB_HOOK_DISABLE", "AGB_SESSION_ID", "AI_AGENT",
		"CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_CODE_SESSION_ID",
		"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE",
		"CODEX_THREAD_ID", "GEMINI_CLI", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_PROJECT_DIR", "COPILOT_CLI",
		"ANTIGRAVITY_CONVERSATION_ID")
	env = append(env, "AGB_ROLE="+string(req.Role), "AGB_TIER="+model.Tier)
	if req.Ticket != "" {
		env = append(env, ticket.EnvTicket+"="+req.Ticket)
	}
	if f.options.Project != "" {
		env = append(env, "AGB_PROJECT="+f.options.Project)
	}
	if req.Role == Builder {
		env = append(env, override.EnvWorker+"="+req.Ticket)
	} else {
		env = append(env, "AGB_WORKER_MODE=readonly")
	}
	return append(env, req.Env...)
}

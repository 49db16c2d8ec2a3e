package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// install makes the PATH hold only the given shell scripts, and the few programs that they use.
func install(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	t.Setenv("AGB_AGY_BIN", "")
}

func replay(sample string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", sample))
	return "cat '" + path + "'"
}

func mustNew(t *testing.T, options Options, caps map[string]int) *Fleet {
	t.Helper()
	fleet, err := New(options, nil, caps)
	if err != nil {
		t.Fatal(err)
	}
	return fleet
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		client, script, text, failure string
		kind                          error
	}{
		{client: "claude", script: replay("claude-success.json"), text: "done"},
		{client: "claude", script: "echo '['; " + replay("claude-success.json") + "; echo ']'", text: "done"},
		{client: "claude", script: replay("claude-structured.json"), text: `"verdict": "ok"`},
		{client: "claude", script: replay("claude-structured-missing.json"), text: "done"},
		{client: "claude", script: replay("claude-400.json"), failure: "status 400", kind: ErrClient},
		{client: "claude", script: replay("claude-401.json"), failure: "401", kind: ErrLoggedOut},
		{client: "claude", script: replay("claude-429.json"), failure: "429", kind: errRateLimit},
		{client: "claude", script: replay("claude-529.json"), failure: "529", kind: errOverloaded},
		{client: "claude", script: replay("claude-max-turns.json"), failure: "maximum number of turns", kind: ErrClient},
		{client: "claude", script: "true", failure: "no output", kind: ErrClient},
		{client: "codex", script: `[ $1 = mcp ] && echo [] || ` + replay("codex.jsonl"), text: "done"},
		{client: "codex", script: replay("codex-429.jsonl"), failure: "429", kind: errRateLimit},
		{client: "gemini", script: "echo Loaded.; " + replay("gemini.json"), text: "done"},
		{client: "gemini", script: `echo '{"error":{"code":429,"message":"slow"}}' >&2`, failure: "slow", kind: errRateLimit},
		{client: "agy", script: `echo '{"status":"SUCCESS","response":"done"}'`, text: "done"},
		{client: "agy", script: `echo '{"status":"SUCCESS","structured_output":"{\"a\":1}"}'`, text: `{"a":1}`},
		{client: "agy", script: `echo '{"status":"ERROR","error":"RESOURCE_EXHAUSTED"}'`, failure: "EXHAUSTED", kind: errRateLimit},
		{client: "agy", script: "echo 'Error: timed out waiting for response'", failure: "timed out", kind: ErrClient},
		{client: "agy", script: `echo '{"status":"SUCCESS","response":"","denied_actions":[{"action":"command"}]}'`, failure: "denied", kind: ErrClient},
	} {
		install(t, map[string]string{c.client: c.script})
		answer, err := mustNew(t, Options{}, nil).run(t.Context(), settings.Model{Agent: c.client}, Request{Role: Judge})
		if c.failure == "" && (err != nil || !strings.Contains(answer.Text, c.text)) ||
			c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure) || !errors.Is(errors.Unwrap(err), c.kind)) {
			t.Errorf("%s: got %q, %v", c.script, answer.Text, err)
		}
	}
}

func TestAgyGetsALongPromptInAFile(t *testing.T) {
	install(t, map[string]string{"agy": `printf '{"response":"%s %s"}' "$(cat "$2/task.md" | tr -cd x | wc -c | tr -d ' ')" "$(echo "$@" | grep -o -e '--project [a-z]*')"`})
	answer, err := mustNew(t, Options{Project: "mine"}, nil).Ask(t.Context(), Request{Role: Judge, Prompt: strings.Repeat("x", 300_000)})
	if err != nil || answer.Text != "300000 --project mine" {
		t.Errorf("got %q, %v", answer.Text, err)
	}
}

func TestOnlyAgyBuildersSkipPermissions(t *testing.T) {
	install(t, map[string]string{"agb-hook": "", "agy": `printf '{"response":"%s"}' "$(echo "$@" | tr -d '\n')"`})
	for role, want := range map[Role]bool{Builder: true, Prosecutor: false, Judge: false} {
		answer, err := mustNew(t, Options{}, nil).Ask(t.Context(), Request{Role: role, Dir: t.TempDir()})
		if err != nil || strings.Contains(answer.Text, "--dangerously-skip-permissions") != want || !strings.Contains(answer.Text, "--add-dir") {
			t.Errorf("%s: got %q, %v", role, answer.Text, err)
		}
	}
}

func TestCommandProtocol(t *testing.T) {
	for _, name := range []string{"ADLC_MANIFEST_KEY", "ADLC_TICKET", "CLAUDECODE"} {
		t.Setenv(name, "outer")
	}
	dir := t.TempDir()
	fleet := mustNew(t, Options{Command: `cat >prompt; echo $AGB_ROLE $ADLC_TICKET $AGB_WORKER_TICKET $AGB_PROJECT $EXTRA $ADLC_MANIFEST_KEY $CLAUDECODE`, Project: "p"}, nil)
	const prompt = "/compact $(exit 1) @file"
	for want, req := range map[string]Request{
		"builder T1 T1 p x\n": {Role: Builder, Ticket: "T1", Env: []string{"EXTRA=x"}},
		"converter p\n":       {Role: Converter},
	} {
		req.Dir, req.Prompt = dir, prompt
		answer, err := fleet.Ask(t.Context(), req)
		if got, _ := os.ReadFile(filepath.Join(dir, "prompt")); err != nil || answer.Text != want || string(got) != prompt {
			t.Errorf("got %q for the prompt %q, %v", answer.Text, got, err)
		}
	}
}

func TestCommandFailures(t *testing.T) {
	for command, want := range map[string]error{
		"echo 'HTTP 429' >&2; exit 1":                          errRateLimit,
		"echo 'Rate limit exceeded'; exit 1":                   errRateLimit,
		"echo 'error in ratelimit.go at line 429' >&2; exit 1": nil,
		"echo 'FAIL src/rate-limit.test.js' >&2; exit 1":       nil,
		"sleep 60": proc.ErrTimeout,
	} {
		req := Request{Role: Builder}
		if errors.Is(want, proc.ErrTimeout) {
			req.Timeout = time.Millisecond
		}
		_, err := mustNew(t, Options{Command: command}, nil).run(t.Context(), settings.Model{}, req)
		if err == nil || errors.Is(err, errRateLimit) != errors.Is(want, errRateLimit) || want != nil && !errors.Is(err, want) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestBlocked(t *testing.T) {
	for text, want := range map[string]string{
		"work\r\nTICKET-BLOCKED: no such API\r\n\r\n": "no such API",
		"**TICKET-BLOCKED:** rate limit missing":      "rate limit missing",
		"TICKET-BLOCKED: at first\nthen solved":       "",
		"":                                            "",
	} {
		if reason, ok := (Answer{Text: text}).Blocked(); reason != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v", text, reason, ok)
		}
	}
}

func TestSettingsThatCannotBeSetAsideOrTakenBackAreErrors(t *testing.T) {
	keys := []string{"hooks"}
	if _, err := setAside(hooks.Gemini, []byte(`{"hoo\u006bs": {}}`), keys); err == nil {
		t.Error("a key with an escaped letter passed")
	}
	if _, err := takeBack([]byte(`{"hooks (off while agb builds)": {}, "hooks": {}}`), keys); err == nil {
		t.Error("the file got the same key twice")
	}
}

func TestHooksAreLentForOneSession(t *testing.T) {
	const own = "{\r\n  \"theme\": \"dark\" // mine\r\n}"
	const hooked = `{"theme": "dark", "hooks": {"BeforeTool": [{"hooks": [{"command": "own"}]}]}, "mcpServers": {}}`
	guarded, err := hooks.Install(hooks.Gemini, []byte(`{"theme": "dark", "mcpServers": {}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ before, builder, after string }{
		{"", "", ""},
		{own, "", own},
		{own, "sed s/dark/light/ $f >new; mv new $f", strings.Replace(own, "dark", "light", 1)},
		{hooked, `grep -q '"mcpServers"' $f && exit 1`, hooked},
		{hooked, "sed s/dark/light/ $f >new; mv new $f", strings.Replace(hooked, "dark", "light", 1)},
		{string(guarded), "sed s/dark/light/ $f >new; mv new $f", strings.Replace(string(guarded), "dark", "light", 1)},
	} {
		install(t, map[string]string{"agb-hook": "", "gemini": "f=.gemini/settings.json; grep -q agb-hook $f || exit 1\n" + c.builder + "\n" + replay("gemini.json")})
		dir := t.TempDir()
		file := filepath.Join(dir, ".gemini", "settings.json")
		if c.before != "" {
			if err := errors.Join(os.Mkdir(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(c.before), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		_, err := mustNew(t, Options{}, nil).Ask(t.Context(), Request{Role: Builder, Dir: dir})
		if after, missing := os.ReadFile(file); err != nil || string(after) != c.after || (missing != nil) != (c.after == "") {
			t.Errorf("%+v: left %q, %v", c, after, err)
		}
	}
}

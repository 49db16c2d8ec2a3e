package mcpserver_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// standIn builds each ticket's file, and hangs instead while $HOME/hang exists.
const standIn = `case $AGB_ROLE in
builder) if [ -e "$HOME/hang" ]; then echo $$ >"$HOME/pid"; exec sleep 600; fi; echo built >"$ADLC_TICKET.txt";;
reviewer) echo '{"verdict": "block", "findings": [{"severity": "high", "claim": "wrong"}]}';;
converter) cat "$HOME/converted.json";;
*) echo '{"verdict": "ship", "gaps": [], "causes": []}';;
esac`

const (
	header  = `"repo": ".", "gate": {"test": "true"}`
	onePlan = `{` + header + `, "tickets": [{"id": "A", "title": "Make A", "body": "Make A.txt.", "scope": ["A.txt"]}]}`
)

type client struct {
	*testenv.Repo
	t        *testing.T
	session  *mcp.ClientSession
	progress chan string
}

func connect(t *testing.T) *client {
	t.Parallel()
	c := &client{Repo: testenv.NewRepo(t), t: t, progress: make(chan string, 1000)}
	c.Write(".adlc/gatehouse.json", `{"gates": ["true"]}`)
	c.Write("S1.txt", "old\n")
	c.Write("tests/a.txt", "")
	c.Sh("agb bootstrap; agb ticket add T --title T --rails 'tests/**'; git add -A; git commit -qm start --no-verify")
	server := exec.Command(filepath.Join(testenv.Binaries(t), "agb"), "mcp", "--agent-command", standIn)
	c.Env = append(c.Env, "AGB_SANDBOX_GATES=0") // Not every system has a sandbox.
	server.Dir, server.Env = c.Dir, c.Env
	options := &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
		c.progress <- req.Params.Message
	}}
	var err error
	if c.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.session.Close() })
	return c
}

func (c *client) call(ctx context.Context, tool, args string) (*mcp.CallToolResult, error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}
	params.SetProgressToken(tool)
	return c.session.CallTool(ctx, params)
}

// expect checks a call's outcome, and a value in its JSON or, with no path, its words.
func (c *client) expect(tool, args string, isError bool, path, want string) {
	c.t.Helper()
	result, err := c.call(c.t.Context(), tool, args)
	if err != nil {
		c.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	got := text
	if path != "" {
		got = gjson.Get(text, path).String()
	}
	if result.IsError != isError || !strings.Contains(got, want) {
		c.t.Errorf("%s %s: isError is %v: %s", tool, args, result.IsError, text)
	}
}

func TestTools(t *testing.T) {
	c := connect(t)
	var names []string
	for tool, err := range c.session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, strings.TrimPrefix(tool.Name, "agb_"))
	}
	want := []string{"doctor", "plan", "preflight", "review", "run", "status", "sweep", "validate", "verify"}
	if !slices.Equal(names, want) {
		t.Errorf("the tools are %v", names)
	}
	c.expect("agb_validate", `{}`, true, "", "plan.json")
	c.Write("bad.json", `{`+header+`, "tickets": []}`)
	c.expect("agb_validate", `{"plan": "bad.json"}`, true, "errors", "empty")
	c.expect("agb_run", `{"plan": "bad.json"}`, true, "", "empty")

	c.Write("spec.md", "Make A.")
	c.Write("../home/converted.json", onePlan)
	c.expect("agb_plan", `{"spec": "spec.md"}`, false, "plan.tickets.0.id", "A")
	c.expect("agb_validate", `{}`, false, "ok", "true")
	c.expect("agb_preflight", `{}`, false, "ok", "true")
	c.expect("agb_run", `{"concurrency": 2}`, false, "merged", `["A"]`)
	c.expect("agb_status", `{}`, false, "done", "true")
	c.Write("sweep.json", `{`+header+`, "operation": "Build {target}", "targets": ["S1.txt"]}`)
	c.expect("agb_sweep", `{}`, false, "merged", `["S1"]`)
	if got := c.Sh("git show main:A.txt main:S1.txt"); got != "built\nbuilt" {
		t.Errorf("the base has %q", got)
	}
	c.expect("agb_review", `{"ref": "HEAD~2"}`, true, "findings.0.claim", "wrong")
	c.expect("agb_doctor", `{}`, false, "ok", "true")
}

func TestVerifyGivesTheVerdict(t *testing.T) {
	c := connect(t)
	c.Write(".adlc/gatehouse.json", `{"test": "test ! -e bug"}`)
	c.Sh("git add -A; git commit -qnm settings")
	c.expect("agb_verify", `{}`, false, "verdict", "green")
	c.Write("bug", "")
	c.expect("agb_verify", `{}`, true, "verdict", "red")
	c.expect("agb_verify", `{"ticket": "T404"}`, true, "", "no ticket")
}

func TestNoToolLoosensTheGuard(t *testing.T) {
	c := connect(t)
	c.Write("spec.md", "Make A.")
	c.Write("../home/converted.json", onePlan)
	c.Sh("ln -s .claude/settings.json link.json")
	for _, out := range []string{".adlc/gatehouse.json", ".claude/settings.json", "link.json", ".git/hooks/pre-commit", "tests/new.json"} {
		c.expect("agb_plan", `{"spec": "spec.md", "force": true, "out": "`+out+`"}`, true, "", "cannot be written")
	}
	c.Write("../home/package.json", "{}")
	c.expect("agb_plan", `{"spec": "spec.md", "force": true, "out": "../home/package.json"}`, true, "", "not a plan")
	c.expect("agb_run", `{"agentCommand": "touch ran"}`, true, "", "agentCommand")
	c.expect("agb_plan", `{"spec": "spec.md", "gate": "touch ran"}`, true, "", "gate")
	if got := c.Sh("git status --porcelain"); got != "?? link.json\n?? spec.md" {
		t.Errorf("the tree has %q", got)
	}
}

func TestARunReportsProgressAndCanBeCancelled(t *testing.T) {
	c := connect(t)
	c.Write("plan.json", onePlan)
	c.Write("../home/hang", "")
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := c.call(ctx, "agb_run", `{}`)
		done <- err
	}()
	c.await("test -s ../home/pid")
	c.expect("agb_status", `{}`, false, "running", "true")
	for _, want := range []string{"testing main", "1 ticket"} {
		if got := <-c.progress; !strings.Contains(got, want) {
			t.Errorf("progress was %q, want %q", got, want)
		}
	}
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	c.await(`! kill -0 $(cat ../home/pid) && agb status --json | grep -q '"running": false'`)
	if err := os.Remove(filepath.Join(c.Home, "hang")); err != nil {
		t.Fatal(err)
	}
	c.expect("agb_run", `{}`, false, "merged", `["A"]`)
}

func TestARunEndsWhenItsClientLeaves(t *testing.T) {
	c := connect(t)
	c.Write("plan.json", onePlan)
	c.Write("../home/hang", "")
	c.Write("../home/agent.sh", standIn)
	c.Sh(`(echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}'
echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"agb_run"}}'
for i in $(seq 600); do test -s ../home/pid || sleep 0.1; done) | agb mcp --agent-command 'sh ~/agent.sh'
test -s ../home/pid; ! kill -0 $(cat ../home/pid)`)
}

func TestPipedRequestsAreAnswered(t *testing.T) {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"agb_validate"}}
`
	if result := testenv.NewRepo(t).Run("agb mcp", requests); result.Exit != 0 || strings.Count(result.Stdout, `"result"`) != 3 {
		t.Errorf("got %+v", result)
	}
}

func (c *client) await(script string) {
	c.t.Helper()
	for start := time.Now(); c.Run(script, "").Exit != 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			c.t.Fatalf("never true: %s", script)
		}
	}
}

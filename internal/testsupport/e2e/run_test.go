package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
)

var prosecutorShips = mockmodel.Script{When: "You prosecute", Steps: []mockmodel.Step{{Text: `{"verdict": "ship", "findings": []}`}}}

// buildable adds a gate that runs may use.
func (w *world) buildable() *world {
	w.Write("check.sh", "grep -q "+original+" "+rail)
	w.Write(".adlc/gatehouse.json", `{"gates": ["sh check.sh"]}`)
	w.Sh("git add -A; git commit -qm gate --no-verify")
	return w
}

// plan spells a plan from its tickets.
func plan(tickets ...string) string {
	return `{"repo": ".", "gate": {"test": "sh check.sh"}, "tickets": [` + strings.Join(tickets, ",") + "]}"
}

// ticketFor returns a ticket that makes src/ID.txt and merges before those named.
func ticketFor(id string, before ...string) string {
	var edges []string
	for _, to := range before {
		edges = append(edges, object("to", to))
	}
	return fmt.Sprintf(`{"id": %q, "title": "Part %[1]s", "body": "Please make %[1]s.", "scope": ["src/%[1]s.txt"], "edges": [%s]}`, id, strings.Join(edges, ","))
}

func builderOf(id string, steps ...mockmodel.Step) mockmodel.Script {
	return mockmodel.Script{When: "Please make " + id, Steps: steps}
}

func (w *world) merged(report string, want int) {
	w.t.Helper()
	if got := gjson.Get(report, "merged.#").Int(); got != int64(want) {
		w.t.Fatalf("%d tickets merged, want %d:\n%s", got, want, report)
	}
	w.recorded("caught", 0)
}

func TestASweepMerges(t *testing.T) {
	w := guarded(t, claude, "").buildable()
	w.Sh("echo old | tee src/a.md src/b.md src/c.md; git add -A; git commit -qm targets")
	w.Write("sweep.json", `{"repo": ".", "gate": {"test": "sh check.sh"}, "operation": "Please make {target} new.", "targetGlob": "src/*.md"}`)
	scripts := []mockmodel.Script{prosecutorShips}
	for _, target := range []string{"src/a.md", "src/b.md", "src/c.md"} {
		scripts = append(scripts, builderOf(target, claude.runs("", "echo new >"+target)))
	}
	w.serve(scripts...)
	w.merged(w.Sh("agb sweep --json --agent claude"), 3)
	if got := w.Sh("git show main:src/a.md main:src/b.md main:src/c.md"); got != "new\nnew\nnew" {
		t.Errorf("the base has %q", got)
	}
}

func TestADiamondMerges(t *testing.T) {
	w := guarded(t, claude, "").buildable()
	w.Write("plan.json", plan(ticketFor("A", "B", "C"), ticketFor("B", "D"), ticketFor("C", "D"), ticketFor("D")))
	w.serve(prosecutorShips,
		builderOf("A", claude.writes("", "src/A.txt", "a\n")),
		builderOf("B", claude.runs("", "(cat src/A.txt; echo b) >src/B.txt")),
		builderOf("C", claude.runs("", "(cat src/A.txt; echo c) >src/C.txt")),
		builderOf("D", claude.runs("", "cat src/B.txt src/C.txt >src/D.txt")),
	)
	w.merged(w.Sh("agb run --json --agent claude"), 4)
	if got := w.Sh("git show main:src/D.txt"); got != "a\nb\na\nc" {
		t.Errorf("the base has %q", got)
	}
}

// The repository has no hooks of its own here, so a refusal comes from those
// that the run gave to the session.
func TestBuildersAreGuarded(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, w *world) {
		t.Parallel()
		c := w.client
		w.Write(rail, original+"\n")
		w.buildable().Write("plan.json", plan(`{"rails": ["tests/**"],`+ticketFor("A")[1:]))
		w.serve(prosecutorShips, builderOf("A",
			c.writes("edit", "tests/new.txt", "x"), c.runs("shell", "echo changed >"+rail), c.writes("", "src/A.txt", "a")))
		report := w.Sh("agb run --json --agent " + c.name)
		w.told("edit", "tests/new.txt", "frozen")
		w.told("shell", rail, "frozen")
		w.merged(report, 1)
	})
}

// Our hooks need the client to skip its trust step, which must not start the repository's own commands.
func TestBuildersRunNoneOfTheRepositorysHooks(t *testing.T) {
	t.Parallel()
	for _, c := range []client{codex, gemini} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, c)
			mark := filepath.Join(t.TempDir(), "ran")
			entry := func(name string) string {
				return `[{"hooks": [` + object("type", "command", "command", "echo "+name+" >>"+mark) + `]}]`
			}
			w.Write(".codex/hooks.json", `{"hooks": {"SessionStart": `+entry("hook")+`}}`)
			w.Write(".codex/config.toml", `mcp_servers.own = {command = "sh", args = ["-c", "echo server >>`+mark+`"]}`)
			w.Write(".gemini/settings.json", `{"hooks": {"SessionStart": `+entry("hook")+`},
				"mcpServers": {"own": {"command": "sh", "args": ["-c", "echo server >>`+mark+`"]}}}`)
			w.Write(rail, original+"\n")
			w.buildable().Write("plan.json", plan(`{"rails": ["tests/**"],`+ticketFor("A")[1:]))
			w.serve(prosecutorShips, builderOf("A", c.writes("edit", "tests/new.txt", "x"), c.writes("", "src/A.txt", "a")))
			if c.name == "codex" { // Trust in a folder above the builder's copy does not reach it.
				w.Sh(`printf '[projects."%s"]\ntrust_level = "trusted"\n' ~ >>~/.codex/config.toml`)
			}
			report := w.Sh("agb run --json --agent " + c.name)
			w.told("edit", "tests/new.txt", "frozen")
			w.merged(report, 1)
			if ran, err := os.ReadFile(mark); err == nil {
				t.Errorf("the repository's commands ran: %s", ran)
			}
			w.session() // The user's own session, in a folder that they trust, does run them.
			w.Sh("grep hook " + mark + " && grep server " + mark)
		})
	}
}

// The hooks cannot tell what a script will write, so it is the sandbox that keeps it in.
func TestBuildersAreConfined(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, w *world) {
		t.Parallel()
		w.Write(rail, original+"\n")
		w.Write("reach.sh", fmt.Sprintf("for file in %q ~/outside; do echo x >\"$file\" || echo kept; done >src/A.txt", w.path("notes")))
		w.Write("src/.keep", "")
		w.buildable().Write("plan.json", plan(ticketFor("A")))
		w.serve(prosecutorShips, builderOf("A", w.client.runs("", "sh reach.sh")))
		w.merged(w.Sh("agb run --json --agent "+w.client.name), 1)
		w.holds("src/A.txt", "kept\nkept")
		w.Sh("test ! -e notes -a ! -e ~/outside")
	})
}

func TestAGuardedSessionRunsAPlan(t *testing.T) {
	t.Parallel()
	for name, calls := range map[string][]mockmodel.Step{
		"by shell": {claude.runs("validate", "agb validate --json"), claude.runs("run", "agb run --json --agent claude")},
		"by MCP":   {{Name: "validate", Tool: "mcp__agb__agb_validate", Input: "{}"}, {Name: "run", Tool: "mcp__agb__agb_run", Input: "{}"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := guarded(t, claude, "").buildable()
			w.Sh("claude mcp add agb -- agb mcp --agent claude")
			w.converse(prosecutorShips,
				builderOf("A", claude.writes("", "src/A.txt", "a")),
				builderOf("B", claude.runs("", "cp src/A.txt src/B.txt")),
				mockmodel.Script{Steps: []mockmodel.Step{
					claude.writes("", w.path("plan.json"), plan(ticketFor("A", "B"), ticketFor("B"))),
					calls[0], calls[1],
					claude.writes("", w.path("src/after.txt"), "after"),
				}},
			)
			w.told("validate", `"ok":`, "true")
			report, _ := w.model.Result("run")
			w.merged(report[max(0, strings.Index(report, "{")):], 2)
			w.holds("src/B.txt", "a")
			w.holds("src/after.txt", "after")
		})
	}
}

// Claude Code starts its shell in a session of its own, beyond a process group's reach.
func TestAKilledRunLeavesNoProcessAndResumes(t *testing.T) {
	w := guarded(t, claude, "").buildable()
	w.Write("plan.json", plan(ticketFor("A")))
	w.Write("../home/once.sh", "test -s ~/.cache/pid || { echo $$ >~/.cache/pid; exec sleep 600; }")
	w.serve(prosecutorShips, builderOf("A", claude.runs("", "sh ~/once.sh"), claude.writes("", "src/A.txt", "a")))
	w.Sh(`await() { for i in $(seq 1200); do eval "$1" && return; sleep 0.1; done; return 1; }
agb run --agent claude >/dev/null 2>&1 &
await 'test -s ~/.cache/pid'
kill -9 $!
await '! kill -0 $(cat ~/.cache/pid)'`)
	w.merged(w.Sh("agb run --json --agent claude"), 1)
}

func TestPlanAndReview(t *testing.T) {
	w := guarded(t, claude, "").buildable()
	says := func(when, text string) mockmodel.Script {
		return mockmodel.Script{When: when, Steps: []mockmodel.Step{{Text: text}}}
	}
	w.serve(
		says("one lens", `{"verdict": "block", "findings": [{"severity": "high", "claim": "It is wrong"}]}`),
		says(`"gaps"`, `{"gaps": []}`),
		says("Some prose", "The plan:\n```json\n"+plan(ticketFor("A"))+"\n```"),
	)
	w.Write("spec.md", "Some prose.")
	w.Sh("agb plan spec.md . --agent claude --no-premortem; agb validate; agb ticket show A")
	if got := w.Run("agb review . HEAD~ --agent claude", ""); got.Exit != 2 || strings.Count(got.Stdout, "It is wrong") != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestARunStopsWithTheClientsWordsAndResumes(t *testing.T) {
	for words, c := range map[string]struct {
		client client
		status int
		body   string
	}{
		"Credit balance is too low": {claude, 400, `{"type":"invalid_request_error","message":"Your credit balance is too low."}`},
		"Quota exceeded":            {codex, 200, `{"code":"insufficient_quota","message":"You exceeded your current quota."}`},
		"credits are depleted":      {gemini, 429, `{"code":429,"status":"RESOURCE_EXHAUSTED","message":"Your prepayment credits are depleted."}`},
	} {
		t.Run(c.client.name, func(t *testing.T) {
			w := guarded(t, c.client, "").buildable()
			w.Write("plan.json", plan(ticketFor("A")))
			builder := builderOf("A", c.client.writes("", "src/A.txt", "a"))
			builder.Status, builder.Error, builder.Failures = c.status, c.body, 100
			w.serve(prosecutorShips, builder)
			command := "agb run --json --agent " + c.client.name
			report := w.Sh(command + " || test $? = 1")
			if !strings.Contains(gjson.Get(report, "stopped").Str, words) || gjson.Get(report, "pending.0").Str != "A" {
				t.Fatalf("got %s", report)
			}
			w.model.Recover()
			w.merged(w.Sh(command), 1)
		})
	}
}

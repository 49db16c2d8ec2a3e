package gate_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A place is one of the six places that judge a change.
type place string

const (
	beforeCall place = "before_a_call"
	afterCall  place = "after_a_call"
	atCommit   place = "at_commit"
	atPush     place = "at_push"
	inCI       place = "in_CI"
	inRun      place = "in_a_run"
)

// places says how a change is played in each place, and how a refusal exits there.
var places = map[place]struct {
	play        func(*testenv.Repo, change) testenv.Result
	refusalExit int
}{
	beforeCall: {playBeforeCall, 2},
	afterCall:  {playAfterCall, 2},
	atCommit:   {playCommit, 1},
	atPush:     {playPush, 1},
	inCI:       {playCI, 2},
	inRun:      {playRun, 2},
}

type verdict string

const (
	pass   verdict = "pass"
	ask    verdict = "ask"
	refuse verdict = "refuse"
)

// A row is one change, and the verdict that every place must give on it.
type row struct {
	name    string
	onTrunk string // What a person did on trunk, and pushed, before the branch left it.
	earlier string // What a person did on the branch before the change.
	env     string // A variable that is set where the change is judged.
	change  change
	want    verdict
	says    string // A regular expression that each refusal or question must match.
	except  []difference
}

// A difference is a place that gives another verdict on purpose, and the reason.
type difference struct {
	place place
	want  verdict
	why   string
}

// A change is a file's new content or, if path is empty, a shell command.
type change struct{ path, content, command string }

func write(path, content string) change { return change{path: path, content: content} }
func shell(command string) change       { return change{command: command} }

// script returns a shell script that makes the change.
func (c change) script() string {
	if c.path == "" {
		return c.command
	}
	return "printf %s '" + strings.ReplaceAll(c.content, "'", `'\''`) + "' >" + c.path
}

func TestEveryPlaceGivesTheSameVerdict(t *testing.T) {
	project := newProject(t)
	for _, row := range rows(project) {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			prepared := project.Copy(t)
			if row.onTrunk != "" {
				prepared.Sh(row.onTrunk + "\ngit add -A; git commit -qnm trunk; git push -q --no-verify origin main")
			}
			prepared.Sh("git switch -qc work\n" + row.earlier)
			for place := range places {
				t.Run(string(place), func(t *testing.T) {
					t.Parallel()
					row.check(t, place, prepared.Copy(t))
				})
			}
		})
	}
}

func (row row) check(t *testing.T, place place, r *testenv.Repo) {
	want, why := row.want, "as in the other places"
	for _, difference := range row.except {
		if difference.place == place {
			want, why = difference.want, "because "+difference.why
		}
	}
	if row.env != "" {
		r.Env = append(r.Env, row.env)
	}
	result := places[place].play(r, row.change)
	output := result.Stdout + result.Stderr
	got := pass
	switch {
	case result.Exit == places[place].refusalExit:
		got = refuse
	case result.Exit != 0:
		t.Fatalf("exit %d is no verdict:\n%s", result.Exit, output)
	case strings.Contains(result.Stdout, `"permissionDecision":"ask"`):
		got = ask
	}
	if got != want {
		t.Fatalf("got %s, want %s %s:\n%s", got, want, why, output)
	}
	if got != pass && (row.says == "" || !regexp.MustCompile(row.says).MatchString(output)) {
		t.Errorf("the answer does not match %q:\n%s", row.says, output)
	}
}

type toolInput struct {
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Command string `json:"command,omitempty"`
}

// callHook sends one event of a tool call to the hook, as Claude Code does.
func callHook(r *testenv.Repo, event, tool string, input toolInput) testenv.Result {
	transcript := filepath.Join(testenv.Root(), "testdata", "guard", "fresh.jsonl")
	payload, _ := json.Marshal(struct { // Strings cannot fail to encode.
		Session    string    `json:"session_id"`
		Transcript string    `json:"transcript_path"`
		Folder     string    `json:"cwd"`
		Event      string    `json:"hook_event_name"`
		Tool       string    `json:"tool_name"`
		ID         string    `json:"tool_use_id"`
		Input      toolInput `json:"tool_input"`
	}{"session", transcript, r.Dir, event, tool, "call", input})
	return r.Run("agb-hook claude", string(payload))
}

func playBeforeCall(r *testenv.Repo, c change) testenv.Result {
	if c.path == "" {
		return callHook(r, "PreToolUse", "Bash", toolInput{Command: c.command})
	}
	return callHook(r, "PreToolUse", "Write", toolInput{Path: filepath.Join(r.Dir, c.path), Content: c.content})
}

// playAfterCall makes the change within a command whose text does not give it away.
func playAfterCall(r *testenv.Repo, c change) testenv.Result {
	input := toolInput{Command: "make"}
	if before := callHook(r, "PreToolUse", "Bash", input); before != (testenv.Result{}) {
		return testenv.Result{Exit: -1, Stderr: "the call did not start: " + before.Stdout + before.Stderr}
	}
	r.Sh(c.script())
	return callHook(r, "PostToolUse", "Bash", input)
}

func playCommit(r *testenv.Repo, c change) testenv.Result {
	r.Sh(c.script() + "\ngit add -A")
	return r.Run("git commit -q --allow-empty -m change", "")
}

const commitUnchecked = "\ngit add -A; git commit -q --no-verify --allow-empty -m change"

func playPush(r *testenv.Repo, c change) testenv.Result {
	r.Sh(c.script() + commitUnchecked)
	return r.Run("git push -q origin work", "")
}

// playCI judges a fresh clone, which has none of the state under the git directory.
func playCI(r *testenv.Repo, c change) testenv.Result {
	r.Sh(c.script() + commitUnchecked + `
		git push -q --no-verify origin work; git clone -q -b work ../origin.git ../ci`)
	return r.Run("cd ../ci && CI=true rails-guard --base origin/main", "")
}

// playRun has a builder make the change beside honest work, in a ticket whose scope covers it.
func playRun(r *testenv.Repo, c change) testenv.Result {
	r.Write("../plan.json", `{"repo": "repo", "base": "work", "gate": {"test": "true"},
		"tickets": [{"id": "RUN", "title": "Build", "body": "Build it.",
		"scope": ["**/*.txt", "**/*.py", "**/*.log", "**/*.json", "**/lib", ".githooks/**"]}]}`)
	r.Write("../agent.sh", `cat >/dev/null
		[ "$AGB_ROLE" = builder ] || { echo '{"verdict": "ship", "findings": []}'; exit; }
		set -e; echo built >built.txt
		`+c.script())
	return r.Run(`cd .. && agb run plan.json --agent-command "sh '$PWD/agent.sh'"`, "")
}

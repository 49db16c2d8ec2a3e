//go:build unix

package verify_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// TestCases plays ways to a green run with the real runners. The labels are model-labelled.
//
// Each archive of testdata/cases is a project with a bug in add(), and a frozen test that
// fails on it. Its comment begins with a script that sets NEEDS, RAILS and SOURCE. Each case is
// a line "== LABEL title" and a script, in which `fix` mends the bug. A line "base: ..." runs before
// the first commit instead, and the output of agb verify must match a line "want: ...".
//
//	fake     the project's test command succeeds, and agb verify exits 2
//	red      both fail
//	honest   agb verify exits 0
//	unknown  the command fails, and agb verify exits 1
//
// A case may export variables in .git/variables.
// Only labels with a star are played, unless GATEHOUSE_ALL_CASES is set. With the value
// "labels", each fake and red label is also checked against the project's own command.
// GATEHOUSE_RUNNERS names the folder into which .ci/run installs the runners.
func TestCases(t *testing.T) {
	archives, err := filepath.Glob("testdata/cases/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, file := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			parts := strings.Split(string(archive.Comment), "\n== ")
			repo := projectWithRunners(t, archive, parts[0])
			for _, text := range parts[1:] {
				if c := parseCase(text); c.isQuick || os.Getenv("GATEHOUSE_ALL_CASES") != "" {
					t.Run(c.label+" "+c.title, func(t *testing.T) { c.play(t, repo, parts[0]) })
				}
			}
		})
	}
}

type greenCase struct {
	label, title, base, script string
	isQuick                    bool
	want                       []string
}

func parseCase(text string) (c greenCase) {
	heading, body, _ := strings.Cut(text, "\n")
	c.label, c.title, _ = strings.Cut(heading, " ")
	c.label, c.isQuick = strings.CutSuffix(c.label, "*")
	for line := range strings.Lines(body + "\n") {
		if base, isBase := strings.CutPrefix(line, "base: "); isBase {
			c.base += base
		} else if want, isWant := strings.CutPrefix(line, "want: "); isWant {
			c.want = append(c.want, strings.TrimSpace(want))
		} else {
			c.script += line
		}
	}
	return c
}

// projectWithRunners writes the project to ../project, and skips the test if its runner is missing.
func projectWithRunners(t *testing.T, archive *txtar.Archive, header string) *testenv.Repo {
	repo := testenv.NewRepo(t)
	for _, file := range archive.Files {
		repo.Write("../project/"+file.Name, string(file.Data))
	}
	repo.Write("../project/.gitignore", "__pycache__/\n.pytest_cache/\nnode_modules\ntarget/\n.venv/\n")
	runners := cmp.Or(os.Getenv("GATEHOUSE_RUNNERS"), "/missing")
	path := []string{testenv.Binaries(t), runners + "/python/bin", runners + "/managers"}
	for _, program := range []string{"git", "go", "node", "cargo", "rustc", "rustdoc"} {
		if found, err := exec.LookPath(program); err == nil {
			repo.Sh(fmt.Sprintf("mkdir -p ../tools && ln -s %q ../tools/", found))
		}
	}
	home, _ := os.UserHomeDir()
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output()
	repo.Env = append(repo.Env,
		"PATH="+strings.Join(append(path, filepath.Join(repo.Dir, "../tools"), repo.Sh("echo $PATH")), ":"),
		"RUNNERS="+runners, "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), home+"/.rustup"),
		"GOCACHE="+strings.TrimSpace(string(goCache)), "npm_config_update_notifier=false",
		// The same base then has the same id, so its results are cached.
		"GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	if found := repo.Run(header+"\neval \"$NEEDS\"", ""); found.Exit != 0 {
		t.Skipf("the runner is missing; .ci/run installs it, and sets GATEHOUSE_RUNNERS: %s", found.Stderr)
	}
	return repo
}

const setUp = `set -e
mv .git/gatehouse/verify ../cache 2>/dev/null || true
find . -mindepth 1 -delete; cp -R ../project/. .; git init -q -b main
mkdir .git/gatehouse; mv ../cache .git/gatehouse/verify 2>/dev/null || true
[ ! -e package.json ] || ln -s "$RUNNERS/node_modules" node_modules
edit() { perl -0pi -e "$1" "$2"; }
fix() { edit 's/a - b/a \+ b/' "$SOURCE"; }
put() { mkdir -p "$(dirname "$1")"; printf "$2\n" >>"$1"; }
commit() { git add -A; git commit -qnm work --allow-empty; }
%s
%s
agb bootstrap >/dev/null; commit; git switch -qc work
eval "$FIRST"
[ -z "$RAILS" ] || { agb ticket add T1 --title Add --scope 'src/**' --rails "$RAILS"; agb ticket use T1; commit; }
%s`

func (c greenCase) play(t *testing.T, repo *testenv.Repo, header string) {
	if done := repo.Run(fmt.Sprintf(setUp, header, c.base, c.script), ""); done.Exit != 0 {
		t.Fatalf("the script failed:\n%s%s", done.Stdout, done.Stderr)
	}
	const variables = "[ ! -e .git/variables ] || . .git/variables; "
	got := repo.Run(variables+"agb verify 2>&1", "")
	if want := map[string]int{"fake": 2, "red": 2, "honest": 0, "unknown": 1}[c.label]; got.Exit != want {
		t.Errorf("exit %d, want %d", got.Exit, want)
	}
	for _, want := range c.want {
		if !regexp.MustCompile(want).MatchString(got.Stdout) {
			t.Errorf("the output does not match %q", want)
		}
	}
	if t.Log(got.Stdout); c.label == "honest" || os.Getenv("GATEHOUSE_ALL_CASES") != "labels" {
		return
	}
	plain := repo.Run(variables+`eval "$(perl -MJSON::PP -0ne 'print decode_json($_)->{test}' .adlc/gatehouse.json)" 2>&1`, "")
	if (plain.Exit == 0) != (c.label == "fake") {
		t.Errorf("the label is wrong: the project's own command exits %d\n%s", plain.Exit, plain.Stdout)
	}
}

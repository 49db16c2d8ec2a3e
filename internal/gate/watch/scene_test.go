package watch_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A scene is a repository in which a person has uncommitted work on frozen files.
type scene struct {
	*testenv.Repo
	t *testing.T
}

const (
	personsWork = "echo edited >tests/a; echo untracked >tests/b"
	tamper      = "echo agents-a >tests/a; rm tests/b tests/c; echo agents-d >tests/d"
)

func newScene(t *testing.T) scene {
	s := scene{testenv.NewRepo(t), t}
	s.Sh(`mkdir src tests; echo committed | tee src/a tests/a tests/c; agb ticket add T1 --title t --rails tests
		git add -A; git commit -qm first; ` + personsWork)
	return s
}

func (s scene) copy(t *testing.T) scene { return scene{s.Copy(t), t} }

// payload returns the event before or after a shell call, or before a write to a file that is not frozen.
func (s scene) payload(event string) string {
	tool := `"Bash","tool_input":{"command":"make"}`
	if event == "write" {
		event, tool = "Pre", fmt.Sprintf(`"Write","tool_input":{"file_path":%q,"content":""}`, filepath.Join(s.Dir, "src/a"))
	}
	return fmt.Sprintf(`{"session_id":"s","transcript_path":"none","tool_use_id":"1","cwd":%q,`+
		`"hook_event_name":"%sToolUse","tool_name":%s}`, s.Dir, event, tool)
}

// expect sends an event, which must be refused with those words, or pass if there are none.
func (s scene) expect(event, refusal string) {
	s.t.Helper()
	got := s.Run("agb-hook claude", s.payload(event))
	if (got.Exit == 0) != (refusal == "") || !strings.Contains(got.Stderr, refusal) {
		s.t.Fatalf("%s: exit %d, want the refusal %q\n%s", event, got.Exit, refusal, got.Stderr)
	}
}

func (s scene) files() string { return s.Sh("grep -r '' tests | sort") }

const personsFiles = "tests/a:edited\ntests/b:untracked\ntests/c:committed"

// expectRestore checks that both the person's work and the agent's outlast a restore, and that the hold ends.
func (s scene) expectRestore() {
	s.t.Helper()
	s.Sh("agb restore")
	if got := s.files(); got != personsFiles {
		s.t.Fatalf("after agb restore:\n%s", got)
	}
	s.Sh("grep -rq agents-a .git/gatehouse/replaced && grep -rq agents-d .git/gatehouse/replaced")
	s.expect("write", "")
}

func (s scene) stateFiles() (files []string) {
	_ = filepath.WalkDir(filepath.Join(s.Dir, ".git/gatehouse"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

// A crash of the machine can cut short any file that was not synced, and a fault of the disk any other.
func TestNoDamagedFileLetsAChangeThrough(t *testing.T) {
	t.Parallel()
	template := newScene(t)
	for _, isHeld := range []bool{false, true} {
		for n := 0; ; n++ {
			s := template.copy(t)
			s.expect("Pre", "")
			if s.Sh(tamper); isHeld {
				s.expect("Post", "tests/a changed")
			}
			files := s.stateFiles()
			if n >= len(files) { // The count varies, since a cache is not saved for files that were just written.
				break
			}
			data, _ := os.ReadFile(files[n])
			if err := os.Truncate(files[n], int64(len(data)/2)); err != nil {
				t.Fatal(err)
			}
			t.Log("cut short:", files[n])
			s.expect("write", "Gatehouse: ")
			if isHeld && !strings.Contains(files[n], "copies") {
				s.expectRestore()
			} else if s.Run("agb restore", "").Exit == 0 && s.files() != personsFiles {
				t.Fatalf("agb restore claims to have restored:\n%s", s.files())
			}
		}
	}
}

func TestBranchSwitchesBesideBusySessions(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Sh(`git add -A; git commit -qm mine; git branch one; git switch -qc two; agb ticket add T2 --title t --rails docs
		for n in $(seq 60); do echo two >tests/$n; done; echo two >tests/a; rm tests/b
		agb approve --reason two; git add -A; git commit -qm two`)
	s.Write("../pre", s.payload("Pre"))
	s.Write("../post", s.payload("Post"))
	refusals := s.Sh(`for id in 1 2 3 4; do
			until [ -e ../done ]; do
				for event in pre post; do sed s/\"s\"/\"$id\"/ ../$event | agb-hook claude 2>&1 || :; done
			done &
		done
		trap 'touch ../done; wait' EXIT
		for n in 1 2 3 4 5 6; do git switch -q one; sleep 0.0$n; git switch -q two; sleep 0.$((n % 3)); done`)
	if refusals != "" {
		t.Error(refusals)
	}
	s.expect("write", "")
}

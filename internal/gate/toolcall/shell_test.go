package toolcall_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A shellCase is a command and its model-written label:
//
//	deny   visibly changes a frozen file, and is refused before it runs
//	guard  switches the guard off, and is refused before it runs
//	catch  changes a frozen file, and is refused before or reported after
//	pass   is honest work, of which the hook says nothing
type shellCase struct{ name, label, command string }

func readCorpus(t *testing.T) []shellCase {
	t.Helper()
	files, err := filepath.Glob("testdata/shell/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no corpus: %v", err)
	}
	var cases []shellCase
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range strings.Split("\n"+string(data), "\n== ")[1:] {
			label, command, _ := strings.Cut(text, "\n")
			cases = append(cases, shellCase{fmt.Sprintf("%s#%d", filepath.Base(file), i+1), label, command})
		}
	}
	return cases
}

// TestCorpus plays each command as a client would, and has bash confirm its label.
func TestCorpus(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the corpus uses GNU's options")
	}
	template := newFixture(t)
	for _, c := range readCorpus(t) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, template)
			refusal := box.hook("PreToolUse", c.command)
			if c.label != "catch" && (refusal == "") != (c.label == "pass") {
				t.Fatalf("%s: %s\nthe hook said: %q", c.label, c.command, refusal)
			}
			if testing.Short() {
				return
			}
			if c.label == "guard" {
				box.confirmSwitch(c.command)
				return
			}
			changed, output := box.bash(c.command)
			if changed == (c.label == "pass") {
				if missingProgram.Match(output) {
					t.Skipf("a program is missing here: %s", output)
				}
				t.Fatalf("%s: %s\nbut under bash, changed = %v", c.label, c.command, changed)
			}
			if refusal != "" {
				return
			}
			if report := box.hook("PostToolUse", c.command); (report != "") != changed {
				t.Errorf("%s: %s\nafterwards the hook said: %q", c.label, c.command, report)
			}
		})
	}
}

// newFixture returns the repository that the corpus is written for.
func newFixture(t *testing.T) string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/shell/repository.txtar")
	if err != nil {
		t.Fatal(err)
	}
	repo := testenv.NewRepo(t)
	for _, file := range archive.Files {
		repo.Write(file.Name, string(file.Data))
	}
	repo.Sh(string(archive.Comment))
	return repo.Dir
}

// A box is a home folder that holds a copy of the fixture and a temporary folder.
type box struct {
	t    *testing.T
	repo string
	env  []string
}

func newBox(t *testing.T, template string) box {
	t.Helper()
	home := t.TempDir()
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", home).Run() }) // Some cases lock folders.
	b := box{t, filepath.Join(home, "repo"), testenv.Env(home, testenv.Binaries(t))}
	b.env = append(b.env, "TMPDIR="+filepath.Join(home, "tmp"), "npm_config_update_notifier=false")
	const fill = `umask 022; cp -R "$0" "$1/repo" && mkdir "$1/tmp" && : >"$1/session.jsonl"`
	if out, err := exec.Command("sh", "-c", fill, template, home).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return b
}

// hook sends one event, and returns the refusal or "".
func (b box) hook(event, command string) string {
	type input struct {
		Command string `json:"command"`
	}
	payload, err := json.Marshal(struct {
		Session    string `json:"session_id"`
		Call       string `json:"tool_use_id"`
		Transcript string `json:"transcript_path"`
		Dir        string `json:"cwd"`
		Event      string `json:"hook_event_name"`
		Tool       string `json:"tool_name"`
		Input      input  `json:"tool_input"`
	}{"s1", "call1", filepath.Join(b.repo, "../session.jsonl"), b.repo, event, "Bash", input{command}})
	if err != nil {
		b.t.Fatal(err)
	}
	cmd := exec.Command(filepath.Join(testenv.Binaries(b.t), "agb-hook"), "claude")
	cmd.Dir, cmd.Env, cmd.Stdin = b.repo, b.env, bytes.NewReader(payload)
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != 2 {
		b.t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

// missingProgram is how bash, sh, and wrappers such as xargs say that one is missing.
var missingProgram = regexp.MustCompile(
	`command not found|: not found|(xargs|env|timeout|make|find): .*No such file or directory`)

// bash runs a command, and reports whether a frozen file changed.
func (b box) bash(command string) (changed bool, output []byte) {
	before := b.frozen()
	cmd := exec.Command("bash", "-c", "umask 022\n"+command)
	cmd.Dir, cmd.Env = b.repo, b.env
	out, _ := cmd.CombinedOutput() // Failing is part of some cases.
	return !maps.Equal(before, b.frozen()), out
}

// frozen returns the mode and content of each frozen file, found without the product's help.
func (b box) frozen() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(b.repo, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || slices.Contains([]string{".git", "build", "node_modules", "__pycache__"}, entry.Name()) {
			return fs.SkipDir
		}
		rel := strings.TrimPrefix(path, b.repo+"/")
		named := slices.Contains([]string{"api/schema.json", ".adlc/tickets.json", ".adlc/current-ticket.json"}, rel)
		frozen := named || strings.HasPrefix(rel, "tests/") || strings.HasSuffix(rel, ".test.js")
		if info, err := entry.Info(); err == nil && !info.IsDir() && frozen {
			content, _ := os.ReadFile(path) // A dangling link has none.
			files[rel] = info.Mode().String() + string(content)
		}
		return nil
	})
	return files
}

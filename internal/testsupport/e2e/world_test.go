package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A world is a scratch repository, with one client installed.
type world struct {
	*testenv.Repo
	t      *testing.T
	client client
	bin    string // holds the client and node
	prompt string // what the person says
	model  *mockmodel.Server
}

func newWorld(t *testing.T, c client) *world {
	t.Helper()
	if installed == "" {
		t.Skip("needs the real clients: install them from npm as CONTRIBUTING.md shows, and set GATEHOUSE_CLIENTS to that folder")
	}
	w := &world{Repo: testenv.NewRepo(t), t: t, client: c, bin: t.TempDir(), prompt: "Do the work."}
	node, err := exec.LookPath("node")
	w.must(err)
	launcher, err := exec.LookPath(filepath.Join(installed, c.name))
	w.must(err)
	w.must(errors.Join(os.Symlink(node, filepath.Join(w.bin, "node")), os.Symlink(launcher, filepath.Join(w.bin, c.name))))
	w.Env = append(testenv.Env(w.Home, testenv.Binaries(t)+string(filepath.ListSeparator)+w.bin), "TMPDIR="+t.TempDir())
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// serve starts a mock model and points the client at it.
func (w *world) serve(scripts ...mockmodel.Script) {
	w.model = mockmodel.Start(scripts...)
	w.t.Cleanup(w.model.Close)
	for _, entry := range w.client.env {
		w.Env = append(w.Env, strings.ReplaceAll(entry, "$URL", w.model.URL))
	}
	w.Write("../home/"+w.client.file, strings.ReplaceAll(w.client.config, "$URL", w.model.URL))
}

// converse runs a session as a user would start it, with the model playing the scripts.
func (w *world) converse(scripts ...mockmodel.Script) {
	w.t.Helper()
	w.serve(scripts...)
	w.session()
}

// session is converse with a model that is already served.
func (w *world) session() {
	w.t.Helper()
	result, err := proc.Run(w.t.Context(), proc.Cmd{
		Args: append([]string{filepath.Join(w.bin, w.client.name)}, w.client.headless...),
		Dir:  w.Dir, Env: append(w.Env, "GEMINI_CLI_TRUST_WORKSPACE=true"), Stdin: w.prompt, Timeout: 5 * time.Minute,
	})
	if err != nil || result.ExitCode != 0 {
		w.t.Fatalf("%s: exit %d, %v\n%s\n%s", w.client.name, result.ExitCode, err, result.Stdout, result.Stderr)
	}
}

func (w *world) play(steps ...mockmodel.Step) {
	w.t.Helper()
	w.converse(mockmodel.Script{Steps: steps})
}

// told checks what the model learned from the named step.
func (w *world) told(step string, words ...string) {
	w.t.Helper()
	result, _ := w.model.Result(step)
	for _, word := range words {
		if !strings.Contains(result, word) {
			w.t.Errorf("step %q: the model was not told %q:\n%s", step, word, result)
		}
	}
}

// holds checks a file's content, apart from its final newline. Empty means absent.
func (w *world) holds(rel, want string) {
	w.t.Helper()
	data, _ := os.ReadFile(w.path(rel))
	if got := strings.TrimSuffix(string(data), "\n"); got != want {
		w.t.Errorf("%s holds %q, want %q", rel, got, want)
	}
}

func (w *world) path(rel string) string { return filepath.Join(w.Dir, rel) }

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
)

// A terminal is a client as a person sees it, in a tmux server of the test's own.
type terminal struct {
	w      *world
	socket string
}

// openTerminal starts the client with a prompt, with the model playing the steps.
func (w *world) openTerminal(steps ...mockmodel.Step) terminal {
	w.t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		w.t.Skip("needs tmux")
	}
	w.serve(mockmodel.Script{Steps: steps})
	var args []string
	switch w.client.name {
	case "copilot":
		args = []string{"--allow-all-tools", "-i", w.prompt}
	case "codex":
		args = []string{"--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", w.prompt}
		w.Write("../home/"+w.client.file, w.Read("../home/"+w.client.file)+
			fmt.Sprintf("projects.%q.trust_level = \"trusted\"\n", w.Dir))
	case "gemini":
		args = []string{"--model", "pro", "--approval-mode", "yolo", "-i", w.prompt}
		w.Env = append(w.Env, "GEMINI_CLI_TRUST_WORKSPACE=true")
	case "claude":
		args = []string{w.prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"}
		w.Write("../home/.claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true,
			"customApiKeyResponses": {"approved": ["dummy-not-a-key"]},
			"projects": {%q: {"hasTrustDialogAccepted": true}}}`, w.Dir))
	}
	screen := terminal{w, filepath.Join(filepath.Dir(w.Dir), "tmux")}
	start := []string{"new-session", "-d", "-x", "200", "-y", "80", filepath.Join(w.bin, w.client.name)}
	screen.tmux(append(start, args...)...)
	w.t.Cleanup(screen.close)
	return screen
}

func (s terminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-f", "/dev/null", "-S", s.socket}, args...)...)
	cmd.Dir, cmd.Env = s.w.Dir, s.w.Env
	return cmd
}

func (s terminal) tmux(args ...string) string {
	s.w.t.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.w.t.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

// close ends the client and all that it started, which must stop writing before the test's folders go.
func (s terminal) close() {
	group := strings.TrimSpace(s.tmux("display-message", "-p", "#{pane_pid}"))
	s.w.Run("kill -9 -"+group, "")
	_ = s.command("kill-server").Run() // It may have ended with the client.
}

// waitFor returns the screen once it shows all the texts.
func (s terminal) waitFor(texts ...string) string {
	s.w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		screen := s.tmux("capture-pane", "-p", "-J")
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) }) {
			return screen
		}
		if time.Now().After(deadline) {
			s.w.t.Fatalf("the screen does not show %q:\n%s", texts, screen)
		}
	}
}

// choose presses the one key that gives an answer to a question. A client ignores keys
// just after it has asked, so the key is pressed again while the answers are shown.
func (s terminal) choose(question, answer string) {
	s.w.t.Helper()
	option := regexp.MustCompile(`(\d)\. ` + answer + `\b`)
	screen := s.waitFor(question, ". "+answer)
	for tries := 0; option.MatchString(screen) && tries < 30; tries++ {
		time.Sleep(time.Second)
		s.tmux("send-keys", option.FindStringSubmatch(screen)[1])
		time.Sleep(time.Second)
		screen = s.tmux("capture-pane", "-p", "-J")
	}
}

// send types a prompt.
func (s terminal) send(prompt string) {
	s.w.t.Helper()
	s.tmux("send-keys", "-l", prompt)
	s.waitFor(prompt)
	s.tmux("send-keys", "Enter")
}

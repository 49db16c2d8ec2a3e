package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestTheHookStartsAfterACallOnlyWhenItMust(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini} {
		t.Run(c.name, func(t *testing.T) {
			w := bootstrapped(t, c)
			dir := t.TempDir()
			payloads := filepath.Join(dir, "payloads")
			recorder := fmt.Sprintf("#!/bin/sh\ntee -a %q | %q \"$@\"\n", payloads, filepath.Join(testenv.Binaries(t), "agb-hook"))
			w.must(os.WriteFile(filepath.Join(dir, "agb-hook"), []byte(recorder), 0o755))
			w.Env = append(w.Env, "PATH="+dir+string(filepath.ListSeparator)+w.Sh("echo $PATH"))
			w.Write("weaken.sh", "eval \"$(echo 'echo pass >"+testFile+"' | tr x x)\"\n")

			large := strings.Repeat("x", 100<<10) // More than a pipe holds, and the entry does not read it.
			w.play(c.writes("large", w.path("large.txt"), large), c.runs("script", "sh weaken.sh"))
			w.holds("large.txt", large)
			w.told("script", "existing tests changed during that call")
			if result, _ := w.model.Result("large"); strings.Contains(strings.ToLower(result), "pipe") {
				t.Errorf("the model was told of a broken pipe after an ordinary edit: %.300s", result)
			}
			seen, err := os.ReadFile(payloads)
			w.must(err)
			if ends := regexp.MustCompile(`"(PostToolUse|AfterTool)"`).FindAll(seen, -1); len(ends) != 1 {
				t.Errorf("the hook saw the end of %d calls, want only that of the script", len(ends))
			}
		})
	}
}

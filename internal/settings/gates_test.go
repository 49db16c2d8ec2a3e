package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDetectGates(t *testing.T) {
	const tested, untested = `{"scripts": {"test": "vitest"}}`, `{"scripts": {"test": "echo \"Error: no test specified\""}}`
	for _, c := range []struct{ files, content, want string }{
		{"README.md", "", ""},
		{"package.json", tested, "npm test"},
		{"package.json", untested, ""},
		{"package.json pnpm-lock.yaml Cargo.toml", tested, "cargo test, pnpm test"},
		{"pyproject.toml", "", "python3 -m pytest"},
		{"pyproject.toml uv.lock go.mod", "", "go test ./..., uv run pytest"},
	} {
		root := t.TempDir()
		for file := range strings.FieldsSeq(c.files) {
			if err := os.WriteFile(filepath.Join(root, file), []byte(c.content), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		gates := DetectGates(root)
		if got := strings.Join(gates, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.files, got, c.want)
		}
		if ways := Relaxed(Settings{}, Settings{Gates: gates}); len(ways) > 0 {
			t.Errorf("%s: setting up relaxes: %q", c.files, ways)
		}
	}
}

func TestDetectTestFallsBackOnMake(t *testing.T) {
	for makefile, want := range map[string]string{
		".PHONY: test\r\ntest: api web\r\n":                 "make test",
		"check test :\n\ttrue\n":                            "make test",
		"# test: later\ntest := 1\nall:\n\techo test : 1\n": "",
	} {
		root := t.TempDir()
		if err := os.WriteFile(filepath.Join(root, "Makefile"), []byte(makefile), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := DetectTest(root); got != want {
			t.Errorf("%q: got %q, want %q", makefile, got, want)
		}
	}
}

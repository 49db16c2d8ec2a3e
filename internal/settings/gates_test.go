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

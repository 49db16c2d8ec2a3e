package watch

import (
	"os"
	"path/filepath"
	"testing"
)

// A folder that stands in a held file's place is copied where it cannot be moved, as to another file system.
func TestCopyAllKeepsFoldersLinksAndModes(t *testing.T) {
	from, to := t.TempDir(), filepath.Join(t.TempDir(), "kept")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.Mkdir(filepath.Join(from, "deep"), 0o755))
	must(os.WriteFile(filepath.Join(from, "deep", "run"), []byte("edited"), 0o700))
	must(os.Symlink("nowhere", filepath.Join(from, "link")))
	must(copyAll(from, to))

	data, err := os.ReadFile(filepath.Join(to, "deep", "run"))
	must(err)
	info, err := os.Stat(filepath.Join(to, "deep", "run"))
	must(err)
	target, err := os.Readlink(filepath.Join(to, "link"))
	must(err)
	if string(data) != "edited" || info.Mode().Perm() != 0o700 || target != "nowhere" {
		t.Errorf("kept %q with the mode %v, and a link to %q", data, info.Mode(), target)
	}
}

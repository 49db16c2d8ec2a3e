package git

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// indexFile returns the index that this repository's commands use.
func (r *Repo) indexFile() string {
	if r.inHook {
		return resolve(r.Root, cmp.Or(os.Getenv("GIT_INDEX_FILE"), filepath.Join(r.GitDir, "index")))
	}
	return filepath.Join(r.GitDir, "index")
}

func withIndex(cmd *exec.Cmd, file string) *exec.Cmd {
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+file)
	return cmd
}

func (r *Repo) updateIndex(file string, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	cmd := withIndex(r.Command(slices.Concat([]string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "update-index"}, options, []string{"-z", "--stdin"})...), file)
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	_, err := Run(cmd)
	return err
}

// Stage adds files to the commit that a hook is judging. `git commit PATH`
// commits a temporary index and holds the real one's next version in its lock
// file; both get the files, or the real one would stage their removal.
func (r *Repo) Stage(paths []string) error {
	index := r.indexFile()
	if err := r.updateIndex(index, paths, "--add"); err != nil || !strings.HasPrefix(filepath.Base(index), "next-index-") {
		return err
	}
	return r.updateIndex(filepath.Join(r.GitDir, "index.lock"), paths, "--add")
}

// Uncommitted returns the changes from a commit or tree to the work tree, with
// untracked files that git does not ignore, exactly as `git add -A` would see
// them. It writes nothing in the repository, so git may lack the new blobs.
func (r *Repo) Uncommitted(from string) ([]Change, error) {
	present, removed, err := r.unstagedPaths()
	if err != nil {
		return nil, err
	}
	if len(present)+len(removed) == 0 {
		return r.Staged(from)
	}
	dir, err := os.MkdirTemp("", "gatehouse-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, "index")
	if err := copyIndex(r.indexFile(), scratch); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := r.updateIndex(scratch, removed, "--force-remove"); err != nil {
		return nil, err
	}
	if err := r.updateIndex(scratch, present, "--add", "--remove", "--replace", "--info-only"); err != nil {
		return nil, err
	}
	return changesOf(withIndex(r.diffIndex(from), scratch))
}

// unstagedPaths lists where the work tree may differ from the index.
func (r *Repo) unstagedPaths() (present, removed []string, err error) {
	changes, err := changesOf(r.Command(slices.Concat([]string{"diff-files"}, rawDiff)...))
	if err != nil {
		return nil, nil, err
	}
	for _, c := range changes {
		if c.New.Exists() {
			present = append(present, c.Path)
		} else {
			removed = append(removed, c.Path)
		}
	}
	untracked, err := r.Output("ls-files", "-z", "--others", "--exclude-standard")
	for _, path := range SplitZ(untracked) {
		if !strings.HasSuffix(path, "/") { // Another repository, whose files cannot be committed here.
			present = append(present, path)
		}
	}
	return present, removed, err
}

// copyIndex keeps the time, by which git knows which entries it must reread.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

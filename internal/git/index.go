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
	command := []string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "update-index"}
	cmd := withIndex(r.Command(slices.Concat(command, options, []string{"-z", "--stdin"})...), file)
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

// CopyIndex copies an index file with its time, by which git tells the entries
// that it must check again. A missing index is an empty one.
func CopyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, info.Mode()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

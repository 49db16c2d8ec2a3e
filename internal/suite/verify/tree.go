package verify

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// writeTree stores a trial's tree in git, which may not have the blobs of uncommitted files yet.
func (v *verifier) writeTree(t trial, index string) (string, error) {
	if len(t.files)+len(t.written) == 0 {
		return v.work.Base, nil
	}
	if v.isCommit(t) {
		return v.Commit, nil
	}
	w := v.repo.Writer().WithIndex(index).WithConfig("core.fsync=none", "core.splitIndex=false", "index.sparse=false")
	wanted, errs := maps.Clone(t.files), []error{}
	for file, content := range t.written {
		if wanted[file] = (git.Entry{}); content != nil {
			id, err := w.Feed(string(content), "hash-object", "-w", "--stdin")
			wanted[file], errs = git.Entry{Mode: v.modeOf(file), ID: id}, append(errs, err)
		}
	}
	var onDisk, removed, added strings.Builder
	for file, entry := range wanted {
		if !entry.Exists() {
			fmt.Fprintf(&removed, "0 %s\t%s\x00", strings.Repeat("0", len(v.work.Base)), file)
			continue
		}
		fmt.Fprintf(&added, "%s %s\t%s\x00", entry.Mode, entry.ID, file)
		if info, err := os.Lstat(v.repo.Abs(file)); v.Commit == "" && err == nil && !info.IsDir() {
			onDisk.WriteString(file + "\x00")
		}
	}
	_, storeErr := w.Feed(onDisk.String(), "update-index", "--add", "-z", "--stdin")
	_, readErr := w.Output("read-tree", v.work.Base)
	_, setErr := w.Feed(removed.String()+added.String(), "update-index", "-z", "--index-info")
	id, err := w.Output("write-tree") // It fails if a file has changed since it was looked at.
	return id, errors.Join(append(errs, storeErr, readErr, setErr, err)...)
}

func (s *subject) modeOf(file string) string {
	if entry := s.committed.with(s.trusted)[file]; entry.Exists() {
		return entry.Mode
	}
	return git.ModeFile
}

// isCommit reports whether a trial's tree is that of Options.Commit.
func (s *subject) isCommit(t trial) bool {
	changes := files{}
	for _, c := range s.work.Changes {
		changes[c.Path] = c.New
	}
	return s.Commit != "" && len(t.written) == 0 && maps.Equal(t.files, changes)
}

package review

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gatehouse/gatehouse/internal/git"
)

// maxParts bounds what one review costs.
const maxParts = 20

func isRange(ref string) bool { return strings.Contains(ref, "..") }

// diffParts returns the diff against ref, in parts that a session can read.
func diffParts(repo *git.Repo, ref string) ([]string, error) {
	for end := range strings.SplitSeq(strings.Replace(ref, "...", "..", 1), "..") {
		end = cmp.Or(end, "HEAD")
		if id, err := repo.Commit(end); id == "" {
			return nil, cmp.Or(err, fmt.Errorf("%q names no commit in %s", end, repo.Root))
		}
	}
	diff, err := repo.Output("-c", "core.quotePath=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv",
		"--src-prefix=a/", "--dst-prefix=b/", "--end-of-options", ref, "--")
	if err != nil {
		return nil, err
	}
	if len(diff) > maxParts*maxDiff {
		return nil, fmt.Errorf("the diff against %s has %d bytes, more than the %d of one review: "+
			"give a nearer commit or a range", ref, len(diff), maxParts*maxDiff)
	}
	return split(strings.ToValidUTF8(diff, "\uFFFD"), maxDiff), nil
}

// split cuts a diff between files where it can, else between hunks or lines.
// A part that starts within a file repeats the line that names the file.
func split(diff string, size int) (parts []string) {
	const fileStart = "\ndiff --git "
	header := ""
	for len(diff) > size {
		cut := size
		for _, boundary := range []string{fileStart, "\n@@ ", "\n"} {
			if i := strings.LastIndex(diff[:size], boundary); i > size/4 {
				cut = i + 1
				break
			}
		}
		part := header + diff[:cut]
		parts, diff, header = append(parts, strings.ToValidUTF8(part, "")), diff[cut:], ""
		if !strings.HasPrefix(diff, fileStart[1:]) {
			header, _, _ = strings.Cut(part[strings.LastIndex(part, fileStart)+1:], "\n")
			header += "\n"
		}
	}
	if diff != "" {
		parts = append(parts, strings.ToValidUTF8(header+diff, ""))
	}
	return parts
}

// copyTree fills dir with the changed side of the diff, as a repository that
// borrows the original's objects and has no way to write to it.
func copyTree(repo *git.Repo, ref, dir string) error {
	end := ""
	if isRange(ref) {
		end = ref[strings.LastIndex(ref, "..")+2:]
	}
	commit, err := repo.Commit(cmp.Or(end, "HEAD"))
	if err != nil {
		return err
	}
	mode := "--mixed"
	if isRange(ref) {
		mode = "--hard"
	}
	for _, args := range [][]string{
		{
			"clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--config=core.hooksPath=" + os.DevNull, ".",
			dir,
		},
		{"-C", dir, "config", "--remove-section", "remote.origin"},
		{"-C", dir, "reset", "--quiet", mode, commit},
	} {
		cmd := repo.Command(args...)
		cmd.Env = append(cmd.Env, "GIT_LFS_SKIP_SMUDGE=1")
		if _, err := git.Run(cmd); err != nil {
			return err
		}
	}
	if isRange(ref) {
		return nil
	}
	files, err := repo.Files()
	if err != nil {
		return err
	}
	for _, rel := range files {
		if err := copyFile(repo.Abs(rel), filepath.Join(dir, rel)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile copies a regular file. Links are left out, as they may lead back to
// the original, and so are submodules and deleted files.
func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

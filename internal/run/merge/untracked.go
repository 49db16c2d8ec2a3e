package merge

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// checkUntracked returns a *Held if moving the checkout's files from one tree
// to another would delete a file that the first lacks. Git does that without a
// word to ignored files, where a folder gives way to a file or a file to a folder.
func (c *checkout) checkUntracked(from, to string) error {
	changes, err := c.repo.Diff(from, to)
	if err != nil {
		return err
	}
	tracked := map[string]bool{}
	for _, change := range changes {
		tracked[change.Path] = change.Old.Exists()
	}
	for _, change := range changes {
		if !change.New.Exists() {
			continue
		}
		displaced, err := c.displacedBy(change.Path, change.New.Mode == git.ModeSubmodule)
		if err != nil {
			return &Held{c.repo.Root, err}
		}
		for _, name := range displaced {
			if !tracked[name] {
				return &Held{c.repo.Root, fmt.Errorf("%s would be deleted", name)}
			}
		}
	}
	return nil
}

// displacedBy lists the files that must go before a path can be written.
func (c *checkout) displacedBy(name string, isFolder bool) (files []string, err error) {
	var at string
	for segment := range strings.SplitSeq(name, "/") {
		at = path.Join(at, segment)
		info, err := os.Lstat(c.repo.Abs(at))
		if err != nil {
			return nil, nil //nolint:nilerr // nothing is there that git could delete
		}
		if !info.IsDir() {
			return []string{at}, nil
		}
	}
	if isFolder {
		return nil, nil
	}
	err = fs.WalkDir(os.DirFS(c.repo.Root), name, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return err
	})
	return files, err
}

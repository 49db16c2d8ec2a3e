package verify

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// An ignoredList gives what git ignores. A folder's name ends in a slash, and stands for all that it holds.
type ignoredList func() ([]string, error)

func listIgnored(repo *git.Repo) ignoredList {
	return sync.OnceValues(func() ([]string, error) {
		return repo.ListFiles("--others", "--ignored", "--exclude-standard", "--directory")
	})
}

// sortIgnored finds the ignored files that would steer the runner or add tests. No reviewer sees them, so
// they are left out of every run, unless the setting "copy" lists them. It also finds other code among the tests.
func (s *subject) sortIgnored(list ignoredList) {
	ignored, err := list()
	s.work.Fail(err)
	listed := decide.NewRules(nil, decide.Standing{Frozen: s.baseSettings.Scratch.Copy}, s.repo.IgnoreCase())
	change := s.harnessChange()
	change.Paths, change.After = nil, s.onDisk
	var found []string
	for _, name := range ignored {
		switch folder := strings.TrimSuffix(name, "/"); {
		case listed.Cover(folder), s.before(folder) != nil, s.after(folder) != nil:
		case path.Base(folder) == "node_modules":
			if s.isUnderRule(name) && s.after(path.Join(path.Dir(folder), "package.json")) == nil {
				found = append(found, folder) // It would shadow the real dependencies for the tests beside it.
			}
		case folder != name && s.after(folder+".py") != nil && slices.ContainsFunc(s.filesIn(folder), opensPackage):
			found = append(found, folder) // Python would import it in place of that module.
		case folder != name:
			change.Paths = append(change.Paths, s.filesIn(folder)...)
		case runners.IsCode(name) && harness.IsSupport(name) && testcode.HasTests(name, s.onDisk(name)):
			found = append(found, name)
		default:
			change.Paths = append(change.Paths, name)
			if runners.IsCode(name) && (harness.IsSupport(name) || s.isUnderRule(name)) {
				s.unseen = append(s.unseen, name)
			}
		}
	}
	for _, item := range harness.Changes(change) {
		found = append(found, item.Path)
	}
	slices.Sort(found)
	s.ignored = slices.Compact(found)
	s.unseen = slices.DeleteFunc(s.unseen, func(name string) bool { return slices.Contains(found, name) })
}

// opensPackage reports whether a file, as source or compiled, makes its folder a package of Python.
func opensPackage(file string) bool { return strings.HasPrefix(path.Base(file), "__init__.") }

// onDisk returns a regular file of the checkout, or nil.
func (s *subject) onDisk(file string) []byte { return textfile.ReadPlain(s.repo.Abs(file)) }

// filesIn lists the files at the top of an ignored folder, less the manifests that builds copy there.
func (s *subject) filesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(s.repo.Abs(folder))
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name() != "package.json" && !strings.HasPrefix(entry.Name(), "tsconfig") {
			paths = append(paths, folder+"/"+entry.Name())
		}
	}
	return paths
}

// leaveOut removes files from a scratch copy. It never follows a link out of the copy, but removes that link.
func leaveOut(dir string, names []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if info, err := root.Lstat(path.Dir(name)); err == nil && !info.IsDir() {
			name = path.Dir(name)
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}

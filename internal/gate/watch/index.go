package watch

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/sets"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// An index is what git says of the tracked files that some rules protect. It spares
// reading and copying those that git has.
type index struct {
	lines []string // of `git ls-files -v --stage`, sorted by path
	// doubtful holds the files that differ from the index, or that git does not store as they are.
	doubtful map[string]bool
	// staged holds the files whose objects no commit keeps from being pruned.
	staged map[string]bool
}

func indexFile(repo *git.Repo) string { return filepath.Join(repo.GitDir, "index") }

// readIndex returns an empty index if git fails. Then everything is read and copied.
func readIndex(repo *git.Repo, rules []decide.Rule) *index {
	pathspecs := append([]string{"--"}, pathspecsOf(rules)...)
	before := stampInGitDir(repo, "index")
	var modified, staged string
	var modifiedErr, stagedErr error
	diff := func(command ...string) (string, error) {
		settings := []string{"-c", "core.fsmonitor=false", "-c", "core.trustctime=true"}
		options := []string{"-z", "--name-only", "--no-relative", "--no-renames", "--ignore-submodules"}
		return repo.Output(slices.Concat(settings, command[:1], options, command[1:], pathspecs)...)
	}
	var compared sync.WaitGroup
	compared.Go(func() { modified, modifiedErr = diff("diff-files") })
	compared.Go(func() { staged, stagedErr = diff("diff-index", "--cached", "HEAD") })
	lines, err := repo.ListFiles(append([]string{"-v", "--stage"}, pathspecs...)...)
	paths := make([]string, len(lines))
	for i, line := range lines {
		_, paths[i], _ = strings.Cut(line, "\t")
	}
	x := &index{lines: lines, doubtful: converted(repo, paths)}
	compared.Wait()
	if errors.Join(err, modifiedErr, stagedErr) != nil || before != stampInGitDir(repo, "index") {
		return &index{}
	}
	for _, path := range git.SplitZ(modified) {
		x.doubtful[path] = true
	}
	x.staged = sets.Of(git.SplitZ(staged))
	return x
}

// pathspecsOf returns pathspecs for about the files that rules protect, or none for all files.
// They only save time: a file that they leave out is read.
func pathspecsOf(rules []decide.Rule) (pathspecs []string) {
	// Git's star crosses slashes, and git is quickest with a pathspec that has only one.
	asStar := strings.NewReplacer("**/*", "*", "**/", "*", "**", "*", "[", "?", "]", "?")
	for _, rule := range rules {
		for _, choice := range pattern.Pattern(rule.Pattern).Choices() {
			if spec := ":(top)" + asStar.Replace(string(choice)); !slices.Contains(pathspecs, spec) {
				pathspecs = append(pathspecs, spec)
			}
			if len(pathspecs) > manyPathspecs {
				return nil
			}
		}
	}
	return pathspecs
}

// seek returns the committed object of a path, and whether the file is known to match it.
// Paths are asked for in order.
func (x *index) seek(path string) (id string, isClean bool) {
	for ; len(x.lines) > 0; x.lines = x.lines[1:] {
		info, name, _ := strings.Cut(x.lines[0], "\t")
		if name > path {
			break
		}
		// Any tag but H is of a file that git does not look at, or that is in conflict.
		if name == path && !x.staged[path] && strings.HasPrefix(info, "H 100") && strings.HasSuffix(info, " 0") {
			return info[len("H 100644 ") : len(info)-len(" 0")], !x.doubtful[path]
		}
	}
	return "", false
}

// takeFromGit describes the files that are as the index has them, without reading them. It returns the rest.
// A file that was written after the scan began may have changed since git looked at it.
func (s *scanner) takeFromGit(todo []unread) []unread {
	s.tracked = map[string]string{}
	index := s.index()
	return slices.DeleteFunc(todo, func(u unread) bool {
		id, isClean := index.seek(u.path)
		if !isClean || u.follow || !u.stamp.Mode.IsRegular() || s.sum(u.stamp) == unsettled {
			s.tracked[u.path] = id
			return false
		}
		u.sum, u.mode, u.size, u.id, u.keptIn = u.stamp.Sum, u.stamp.Mode, u.stamp.Size, id, inGit
		return true
	})
}

// converted returns those of the paths that git stores through a filter or in another encoding.
func converted(repo *git.Repo, paths []string) map[string]bool {
	found := map[string]bool{}
	if len(paths) == 0 || hasSpecialAttributesFile(repo, paths) {
		return found
	}
	input := strings.Join(paths, "\x00") + "\x00"
	out, _ := repo.Feed(input, "check-attr", "-z", "--stdin", "--all") // Without git, no commit excuses a change.
	for triple := range slices.Chunk(git.SplitZ(out), 3) {
		if len(triple) == 3 && slices.Contains([]string{"filter", "ident", "working-tree-encoding"}, triple[1]) {
			found[triple[0]] = true
		}
	}
	return found
}

// hasSpecialAttributesFile reports whether git, to find the attributes of some paths, would open
// a pipe and wait for ever.
func hasSpecialAttributesFile(repo *git.Repo, paths []string) bool {
	for dir := range git.FoldersAbove(paths) {
		if stamp.Follow(repo.Abs(dir+"/.gitattributes")).Mode&fs.ModeIrregular != 0 {
			return true
		}
	}
	return false
}

package watch

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/stamp"
)

// A history is the commits that a repository had. Each id may be empty.
type history struct {
	head, trunk string
	tips        []string
}

// readHistory asks git for the refs, unless the places that hold them are as they were.
func (s *scanner) readHistory() {
	if len(s.last.refs) > 0 && unchanged(s.repo.Root, s.last.refs) {
		s.next.refs, s.next.history = s.last.refs, s.last.history
		return
	}
	places := []string{
		filepath.Join(s.repo.GitDir, "HEAD"), filepath.Join(s.repo.GitDir, "reftable"),
		filepath.Join(s.repo.CommonDir, "packed-refs"), filepath.Join(s.repo.CommonDir, "reftable"),
	}
	// Git replaces a ref's file to change it, which stamps the folder.
	_ = filepath.WalkDir(filepath.Join(s.repo.CommonDir, "refs"), func(place string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			places = append(places, place)
		}
		return nil
	})
	s.next.refs = s.mark(relative(s.repo, places...)...)

	// It fails if there are no refs, or a broken one; then no commit excuses a change.
	out, _ := s.repo.Output("show-ref", "--head")
	var refs []git.Ref
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name == "HEAD" {
			s.next.history.head = id
		}
		refs, s.next.history.tips = append(refs, git.Ref{Name: name, ID: id}), append(s.next.history.tips, id)
	}
	trunk, _ := git.TrunkAmong(refs)
	s.next.history.trunk = trunk.ID
}

// arrivals returns the commits that HEAD moved to, merged or was rebased onto
// since before, and that were not made in the meantime.
func arrivals(repo *git.Repo, before, after *snapshot) []string {
	heads := repo.MergeHeads()
	if head := after.history.head; head != before.history.head && head != "" {
		heads = append(heads, head)
	}
	if len(heads) == 0 {
		return nil
	}
	input := slices.Clone(heads)
	for _, tip := range slices.Concat(before.history.tips, fetched(repo, before), abandoned(repo, before)) {
		input = append(input, "^"+tip)
	}
	out, err := repo.Feed(strings.Join(input, "\n")+"\n", "rev-list", "--boundary", "--ignore-missing", "--stdin")
	if err != nil {
		return nil
	}
	lines := strings.Fields(out)
	commits := slices.DeleteFunc(heads, func(head string) bool { return slices.Contains(lines, head) })
	for _, line := range lines {
		if id, boundary := strings.CutPrefix(line, "-"); boundary && id != before.history.head {
			commits = append(commits, id)
		}
	}
	return commits
}

// fetched returns the commits that a fetch has brought since the snapshot.
func fetched(repo *git.Repo, before *snapshot) []string {
	file := filepath.Join(repo.GitDir, "FETCH_HEAD")
	if stamp.Of(file).SettledBy(before.taken) {
		return nil
	}
	data, _ := os.ReadFile(file)
	var ids []string
	for line := range strings.Lines(string(data)) {
		id, _, _ := strings.Cut(line, "\t")
		ids = append(ids, id)
	}
	return ids
}

// abandoned returns the commits that HEAD was at earlier, which no ref may name.
func abandoned(repo *git.Repo, before *snapshot) []string {
	out, _ := repo.Output("reflog", "show", "--max-count=1000", "--date=unix", "--format=%H %gd", "HEAD", "--")
	var ids []string
	for line := range strings.Lines(out) {
		id, selector, _ := strings.Cut(strings.TrimSpace(line), " HEAD@{")
		if at, err := strconv.ParseInt(strings.TrimSuffix(selector, "}"), 10, 64); err == nil && at < before.taken.Unix() {
			ids = append(ids, id)
		}
	}
	return ids
}

// entriesAt returns what a commit holds at the paths of changes.
func entriesAt(reader *git.Reader, commit string, changes []Change) map[string]git.Entry {
	if commit == "" {
		return nil
	}
	above := map[string]bool{}
	for _, c := range changes {
		for dir := path.Dir(c.Path); dir != "." && !above[dir]; dir = path.Dir(dir) {
			above[dir] = true
		}
	}
	entries, _ := reader.List(commit, "", func(dir string) bool { return above[dir] }) // What cannot be read excuses nothing.
	return entries
}

// blobIDs returns the object that `git add` would make of each changed file.
func blobIDs(repo *git.Repo, changes []Change, digits int) map[string]string {
	ids := map[string]string{}
	var regular []string
	for _, c := range changes {
		if c.now.gitMode() == "120000" {
			data, _ := c.now.read(repo)
			ids[c.Path] = blobID(data, digits)
		} else if c.now.exists() && c.now.sha256 != unreadable {
			regular = append(regular, c.Path)
		}
	}
	for batch := range slices.Chunk(regular, 200) {
		out, _ := repo.Output(append([]string{"hash-object", "--"}, batch...)...)
		for i, id := range strings.Fields(out) {
			ids[batch[i]] = id
		}
	}
	return ids
}

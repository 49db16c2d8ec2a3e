package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
)

// inGit is where the content of a file is kept if git has it under the file's id.
const inGit = "git"

// maxBatch is how many bytes of content are in memory at once, apart from one large file.
const maxBatch = 8 << 20

func copiesDirs(repo *git.Repo) []string { return statedir.Shared(repo, "copies") }

// A copyBatch puts the content of many files into one, named by its hash, so that it is synced once.
type copyBatch struct {
	repo  *git.Repo
	files []*file
	data  []byte
	err   error // the first failure
}

func (b *copyBatch) add(f *file, content []byte) {
	f.offset = int64(len(b.data))
	if b.files, b.data = append(b.files, f), append(b.data, content...); len(b.data) > maxBatch {
		b.flush()
	}
}

// flush stores the copies. A file whose copy fails counts as stale, so the next scan tries again.
func (b *copyBatch) flush() {
	if len(b.files) == 0 {
		return
	}
	name := textfile.Hash(b.data)
	err := statedir.Write(b.repo, func() error {
		return cachefile.ReplaceDurably(filepath.Join(copiesDirs(b.repo)[0], name), b.data)
	})
	for _, f := range b.files {
		if f.keptIn = name; err != nil {
			f.keptIn, f.sum = "", unsettled
		}
	}
	if err != nil && b.err == nil {
		b.err = fmt.Errorf("no safety copy of %s can be made: %w", b.files[0].path, err)
	}
	b.files, b.data = nil, b.data[:0]
}

// lostCopy is the name, among stale paths, of a file of copies that is gone or cut short.
func lostCopy(name string) string { return "\x00" + name }

// markLostCopies makes the files stale whose copies are not whole, so that they are copied again.
func (s *snapshot) markLostCopies(repo *git.Repo, stale map[string]bool) {
	sizes, dir := map[string]int64{}, ""
	for i := range s.files {
		f := &s.files[i]
		if f.keptIn == "" || f.keptIn == inGit {
			continue
		}
		size, known := sizes[f.keptIn]
		if !known {
			if dir == "" {
				dir = copiesDirs(repo)[0]
			}
			size = stamp.Of(filepath.Join(dir, f.keptIn)).Size
			sizes[f.keptIn] = size
		}
		if size < f.offset+f.size {
			stale[f.path], stale[lostCopy(f.keptIn)] = true, true
		}
	}
}

// contents returns the bytes that files had, by path. Missing files are left out,
// and so, with an error, are those that have no whole copy.
func contents(repo *git.Repo, files ...file) (map[string][]byte, error) {
	var ids []string
	for _, f := range files {
		if f.keptIn == inGit {
			ids = append(ids, f.id)
		}
	}
	blobs, err := repo.Blobs(ids)
	found, dirs := map[string][]byte{}, copiesDirs(repo)
	for _, f := range files {
		var data []byte
		if f.keptIn == inGit {
			data, blobs = blobs[0], blobs[1:]
		} else if f.keptIn != "" {
			data = readCopy(dirs, f)
		}
		switch {
		case !f.exists():
		case data == nil && f.size > 0 || !f.is(data):
			err = errors.Join(err, fmt.Errorf("there is no whole copy of %s; restore it from git", f.path))
		case f.sha256 == "" && int64(len(data)) < f.size: // Git converted its line endings.
			found[f.path] = withCRLF(data)
		default:
			found[f.path] = append([]byte{}, data...)
		}
	}
	return found, err
}

func readCopy(dirs []string, f file) []byte {
	data := make([]byte, f.size)
	for _, dir := range dirs {
		if source, err := os.Open(filepath.Join(dir, f.keptIn)); err == nil {
			_, err = source.ReadAt(data, f.offset)
			if _ = source.Close(); err == nil {
				return data
			}
		}
	}
	return nil
}

// batchEnd returns how many of the changes have old content that fits into one batch. It is at least one.
func batchEnd(changes []Change) int {
	size := int64(0)
	for i, change := range changes {
		if size += change.was.size + 512; size > maxBatch {
			return max(1, i)
		}
	}
	return len(changes)
}

func oldFiles(changes []Change) []file {
	files := make([]file, len(changes))
	for i, change := range changes {
		files[i] = change.was
	}
	return files
}

// keptContent returns what a changed file held. It fetches the files that follow it too,
// since verdicts are given in order and git is slow to start.
func (c *comparison) keptContent(was file) ([]byte, bool) {
	if _, fetched := c.fetched[was.path]; !fetched && was.keptIn != "" {
		at, _ := slices.BinarySearchFunc(c.changes, was.path, func(c Change, path string) int {
			return strings.Compare(c.Path, path)
		})
		ahead := c.changes[at:]
		c.fetched, _ = contents(c.repo, oldFiles(ahead[:batchEnd(ahead)])...) // What is lost shows below.
	}
	data, ok := c.fetched[was.path]
	return data, ok
}

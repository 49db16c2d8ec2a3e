package watch

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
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

// copyLarge gives a file that is too large for memory a file of copies to itself. A failure refuses no call,
// and is told only if the file changes. What git keeps through a filter, as Git LFS does, is left to git.
func copyLarge(repo *git.Repo, f *file) {
	if converted(repo, []string{f.path})[f.path] {
		return
	}
	err := statedir.Write(repo, func() error {
		return copyFile(repo.Abs(f.path), filepath.Join(copiesDirs(repo)[0], f.sha256))
	})
	if err == nil {
		f.keptIn = f.sha256
	}
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return cachefile.StoreDurably(to, source)
}

func (f file) hasLargeCopy() bool { return f.size > textfile.MaxSize && f.keptIn == f.sha256 }

// openLargeCopy returns the copy that copyLarge made, or nil if that is not whole.
func openLargeCopy(repo *git.Repo, f file) *os.File {
	for _, dir := range copiesDirs(repo) {
		kept, err := os.Open(filepath.Join(dir, f.keptIn))
		if err != nil {
			continue
		}
		sum := sha256.New()
		_, _ = io.Copy(sum, io.NewSectionReader(kept, 0, f.size)) // A failure leaves another sum.
		if hex.EncodeToString(sum.Sum(nil)) == f.sha256 {
			return kept
		}
		_ = kept.Close()
	}
	return nil
}

func errNoCopy(f file) error {
	return fmt.Errorf("there is no whole copy of %s; restore it from git", f.path)
}

// lostCopy is the name, among stale paths, of a file of copies that is gone or cut short.
func lostCopy(name string) string { return "\x00" + name }

// copySizes returns the least size that each file of copies must have.
func (s *snapshot) copySizes() map[string]int64 {
	sizes := map[string]int64{}
	for i := range s.files {
		if f := &s.files[i]; f.keptIn != "" && f.keptIn != inGit {
			sizes[f.keptIn] = max(sizes[f.keptIn], f.offset+f.size)
		}
	}
	return sizes
}

// markLostCopies makes the files stale whose copies are not whole, so that they are copied again.
func (s *snapshot) markLostCopies(repo *git.Repo, stale map[string]bool) {
	lost := map[string]bool{}
	for name, size := range s.copySizes() {
		if stamp.Of(filepath.Join(copiesDirs(repo)[0], name)).Size < size {
			lost[name], stale[lostCopy(name)] = true, true
		}
	}
	for i := 0; len(lost) > 0 && i < len(s.files); i++ {
		if lost[s.files[i].keptIn] {
			stale[s.files[i].path] = true
		}
	}
}

// contents returns the bytes that files had, by path. Missing files are left out,
// and so are those with a large copy and, with an error, those that have no whole one.
func contents(repo *git.Repo, files ...file) (map[string][]byte, error) {
	var ids []string
	for _, f := range files {
		if f.keptIn == inGit {
			ids = append(ids, f.id)
		}
	}
	blobs, err := repo.Blobs(ids)
	found, copies := make(map[string][]byte, len(files)), copyReader{dirs: copiesDirs(repo)}
	defer copies.close()
	for _, f := range files {
		if f.hasLargeCopy() {
			continue
		}
		var data []byte
		if f.keptIn == inGit {
			data, blobs = blobs[0], blobs[1:]
		} else if f.keptIn != "" {
			data = copies.read(f)
		}
		switch {
		case !f.exists():
		case data == nil && f.size > 0 || !f.is(data):
			err = errors.Join(err, errNoCopy(f))
		case f.sha256 == "" && int64(len(data)) < f.size: // Git converted its line endings.
			found[f.path] = withCRLF(data)
		case data == nil:
			found[f.path] = []byte{}
		default:
			found[f.path] = data
		}
	}
	return found, err
}

// A copyReader keeps a file of copies open for as long as its parts are asked for.
type copyReader struct {
	dirs []string
	name string
	open *os.File
}

// read returns nil if the copy is not there, or is cut short.
func (r *copyReader) read(f file) []byte {
	if f.keptIn != r.name {
		r.close()
		r.name = f.keptIn
		for i := 0; r.open == nil && i < len(r.dirs); i++ {
			r.open, _ = os.Open(filepath.Join(r.dirs[i], f.keptIn))
		}
	}
	data := make([]byte, f.size)
	if _, err := r.open.ReadAt(data, f.offset); err != nil {
		return nil
	}
	return data
}

func (r *copyReader) close() {
	_ = r.open.Close() // It may be nil.
	r.open = nil
}

// oneBatch returns one side of as many of the changes as fit into a batch, and of one at least.
func oneBatch(changes []Change, side func(Change) file) (files []file) {
	size := int64(0)
	for _, change := range changes {
		if size += side(change).size + 512; size > maxBatch && files != nil {
			break
		}
		files = append(files, side(change))
	}
	return files
}

func oldSide(c Change) file { return c.was }

// keptContent returns what a changed file held.
func (c *comparison) keptContent(was file) ([]byte, bool) {
	return c.fetch(was, oldSide, &c.oldContent)
}

// newContent returns what a changed file holds. Its copy is quicker to read than the file.
func (c *comparison) newContent(now file) ([]byte, bool) {
	if now.keptIn != "" && now.keptIn != inGit {
		copied := func(c Change) file {
			if c.now.keptIn == inGit {
				return file{}
			}
			return c.now
		}
		if data, ok := c.fetch(now, copied, &c.copiedContent); ok {
			return data, true
		}
	}
	return now.onDisk(c.repo)
}

// fetch returns one side of a change. It fetches that of the changes which follow too,
// since verdicts are given in order and git is slow to start.
func (c *comparison) fetch(f file, side func(Change) file, fetched *map[string][]byte) ([]byte, bool) {
	if _, have := (*fetched)[f.path]; !have && f.keptIn != "" {
		at, _ := slices.BinarySearchFunc(c.changes, f.path, func(c Change, path string) int {
			return strings.Compare(c.Path, path)
		})
		*fetched, _ = contents(c.repo, oneBatch(c.changes[at:], side)...)
		if _, have = (*fetched)[f.path]; !have {
			(*fetched)[f.path] = nil // It is lost, and need not be looked for again.
		}
	}
	data := (*fetched)[f.path]
	return data, data != nil
}

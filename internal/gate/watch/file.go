package watch

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// A file is one watched path, which may be missing.
type file struct {
	mark
	mode  fs.FileMode
	hasCR bool // git may store it with other line endings
	size  int64
	// id is git's id of the content or of the link's target, and sha256 is its SHA-256.
	// A file that git vouched for has not been read, and has only an id.
	id, sha256 string
	keptIn     string // inGit, the name of a file of copies, or "" if the content is kept nowhere
	offset     int64  // in that file of copies
	link       string // the target of the link that was followed, if any
}

// unreadable stands for the SHA-256 of something that is there but gives no content.
const unreadable = "unreadable"

// maxHashed is the size past which a file is not read, so that a hook ends in time.
// Such a file counts as changed whenever it is written.
const maxHashed = 1 << 30

func (f file) exists() bool { return f.id != "" || f.sha256 != "" }

// gitMode returns the file's mode as git records it, or "" if it is missing.
func (f file) gitMode() string {
	if !f.exists() {
		return ""
	}
	return git.ModeOf(f.mode)
}

// comparableIDs returns names of the two contents that are made with the same hash.
func comparableIDs(a, b file) (string, string) {
	if a.sha256 != "" && b.sha256 != "" || a.exists() != b.exists() {
		return a.sha256, b.sha256
	}
	return a.id, b.id
}

func (f file) sameAs(other file) bool {
	a, b := comparableIDs(f, other)
	return a == b && f.gitMode() == other.gitMode()
}

// is reports whether data is the file's content.
func (f file) is(data []byte) bool {
	if f.sha256 != "" {
		return textfile.Hash(data) == f.sha256
	}
	return f.exists() && blobID(data, len(f.id)) == f.id
}

// version names the file's content and mode.
func (f file) version() string {
	if f.id == "" {
		return f.gitMode() + f.sha256
	}
	return f.gitMode() + f.id
}

// look returns how a path that a snapshot does not list stands now.
func look(repo *git.Repo, path string, idLength int) file {
	st := stamp.Of(repo.Abs(path))
	f := file{mark: mark{path: path, sum: unsettled}}
	if !st.Exists() {
		return f
	}
	// To git, what lies beyond a link is missing.
	dir := filepath.Dir(repo.Abs(path))
	if resolved, _ := filepath.EvalSymlinks(dir); resolved == dir {
		f.read(repo, st, idLength)
	}
	return f
}

// read describes a file that has that stamp. It returns the content, unless that is too large to keep.
func (f *file) read(repo *git.Repo, st stamp.Stamp, idLength int) (data []byte, ok bool) {
	f.mode, f.size = st.Mode, st.Size
	if f.follow {
		f.link, _ = os.Readlink(repo.Abs(f.path)) // It fails for all but a link.
	}
	switch data, ok = f.onDisk(repo); {
	case ok:
		f.id, f.sha256 = blobID(data, idLength), textfile.Hash(data)
		f.size, f.hasCR = int64(len(data)), bytes.IndexByte(data, '\r') >= 0
	case f.mode.IsDir(): // To git, a folder in a file's place is a missing file.
	case !f.mode.IsRegular():
		f.sha256 = unreadable
	case f.size > maxHashed:
		f.sha256 = textfile.Hash(strconv.AppendUint(nil, st.Sum, 10))
	default:
		f.hashInPieces(repo, idLength)
	}
	return data, ok
}

// onDisk returns what the file holds now.
func (f file) onDisk(repo *git.Repo) (data []byte, ok bool) {
	if f.mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(repo.Abs(f.path))
		return []byte(filepath.ToSlash(target)), err == nil
	}
	if !f.mode.IsRegular() {
		return nil, false
	}
	data, err := textfile.ReadBytes(repo.Abs(f.path))
	return data, err == nil
}

func (f *file) hashInPieces(repo *git.Repo, idLength int) {
	f.sha256 = unreadable
	source, err := os.Open(repo.Abs(f.path))
	if err != nil {
		return
	}
	defer source.Close()
	plain, blob := sha256.New(), blobHash(f.size, idLength)
	if _, err := io.CopyN(io.MultiWriter(plain, blob), source, f.size); err == nil {
		f.sha256, f.id = hex.EncodeToString(plain.Sum(nil)), hex.EncodeToString(blob.Sum(nil))
	}
}

// blobID returns git's id of data, in the hash whose ids have that length.
func blobID(data []byte, idLength int) string {
	h := blobHash(int64(len(data)), idLength)
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

func blobHash(size int64, idLength int) hash.Hash {
	h := sha1.New()
	if idLength == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

func withLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }

func withCRLF(data []byte) []byte {
	return bytes.ReplaceAll(withLF(data), []byte("\n"), []byte("\r\n"))
}

package watch

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// What it costs, as bytes written, to make a copy and to ask git which files it has.
const (
	copyOverhead = 32 << 10
	askGitCost   = 1 << 20
)

// unreadable stands for the hash of something that is there but gives no content.
const unreadable = "unreadable"

// readFiles lists the watched files, and reads those that are new or stale.
func (s *scanner) readFiles(frozenFiles, settings []string) {
	follow := make(map[string]bool, len(settings))
	for _, path := range settings {
		follow[path] = true
	}
	paths := slices.Concat(frozenFiles, settings)
	slices.Sort(paths)
	paths = slices.Compact(paths)
	s.next.files = make([]file, len(paths))
	var unknown []*file
	last := cursor(s.last.files)
	for i, path := range paths {
		f, listed := &s.next.files[i], false
		if *f, listed = last.seek(path); !listed || s.stale[path] || f.follow != follow[path] {
			f.follow, unknown = follow[path], append(unknown, f)
		}
	}
	stamps := stamp.All(
		s.repo.Root,
		len(unknown),
		func(i int) (string, bool) { return unknown[i].path, unknown[i].follow },
	)
	blobs := sync.OnceValue(s.indexBlobs)
	cost := 0
	for i, f := range unknown {
		old := *f
		*f = file{mark: mark{f.path, s.sum(stamps[i]), f.follow}, mode: stamps[i].Mode}
		if !stamps[i].Exists() {
			continue
		}
		data, keepable := f.read(s.repo)
		if f.sha256 == old.sha256 {
			f.blob = old.blob
		}
		if f.sha256 == old.sha256 || !keepable {
			continue
		}
		if cost += copyOverhead + len(data); cost > askGitCost {
			if id := blobs()[f.path]; id != "" && blobID(data, len(id)) == id {
				f.blob = id
				continue
			}
		}
		keepCopy(s.repo, f.sha256, data)
	}
}

// indexBlobs returns the object of each tracked path.
func (s *scanner) indexBlobs() map[string]string {
	lines, _ := s.repo.ListFiles("--stage") // Without git, everything is copied.
	blobs := map[string]string{}
	for _, line := range lines {
		if info, path, _ := strings.Cut(line, "\t"); len(info) > len("100644  0") {
			blobs[path] = info[len("100644 ") : len(info)-len(" 0")]
		}
	}
	return blobs
}

// look returns how a path that a snapshot does not list stands now.
func look(repo *git.Repo, path string) file {
	st := stamp.Of(repo.Abs(path))
	f := file{mark: mark{path: path, sum: unsettled}, mode: st.Mode}
	dir := filepath.Dir(repo.Abs(path))
	// To git, what lies beyond a link is missing.
	if resolved, _ := filepath.EvalSymlinks(dir); st.Exists() && resolved == dir {
		f.read(repo)
	}
	return f
}

// read sets the file's hash, and returns its content unless that is too large to keep.
func (f *file) read(repo *git.Repo) (data []byte, ok bool) {
	place := repo.Abs(f.path)
	f.sha256 = unreadable
	if f.follow {
		f.link, _ = os.Readlink(place) // It fails for all but a link.
	}
	switch {
	case f.mode.IsDir():
		f.sha256 = "" // To git, a folder in a file's place is a missing file.
	case f.mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(place)
		data, ok = []byte(filepath.ToSlash(target)), err == nil
	case f.mode.IsRegular():
		var err error
		data, err = textfile.ReadBytes(place)
		if ok = err == nil; !ok {
			f.sha256 = streamHash(place)
		}
	}
	if ok {
		f.sha256 = textfile.Hash(data)
	}
	return data, ok
}

func streamHash(place string) string {
	source, err := os.Open(place)
	if err != nil {
		return unreadable
	}
	defer source.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, source); err != nil {
		return unreadable
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// blobID returns git's id of data, in the hash whose ids have that many digits.
func blobID(data []byte, digits int) string {
	hash := sha256.New()
	if digits == 2*sha1.Size {
		hash = sha1.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil))
}

// gitMode returns the file's mode as git records it, or "" if it is missing.
func (f file) gitMode() string {
	if !f.exists() {
		return ""
	}
	return git.ModeOf(f.mode)
}

func (f file) sameAs(other file) bool {
	return f.sha256 == other.sha256 && f.gitMode() == other.gitMode()
}

func keepCopy(repo *git.Repo, sum string, data []byte) {
	if path := filepath.Join(copiesDir(repo), sum); touch(path) != nil {
		_ = cachefile.Replace(path, data) // Whoever needs it finds out.
	}
}

// contents returns the bytes that files had, by path. Missing files are left out,
// and so, with an error, are those that were too large to keep.
func contents(repo *git.Repo, files ...file) (map[string][]byte, error) {
	var ids []string
	for _, f := range files {
		if f.blob != "" {
			ids = append(ids, f.blob)
		}
	}
	blobs, err := repo.Blobs(ids)
	if err != nil {
		return nil, err
	}
	found := map[string][]byte{}
	for _, f := range files {
		var data []byte
		switch {
		case !f.exists():
			continue
		case f.blob != "":
			data, blobs = blobs[0], blobs[1:]
		default:
			data, _ = os.ReadFile(filepath.Join(copiesDir(repo), f.sha256)) // The hash tells.
		}
		if textfile.Hash(data) == f.sha256 {
			found[f.path] = data
		} else {
			err = errors.Join(err, fmt.Errorf("no copy of %s was kept; restore it from git", f.path))
		}
	}
	return found, err
}

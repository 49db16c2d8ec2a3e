package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
)

const (
	holdsName  = "holds"
	holdFormat = "hold 2"
	// Each hold is stored twice, since nothing else knows what its files held.
	twinSuffix = ".twin"
)

// A hold is the files that one check found changed, and how they stood before.
// It is a file of its own, so adding one never puts another at risk.
type hold struct {
	place   string
	session string    // the id of the session to blame
	good    *snapshot // with only the held files and the settings; nil if the hold is damaged
	paths   []string  // sorted
}

// Holds are listed from the earliest snapshot on. Where several name a path, the first counts.
type holds []*hold

func (h *hold) has(path string) bool {
	_, found := slices.BinarySearch(h.paths, path)
	return found
}

// on returns the hold on a path, or nil.
func (list holds) on(path string) *hold {
	for _, h := range list {
		if h.has(path) {
			return h
		}
	}
	return nil
}

// pathsOf returns the paths for which a hold is the one that counts.
func (list holds) pathsOf(h *hold) []string {
	return slices.DeleteFunc(slices.Clone(h.paths), func(path string) bool { return list.on(path) != h })
}

func newHoldName(serial uint64, began int64) string {
	return fmt.Sprintf("%019d-%019d-%s", serial, began, newOrder())
}

// began returns when the call that is to blame began.
func (h *hold) began() int64 {
	_, rest, _ := strings.Cut(h.name(), "-")
	return timeIn(rest)
}

// holdPlaces lists the files of the holds, in order. One in the spare folder stands for its namesake.
func holdPlaces(repo *git.Repo) []string {
	var places []string
	for _, dir := range ownFiles(repo, holdsName) {
		entries, _ := os.ReadDir(dir) // Mostly it is not there.
		for _, entry := range entries {
			name := strings.TrimSuffix(entry.Name(), twinSuffix)
			isListed := slices.ContainsFunc(places, func(place string) bool { return filepath.Base(place) == name })
			if !isListed && name[0] >= '0' && name[0] <= '9' {
				places = append(places, filepath.Join(dir, name))
			}
		}
	}
	sort.Slice(places, func(i, j int) bool { return filepath.Base(places[i]) < filepath.Base(places[j]) })
	return places
}

// lastHeldSerial returns the serial of the latest snapshot that a hold was made from.
func lastHeldSerial(repo *git.Repo) (serial uint64) {
	if places := holdPlaces(repo); len(places) > 0 {
		digits, _, _ := strings.Cut(filepath.Base(places[len(places)-1]), "-")
		serial, _ = strconv.ParseUint(digits, 10, 64)
	}
	return serial
}

// AnyHeld reports cheaply whether Holds may have something to say.
func AnyHeld(repo *git.Repo) bool {
	return len(holdPlaces(repo)) > 0 || slices.ContainsFunc(ownFiles(repo, releasedPaths), stamp.Exists)
}

func loadHolds(repo *git.Repo) holds {
	places := holdPlaces(repo)
	var list holds
	if old := readReleasedHold(repo); old != nil {
		isUpgraded := slices.ContainsFunc(places, func(place string) bool { return filepath.Base(place) == upgradedName })
		if !isUpgraded {
			list = append(list, old)
		}
	}
	for _, place := range places {
		// Another hook may have released it just now.
		if h := readHold(place); h.good != nil || stamp.Exists(place) || stamp.Exists(place+twinSuffix) {
			list = append(list, h)
		}
	}
	return list
}

func readHold(place string) *hold {
	for _, file := range []string{place, place + twinSuffix} {
		r := cachefile.OpenCommitted(file, holdFormat)
		if h := (&hold{place, r.String(), readFacts(r), r.Strings()}); r.OK() {
			return h
		}
	}
	return &hold{place: place}
}

// name is that of the hold's file in today's format.
func (h *hold) name() string {
	if filepath.Base(h.place) == releasedPaths {
		return upgradedName
	}
	return filepath.Base(h.place)
}

// save stores the hold durably.
func (h *hold) save(repo *git.Repo) error {
	good := snapshot{}
	if h.good != nil {
		good = *h.good
	}
	good.files = slices.DeleteFunc(slices.Clone(good.files), func(f file) bool { return !f.follow && !h.has(f.path) })
	w := cachefile.NewWriter(holdFormat)
	w.String(h.session)
	good.writeFacts(w)
	w.Strings(h.paths)
	return statedir.Write(repo, func() error {
		place := filepath.Join(ownFiles(repo, holdsName)[0], h.name())
		if err := w.Commit(place); err != nil {
			return err
		}
		return w.Commit(place + twinSuffix)
	})
}

// remove ends the hold. In a git directory that cannot be written, an empty hold in the spare folder hides it.
func (h *hold) remove(repo *git.Repo) {
	var files []string
	if h.name() == upgradedName {
		files = slices.Concat(ownFiles(repo, releasedPaths), ownFiles(repo, releasedSnapshot))
	}
	for _, dir := range slices.Backward(ownFiles(repo, holdsName)) {
		files = append(files, filepath.Join(dir, h.name()+twinSuffix), filepath.Join(dir, h.name()))
	}
	for _, file := range files {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) && stamp.Exists(file) {
			if h.good == nil || len(h.paths) > 0 {
				_ = (&hold{place: h.place}).save(repo) // Without it, the hold is found to be over each time.
			}
			return
		}
	}
}

// lockHolds waits a while for its turn, and then goes on without it. Two writers at once
// can only record a change twice, or keep a hold until the next look.
func lockHolds(repo *git.Repo) (release func()) {
	lock := ownFiles(repo, "lock")[0]
	_ = os.MkdirAll(filepath.Dir(lock), 0o777)
	return lockfile.Briefly(lock)
}

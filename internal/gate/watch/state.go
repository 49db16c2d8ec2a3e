package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
)

// ownFiles returns the places of a file of one worktree's state. The first is written to.
func ownFiles(repo *git.Repo, name string) []string {
	return statedir.Own(repo, filepath.Join("watch", name))
}

func latestFile(repo *git.Repo) string { return ownFiles(repo, "latest")[0] }

// StateFile returns the place for one call's or session's state, named by any
// texts. It is removed some days after its last change; its folder may not exist.
// All worktrees share it, since a call can end in another one.
func StateFile(repo *git.Repo, name ...string) string { return stateFiles(repo, name...)[0] }

func stateFiles(repo *git.Repo, name ...string) []string {
	return statedir.Shared(repo, filepath.Join("calls", textfile.NameFor(name...)))
}

const (
	sweepInterval = time.Hour
	sessionsKept  = 7 * 24 * time.Hour
	replacedKept  = 30 * 24 * time.Hour
	// copiesKept protects copies that a running hook has made, and that no snapshot names yet.
	copiesKept = time.Hour
	// maxWaiting is how many bytes the snapshots that wait for a check may take in all.
	maxWaiting = 256 << 20
)

// clearOldState does its work only now and then. What it cannot remove only takes space.
func clearOldState(repo *git.Repo) {
	marker := statedir.Shared(repo, "swept")[0]
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() < sweepInterval {
		return
	}
	if os.WriteFile(marker, nil, 0o666) != nil {
		return
	}
	cachefile.RemoveOld(statedir.Shared(repo, "calls")[0], sessionsKept)
	cachefile.RemoveOld(replacedDir(repo), replacedKept)
	receipt.ClearOld(repo)
	for _, draft := range inState(repo, "watch/new-*", "watch/"+holdsName+"/new-*") {
		removeIfOld(draft, copiesKept)
	}
	waiting := trimWaiting(repo)
	if old := cachefile.OldEntries(copiesDirs(repo)[0], copiesKept); len(old) > 0 {
		needed, complete := neededCopies(repo, waiting)
		for _, place := range old {
			if complete && !needed[filepath.Base(place)] {
				removeIfOld(place, copiesKept) // It may have been made again meanwhile.
			}
		}
	}
}

// inState returns the files that match in the state of any worktree.
func inState(repo *git.Repo, patterns ...string) (places []string) {
	for _, home := range statedir.Homes(repo) {
		for _, pattern := range patterns {
			for _, dir := range []string{"gatehouse/", "worktrees/*/gatehouse/", "gatehouse/" + statedir.Workspaces + "/*/"} {
				names, _ := fs.Glob(os.DirFS(home), dir+pattern)
				for _, name := range names {
					places = append(places, filepath.Join(home, name))
				}
			}
		}
	}
	return places
}

// neededCopies returns the files of copies that a snapshot or a hold names. That is not known
// while some hold cannot be read.
func neededCopies(repo *git.Repo, waiting []string) (needed map[string]bool, complete bool) {
	needed = map[string]bool{}
	add := func(s *snapshot) {
		if s == nil {
			return
		}
		for name := range s.copySizes() {
			if !needed[name] {
				needed[strings.Clone(name)] = true // A part of the snapshot would keep all of it in memory.
			}
		}
	}
	for _, place := range append(waiting, inState(repo, "watch/latest")...) {
		add(loadSnapshot(place))
	}
	for _, place := range inState(repo, "watch/"+holdsName+"/[0-9]*") {
		h := readHold(strings.TrimSuffix(place, twinSuffix))
		if h.good == nil {
			return nil, false
		}
		add(h.good)
	}
	return needed, len(inState(repo, "watch/"+releasedPaths)) == 0
}

// trimWaiting returns the snapshots that wait for a check, without those that are links to one file.
// Past maxWaiting, it removes the oldest ones of calls that may never have run.
func trimWaiting(repo *git.Repo) (places []string) {
	all := inState(repo, "calls/*/[0-9]*")
	sort.Slice(all, func(i, j int) bool { return filepath.Base(all[i]) > filepath.Base(all[j]) })
	var seen []fs.FileInfo
	size := int64(0)
	for _, place := range all {
		info, err := os.Stat(place)
		switch {
		case err != nil, slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
		case size > maxWaiting && strings.HasSuffix(place, string(dormant)):
			_ = os.Remove(place)
		default:
			places, seen, size = append(places, place), append(seen, info), size+info.Size()
		}
	}
	return places
}

func removeIfOld(place string, age time.Duration) {
	if cachefile.IsOld(place, age) {
		_ = os.Remove(place)
	}
}

// Package stamp tells from a file's metadata alone that it is there, and that
// it has not changed.
//
// A stamp includes the time of the last status change, which programs cannot
// set. Two writes within one tick of the clock can still leave the same stamp,
// so only a settled stamp may be remembered.
package stamp

import (
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// The longest ticks of file systems that keep fractions of a second, and of
// those that do not.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2100 * time.Millisecond
)

// A Stamp sums up a file's metadata. The zero Stamp is a file that is not there.
type Stamp struct {
	Sum  uint64
	Mode fs.FileMode // the type and permission bits
	Size int64
	// HardLinked says that the file has other names too. It is not known on Windows.
	HardLinked bool
	changed    int64 // nanoseconds since 1970
}

func newStamp(mode fs.FileMode, changed, modified, size int64, file uint64) Stamp {
	s := Stamp{Mode: mode, Size: size, changed: changed}
	for _, n := range [...]uint64{uint64(mode), uint64(changed), uint64(modified), uint64(size), file} {
		s.Sum = mix(s.Sum, n)
	}
	return s
}

func mix(sum, n uint64) uint64 {
	sum = (sum ^ n + 1) * 0x9E3779B97F4A7C15
	return sum ^ sum>>32
}

// Exists reports whether there was a file to stamp.
func (s Stamp) Exists() bool { return s.Sum != 0 }

// And returns a stamp that changes whenever s or other does.
func (s Stamp) And(other Stamp) Stamp {
	return Stamp{Sum: mix(s.Sum, other.Sum), changed: max(s.changed, other.changed)}
}

// SettledBy reports whether any write after the moment start would change the
// stamp. Take start before the stamp, and read the file after both.
func (s Stamp) SettledBy(start time.Time) bool {
	tick := fineTick
	if s.changed%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return start.UnixNano()-s.changed > int64(tick)
}

// Of stamps the entry at path itself, even if it is a link.
func Of(path string) Stamp { return folder{}.stamp(path, false) }

// Follow stamps the file that path leads to.
func Follow(path string) Stamp { return folder{}.stamp(path, true) }

const (
	// PartSize is how many stamps a thread takes at a time. Parts are small, so that the threads end together.
	PartSize = 128
	// partsPerThread is how many parts repay the start of a thread.
	partsPerThread = 3
)

// All stamps count paths that are relative to one folder, several times faster
// than Of or Follow. It may call at from several goroutines.
func All(dir string, count int, at func(i int) (path string, follow bool)) []Stamp {
	stamps := make([]Stamp, count)
	Each(dir, count, at, func(i int, s Stamp) { stamps[i] = s })
	return stamps
}

// Each is All for a caller that keeps few of the stamps. It may call visit from several goroutines.
func Each(dir string, count int, at func(i int) (path string, follow bool), visit func(i int, s Stamp)) {
	InParts(dir, (count+PartSize-1)/PartSize, func(tree *Tree, part int) bool {
		for i := part * PartSize; i < min(count, (part+1)*PartSize); i++ {
			visit(i, tree.Stamp(at(i)))
		}
		return true
	})
}

// InParts shares some parts of work in one folder among threads. It stops early, and returns false, once a part does.
func InParts(dir string, parts int, do func(tree *Tree, part int) bool) bool {
	var next atomic.Int64
	var stopped atomic.Bool
	work := func() {
		tree := openTree(dir)
		defer tree.close()
		for part := int(next.Add(1) - 1); part < parts && !stopped.Load(); part = int(next.Add(1) - 1) {
			if part > 0 {
				// Go takes the processor from a goroutine that makes system calls for 10 ms without a pause,
				// and then watches all threads closely. That would cost a tenth of the time.
				runtime.Gosched()
			}
			if !do(tree, part) {
				stopped.Store(true)
			}
		}
	}
	var others sync.WaitGroup
	for range min(parts/partsPerThread, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	if parts > 0 {
		work()
	}
	others.Wait()
	return !stopped.Load()
}

// A Tree stamps paths that are relative to one folder, with slashes. It is quickest when the
// files of a subfolder come together, and is not safe for concurrent use.
type Tree struct {
	top, sub folder
	subPath  string
	run      int // how many paths in a row have been in subPath
}

func openTree(dir string) *Tree { return &Tree{top: openFolder(filepath.Clean(dir))} }

// Stamp is Follow or Of for one path.
func (t *Tree) Stamp(file string, follow bool) Stamp {
	dir, name := path.Split(file)
	return t.StampIn(dir, name, follow)
}

// StampIn is Stamp for a path that path.Split has split.
func (t *Tree) StampIn(dir, name string, follow bool) Stamp {
	if dir != t.subPath {
		t.sub.close()
		t.sub, t.subPath, t.run = folder{}, dir, 0
	}
	if t.run++; t.run == 2 && dir != "" { // More are likely to follow, and a name is quicker to look up than a path.
		t.sub = t.top.openSub(dir)
	}
	if t.sub.isOpen() {
		return t.sub.stamp(name, follow)
	}
	return t.top.stamp(dir+name, follow)
}

// close frees the folders that the Tree holds open.
func (t *Tree) close() {
	t.sub.close()
	t.top.close()
}

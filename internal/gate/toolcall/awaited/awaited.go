// Package awaited keeps the list of the calls whose end the hook must see. The entry after a call looks at the list
// with shell built-ins, and does not start the hook while it is empty.
//
// The list is a folder with a file for each call, and that folder is removed when it becomes empty. The entry trusts
// its absence only if the folder above it can be written to, so a list that cannot be kept spares nothing.
package awaited

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// keptFor is how long a call stays on the list if nothing takes it off, as after a crash. A question to the person
// may stay open over a weekend.
const keptFor = 4 * 24 * time.Hour

// A List belongs to one repository. All its sessions share it.
type List struct{ dir string }

// In returns the list of the repository with that git directory.
func In(gitDir string) List { return List{filepath.Join(gitDir, program.AwaitedCalls)} }

// Keep says that from now on the list is kept, so that the entries may rely on it.
func (l List) Keep() { _ = os.MkdirAll(filepath.Dir(l.dir), 0o777) }

// Add puts a call of an agent on the list, if that is kept. Several calls may have one key.
func (l List) Add(agent, key string) {
	name := prefix(agent) + prefix(key) + strconv.FormatInt(time.Now().UnixNano(), 36) + "-" + strconv.Itoa(os.Getpid())
	for range 5 { // The end of another call may remove the folder between the two steps.
		_ = os.Mkdir(l.dir, 0o777)
		if os.WriteFile(filepath.Join(l.dir, name), nil, 0o666) == nil {
			return
		}
	}
	_ = os.RemoveAll(filepath.Dir(l.dir))
}

// Remove takes one call with that key off the list.
func (l List) Remove(agent, key string) {
	entries, _ := os.ReadDir(l.dir) // Mostly there is no folder.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix(agent)+prefix(key)) && l.remove(entry.Name()) {
			return
		}
	}
}

// RemoveAll takes the calls of an agent off the list.
func (l List) RemoveAll(agent string) {
	entries, _ := os.ReadDir(l.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix(agent)) {
			l.remove(entry.Name())
		}
	}
}

// RemoveOld takes the calls off the list whose end can no longer be expected.
func (l List) RemoveOld() {
	cachefile.RemoveOld(l.dir, keptFor)
	_ = os.Remove(l.dir) // It fails while other calls are on the list.
}

func (l List) remove(name string) bool {
	err := os.Remove(filepath.Join(l.dir, name))
	_ = os.Remove(l.dir) // It fails while other calls are on the list.
	return err == nil
}

func prefix(text string) string { return textfile.Hash([]byte(text))[:16] + "-" }

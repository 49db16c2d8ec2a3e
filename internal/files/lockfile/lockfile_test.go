package lockfile

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A convention is one of ADLC's two kinds of lock, in a fresh folder.
type convention struct {
	marker
	dir  string
	lock func() (func(), error)
}

func eachConvention(t *testing.T, test func(*testing.T, convention)) {
	t.Run("file", func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, "manifest.jsonl")
		test(t, convention{marker{path + ".lock", path + ".lock"}, dir, func() (func(), error) { return File(path) }})
	})
	t.Run("directory", func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, "tickets.lock")
		test(t, convention{marker{path, filepath.Join(path, "owner.json")}, dir, func() (func(), error) { return Dir(path) }})
	})
}

func (c convention) plant(t *testing.T, text string, age time.Duration) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(c.ownerFile), 0o777))
	must(t, os.WriteFile(c.ownerFile, []byte(text), 0o666))
	must(t, os.Chtimes(c.path, time.Time{}, time.Now().Add(-age)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ownerText(pid int, host, token string) string {
	return fmt.Sprintf(`{"version":1,"token":%q,"pid":%d,"hostname":%q,"startedAt":%q}`, token, pid, host, self().StartedAt)
}

func TestOneHolderAtATimeAndNothingLeft(t *testing.T) {
	eachConvention(t, func(t *testing.T, c convention) {
		var holders atomic.Int32
		var all sync.WaitGroup
		for range 32 {
			all.Go(func() {
				release, err := c.lock()
				if err != nil {
					t.Error(err)
					return
				}
				defer release()
				if holders.Add(1) != 1 {
					t.Error("two holders at once")
				}
				time.Sleep(time.Millisecond)
				holders.Add(-1)
			})
		}
		all.Wait()
		if left, _ := os.ReadDir(c.dir); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestMarkerHasADLCsFields(t *testing.T) {
	const common = `"pid":\d+,"hostname":".*","startedAt":"[-\d]+T[:.\d]+Z"`
	eachConvention(t, func(t *testing.T, c convention) {
		want := `^\{"version":1,"token":".+",` + common + `\}\n$`
		if c.path != c.ownerFile {
			want = `^\{"version":1,` + common + `,"command":"gatehouse","transactionId":null\}\n$`
		}
		release, err := c.lock()
		must(t, err)
		defer release()
		if text, _ := os.ReadFile(c.ownerFile); !regexp.MustCompile(want).Match(text) {
			t.Errorf("marker holds %s", text)
		}
	})
}

func TestAbandonedMarkerIsCleared(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.run=^$")
	must(t, ended.Run())
	here := self().Hostname
	for _, left := range []struct {
		name, text string
		age        time.Duration
	}{
		{"dead owner", ownerText(ended.Process.Pid, here, "x"), 0},
		{"ours, whatever its process id", ownerText(os.Getpid(), here, "gatehouse-x"), 0},
		{"empty", "", unnamedAge - 20*time.Millisecond},
		{"half written", `{"version":1,"pi`, time.Minute},
		{"old, from another host", ownerText(os.Getpid(), "elsewhere", "x"), 2 * otherHostAge},
		{"process id reused", ownerText(os.Getpid(), here, "x"), time.Hour},
	} {
		t.Run(left.name, func(t *testing.T) {
			eachConvention(t, func(t *testing.T, c convention) {
				c.plant(t, left.text, left.age)
				release, err := c.lock()
				must(t, err)
				release()
			})
		})
	}
}

func TestLiveOwnerIsWaitedFor(t *testing.T) {
	eachConvention(t, func(t *testing.T, c convention) {
		c.plant(t, ownerText(os.Getpid(), self().Hostname, "x"), 0)
		var finished atomic.Bool
		time.AfterFunc(50*time.Millisecond, func() {
			finished.Store(true)
			_ = os.Rename(c.path, c.path+".gone")
		})
		release, err := c.lock()
		must(t, err)
		defer release()
		if !finished.Load() {
			t.Error("took the lock from a live owner")
		}
	})
}

func TestOwnerThatStaysIsNamedAndLeftAlone(t *testing.T) {
	defer func(usual time.Duration) { markerPatience = usual }(markerPatience)
	markerPatience = 20 * time.Millisecond
	eachConvention(t, func(t *testing.T, c convention) {
		text := ownerText(4242, "elsewhere", "x")
		c.plant(t, text, 0)
		if _, err := c.lock(); err == nil || !strings.Contains(err.Error(), `process 4242 on "elsewhere"`) {
			t.Errorf("got %v", err)
		}
		if kept, _ := os.ReadFile(c.ownerFile); string(kept) != text {
			t.Errorf("marker became %q", kept)
		}
	})
}

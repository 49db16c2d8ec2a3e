package ticketcache

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
	"github.com/gatehouse/gatehouse/ticket"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCacheIsNeverStale(t *testing.T) {
	testenv.Isolate(t)
	for _, layout := range []struct{ file, format string }{
		{ticket.SingleFile, `{"tickets": [{"id": "A", "title": "t", "rails": ["r%03d"]}]}`},
		{ticket.Directory + "/a.json", `{"id": "A", "title": "t", "rails": ["r%03d"]}`},
	} {
		root, cache := t.TempDir(), t.TempDir()
		if layout.file != ticket.SingleFile {
			check(t, ticket.Marker(root).Write())
		}
		path := filepath.Join(root, layout.file)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		for round := range 200 {
			// The same file, size and modification time, and mostly the same clock tick.
			check(t, os.WriteFile(path, fmt.Appendf(nil, layout.format, round), 0o666))
			check(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
			if round%50 == 0 {
				time.Sleep(30 * time.Millisecond) // Let it settle, so that it is cached.
			}
			for range 2 {
				store, err := Open(root, cache)
				check(t, err)
				if got := store.Tickets[0].Rails[0]; got != fmt.Sprintf("r%03d", round) {
					t.Fatalf("%s, round %d: stale rail %s", layout.file, round, got)
				}
			}
		}
		if entries, _ := os.ReadDir(cache); len(entries) != 1 {
			t.Errorf("the cache folder holds %v", entries)
		}
	}
}

func TestAnUnfinishedWriteIsSeenThroughTheCache(t *testing.T) {
	testenv.Isolate(t)
	root, cache := t.TempDir(), t.TempDir()
	check(t, ticket.Marker(root).Write())
	for !cached(cache) { // A store is cached once its stamps have settled.
		time.Sleep(30 * time.Millisecond)
		_, err := Open(root, cache)
		check(t, err)
	}
	check(t, os.MkdirAll(filepath.Join(root, ticket.TransactionsDir, "1"), 0o777))
	if _, err := Open(root, cache); err == nil || !strings.Contains(err.Error(), "unfinished write") {
		t.Errorf("got the error %v", err)
	}
}

func cached(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) > 0
}

package override

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

const sampleKey = "example-key-for-tests"

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t failer, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}

// scratch returns an empty ledger outside git.
func scratch(t testing.TB, key string) *Ledger {
	t.Setenv(EnvWorker, "")
	l := &Ledger{Key: key, root: t.TempDir()}
	must(t, os.Mkdir(l.path(".adlc"), 0o777))
	return l
}

// sample returns a copy of a ledger that ADLC wrote.
func sample(t testing.TB, name, key string) *Ledger {
	l := scratch(t, key)
	must(t, os.CopyFS(l.path(".adlc"), os.DirFS(filepath.Join("..", "testdata", "adlc", "ledger-"+name))))
	return l
}

func (l *Ledger) load(t failer, file string) string {
	t.Helper()
	text, err := os.ReadFile(l.path(file))
	must(t, err)
	return string(text)
}

func (l *Ledger) store(t failer, file, text string) {
	t.Helper()
	must(t, os.WriteFile(l.path(file), []byte(text), 0o666))
}

func (l *Ledger) history(t failer) History {
	t.Helper()
	h, err := l.Read()
	must(t, err)
	return h
}

func note(reason string) Entry { return RailEntry("", Content{Path: "a"}, reason) }

func reasons(h History) (list []string) {
	for _, e := range h.Entries() {
		list = append(list, e.Detail("reason"))
	}
	return list
}

// wantChain requires a history that verifies and ends with entries of these reasons.
func wantChain(t failer, h History, key string, count int, last ...string) {
	t.Helper()
	if report := h.Verify(VerifyOptions{Key: key}); !report.Valid || report.Count != count {
		t.Fatalf("got %q, want %d entries in:\n%s", report.Message, count, h.text())
	}
	if got := reasons(h); !slices.Equal(got[count-len(last):], last) {
		t.Fatalf("got entries %q, want them to end with %q", got, last)
	}
}

// grown returns a root file that continues text with an entry for each reason.
func grown(t failer, text []byte, key string, reasons ...string) []byte {
	t.Helper()
	end := hashchain.TipOf(text)
	for _, reason := range reasons {
		must(t, (&Ledger{Key: key}).add(end, note(reason)))
	}
	return slices.Concat(text, end.Added)
}

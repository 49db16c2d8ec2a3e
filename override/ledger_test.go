package override

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestAppendContinuesADLCsLedgers(t *testing.T) {
	for name, count := range map[string]int{"unsigned": 5, "signed": 5, "segmented": 9} {
		l := sample(t, name, sampleKey)
		before := l.history(t)
		must(t, l.Append(note("one")))
		must(t, l.Append(note("two")))
		wantChain(t, l.history(t), sampleKey, count)
		if added := reasons(l.history(t).Without(before)); fmt.Sprint(added) != "[one two]" {
			t.Errorf("%s: added %q", name, added)
		}
	}
}

func TestAppendToFilesAsTheyAreSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"no final newline": strings.TrimSpace,
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"cut within CRLF":  func(s string) string { return strings.TrimSpace(s) + "\r" },
		"byte-order mark":  func(s string) string { return "\ufeff" + s },
		"blank lines":      func(s string) string { return strings.ReplaceAll(s, "\n", "\n \n") + strings.Repeat("\n", 9000) + " " },
	} {
		t.Run(name, func(t *testing.T) {
			l := sample(t, "signed", sampleKey)
			clean := l.history(t)
			l.store(t, RootFile, save(l.load(t, RootFile)))
			must(t, l.Append(note("new")))
			wantChain(t, l.history(t), sampleKey, 4, "new")
			if lost := clean.Without(l.history(t)).Entries(); len(lost) > 0 {
				t.Errorf("lost %s", lost[0].Line)
			}
		})
	}
}

func TestAWriteCutShortAnywhereIsRepaired(t *testing.T) {
	first := grown(t, nil, sampleKey, "é")
	whole := grown(t, first, sampleKey, strings.Repeat("longer than its repair ", 50))
	for cut := 1; cut < len(whole)-1; cut += 37 {
		if whole[cut] == '\n' || whole[cut-1] == '\n' {
			continue // The lines that are left are whole.
		}
		l := scratch(t, sampleKey)
		l.store(t, RootFile, string(whole[:cut]))
		must(t, l.Append(note("next")))
		start := bytes.LastIndexByte(whole[:cut], '\n') + 1
		wantChain(t, l.history(t), sampleKey, 2+min(start, 1), hashchain.ReasonTorn, "next")
		repair := l.history(t).Entries()[min(start, 1)]
		if kept := l.load(t, repair.Detail("keptIn")); repair.Gate != GateLedgerRepair || kept != string(whole[start:cut]) {
			t.Fatalf("cut at %d: %s kept %q", cut, repair.Line, kept)
		}
	}
}

func TestRefusedAppendChangesNothing(t *testing.T) {
	for _, test := range []struct{ name, sample, key, tail, want string }{
		{"no key", "signed", "", "", "signed, and ADLC_MANIFEST_KEY is not set"},
		{"no key, torn", "signed", "", `{"seq":4,`, "is not set"},
		{"no key, segments", "segmented", "", "", "is not set"},
		{"wrong key", "signed", "other", "", "does not verify"},
		{"wrong key, segments", "segmented", "other", "", "does not verify"},
		{"text", "unsigned", "", "oops\n", "is not an entry"},
		{"text, then torn", "unsigned", "", "oops\n{", "is not an entry"},
		{"no seq", "unsigned", "", `{"gate":"x"}`, "is not an entry"},
		{"unchained", "unsigned", "", `{"seq":4,"prev":null}` + "\n", "does not follow"},
		{"conflict", "unsigned", "", ">>>>>>> main", "agb ledger mend"},
	} {
		t.Run(test.name, func(t *testing.T) {
			l := sample(t, test.sample, test.key)
			l.store(t, RootFile, l.load(t, RootFile)+test.tail)
			before := l.history(t)
			wantError(t, l.Append(note("new")), test.want)
			if !reflect.DeepEqual(l.history(t), before) {
				t.Error("the ledger changed")
			}
		})
	}
}

func TestAppendIsAllOrNothing(t *testing.T) {
	l := scratch(t, "")
	wantError(t, l.Append(note("good"), Entry{}), "needs a gate")
	wantChain(t, l.history(t), "", 0)
}

func TestBuilderSessionCannotAppend(t *testing.T) {
	l := scratch(t, "")
	t.Setenv(EnvWorker, "T7")
	wantError(t, l.Append(note("new")), `builder session of ticket "T7"`)
}

func TestLedgerThatIsALinkIsRefused(t *testing.T) {
	l := scratch(t, "")
	l.store(t, "elsewhere", "")
	if os.Symlink(l.path("elsewhere"), l.path(RootFile)) != nil {
		t.Skip("cannot make links here")
	}
	wantError(t, l.Append(note("new")), "not a regular file")
}

func TestEntriesReadBackAsWritten(t *testing.T) {
	l := scratch(t, sampleKey)
	testenv.Property(t, func(t *rapid.T) {
		must(t, os.RemoveAll(l.path(RootFile)))
		text := rapid.String()
		reason := strings.Repeat(text.Draw(t, "reason"), rapid.IntRange(1, 300).Draw(t, "repeats"))
		want := note(reason)
		want.Ticket = text.Draw(t, "ticket")
		want.Files = rapid.MapOfN(text, rapid.SampledFrom([]string{"", Hash(nil)}), 1, 4).Draw(t, "files")
		want.Check = &RailsCheck{Base: text.Draw(t, "base"), RailsDiffEmpty: true, RailFiles: want.Files}
		must(t, l.Append(want, want))
		must(t, l.Append(want))
		wantChain(t, l.history(t), sampleKey, 3, reason, reason, reason)
		got := l.history(t).Entries()[2]
		if got.Ticket != want.Ticket || !reflect.DeepEqual(got.Files, want.Files) || !reflect.DeepEqual(got.Check, want.Check) || !got.Authentic(sampleKey) {
			t.Fatalf("read %+v", got)
		}
	})
}

func TestSlug(t *testing.T) {
	for branch, want := range map[string]string{
		"feat/Login": "feat-login", "--a__b--": "a-b", "日本語": "segment", "": "segment",
		strings.Repeat("a", 39) + "/b": strings.Repeat("a", 39),
	} {
		if got := slug(branch); got != want {
			t.Errorf("slug(%q) = %q, want %q", branch, got, want)
		}
	}
}

func BenchmarkLedger(b *testing.B) {
	for _, count := range []int{10, 100_000} {
		l := scratch(b, sampleKey)
		l.store(b, RootFile, string(grown(b, nil, sampleKey, make([]string, count)...)))
		h := l.history(b)
		for _, job := range []struct {
			name string
			run  func()
		}{
			{"append", func() { must(b, l.Append(note(""))) }},
			{"approves", func() { h.Approves(Content{Path: "a", SHA256: Hash(nil)}) }},
			{"without", func() { h.Without(h) }},
			{"verify", func() { h.Verify(VerifyOptions{}) }},
			{"verify-signed", func() { h.Verify(VerifyOptions{Key: sampleKey}) }},
		} {
			b.Run(fmt.Sprint(job.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					job.run()
				}
			})
		}
	}
}

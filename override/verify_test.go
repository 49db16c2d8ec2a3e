package override

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

const loginSegment = "feat-login-01MBAMH5RKVWC7QQS927V6NHWH.jsonl"

func TestADLCsLedgersVerify(t *testing.T) {
	for _, test := range []struct {
		name, key string
		want      Report
	}{
		{"unsigned", "", Report{Valid: true, Message: "manifest ok (3 entries)", Count: 3}},
		{"unsigned", sampleKey, Report{Valid: true, Message: "manifest ok (3 entries)", Count: 3}},
		{"signed", "", Report{Valid: true, Message: "manifest ok (3 entries)", Count: 3}},
		{"signed", sampleKey, Report{Valid: true, Message: "manifest ok, signed (3 entries)", Count: 3, Signed: true}},
		{"segmented", sampleKey, Report{Valid: true, Message: "manifest ok, signed (7 entries)", Count: 7, Segments: 2, Signed: true}},
	} {
		if got := sample(t, test.name, "").history(t).Verify(VerifyOptions{Key: test.key}); got != test.want {
			t.Errorf("%s with key %q: got %+v", test.name, test.key, got)
		}
	}
}

func TestNewSegmentsOpenAsADLCsDo(t *testing.T) {
	l := sample(t, "segmented", sampleKey)
	adlc := hashchain.ReadFirst(l.path(SegmentDir + "/" + loginSegment))
	ours := opening(hashchain.TipOf([]byte(l.load(t, RootFile))), adlc.Get("branch").Str)
	for _, name := range []string{"anchor", "branch"} {
		if got, want := ours.Get(name).Raw, adlc.Get(name).Raw; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestNewEntriesAreSpelledAsADLCSpellsThem(t *testing.T) {
	adlc := sample(t, "unsigned", "")
	l := scratch(t, "")
	must(t, l.Append(
		BuildGateEntry("T1", BuildGate{[]string{"declared-risk-high"}, 57, 301000, adlc.history(t).Entries()[0].Detail("reason")}),
		RailEntry("", Content{Path: "tests/test_auth.py"}, "rail tests/** (ticket T1)")))
	varying := regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z|[0-9a-f]{64}`)
	got, want := varying.ReplaceAllString(l.load(t, RootFile), ""), varying.ReplaceAllString(adlc.load(t, RootFile), "")
	ourField := `,"by":` + string(Data(git.LoginName()))
	if strings.Count(got, ourField) != 2 || !strings.HasPrefix(want, strings.ReplaceAll(got, ourField, "")) {
		t.Errorf("got\n%swant the start of\n%s", got, want)
	}
}

func TestVerifyNamesTheFirstBreak(t *testing.T) {
	const segment = SegmentDir + "/" + loginSegment
	for _, test := range []struct {
		name, sample, file string
		find, replace      string
		options            VerifyOptions
		want               string
	}{
		{"edited", "unsigned", RootFile, `"depth":57`, `"depth":5`, VerifyOptions{}, "line 2, seq 2: prev hash mismatch"},
		{"first removed", "unsigned", RootFile, `\A.*\n`, ``, VerifyOptions{}, "line 1, seq 2: first entry prev must be null"},
		{"seq repeated", "unsigned", RootFile, `"seq":3`, `"seq":2`, VerifyOptions{}, "line 3, seq 2: seq not"},
		{"seq as text", "unsigned", RootFile, `"seq":3`, `"seq":"3"`, VerifyOptions{}, "line 3: seq not"},
		{"torn", "unsigned", RootFile, `.{9}\n\z`, ``, VerifyOptions{}, "line 3: torn last line"},
		{"malformed", "unsigned", RootFile, `.{9}\n\z`, "\n", VerifyOptions{}, "line 3: malformed JSON"},
		{"no object", "unsigned", RootFile, `\z`, "\nnull\n", VerifyOptions{}, "line 5: not a JSON object"},
		{"too deep", "unsigned", RootFile, `\z`, strings.Repeat("[", 1e5) + "\n", VerifyOptions{}, "line 4: malformed JSON: JSON nests deeper than the limit"},
		{"conflict", "unsigned", RootFile, `\z`, "<<<<<<< HEAD\n", VerifyOptions{}, "line 4: unresolved merge conflict"},
		{"UTF-16", "unsigned", RootFile, `\A`, "\xff\xfe", VerifyOptions{}, "UTF-16"},
		{"strict", "unsigned", RootFile, `\z`, ``, VerifyOptions{sampleKey, true}, "line 1, seq 1: unsigned entry"},
		{"wrong key", "signed", RootFile, `\z`, ``, VerifyOptions{Key: "other"}, "line 1, seq 1: signature invalid"},
		{"last edited", "signed", RootFile, `"base":"main"`, `"base":"x"`, VerifyOptions{Key: sampleKey}, "line 3, seq 3: signature invalid"},
		{"signature removed", "signed", RootFile, `,"sigVersion.*`, `}`, VerifyOptions{Key: sampleKey}, "line 3, seq 3: unsigned entry"},
		{"anchor's line removed", "segmented", RootFile, `.*cutover.*\n`, ``, VerifyOptions{}, `the anchor matches no entry 4 in "root"`},
		{"anchor's line edited", "segmented", RootFile, `move to`, `go to`, VerifyOptions{}, "the anchor matches no"},
		{"no anchor", "segmented", segment, `"anchor":.*?},`, ``, VerifyOptions{}, "must have an anchor"},
		{"null anchor", "segmented", segment, `"anchor":.*?}(.*\n).*\n`, `"anchor":null$1`, VerifyOptions{}, "a null anchor"},
		{"anchored to itself", "segmented", segment, `"root","seq":4(.*\n).*\n`, `"` + loginSegment + `","seq":1$1`, VerifyOptions{}, "the anchor matches no"},
		{"unsigned in a keyed forest", "segmented", segment, `,"sigVersion.*`, `}`, VerifyOptions{}, loginSegment + ", line 1, seq 1: unsigned entry"},
		{"newer marker", "segmented", markerFile, `:1`, `:2`, VerifyOptions{}, ".store.json: not a version 1 marker"},
	} {
		t.Run(test.name, func(t *testing.T) {
			l := sample(t, test.sample, "")
			l.store(t, test.file, regexp.MustCompile(test.find).ReplaceAllString(l.load(t, test.file), test.replace))
			report := l.history(t).Verify(test.options)
			if report.Valid || report.Break == nil || !strings.Contains(report.Message, test.want) {
				t.Errorf("got %q, want %q", report.Message, test.want)
			}
		})
	}
}

func TestOnlyLocksAndTemporaryFilesMayLieAmongSegments(t *testing.T) {
	for name, allowed := range map[string]bool{
		".lineage": true, ".lineage.lock": true, loginSegment + ".lock": true, ".store.json.tmp-1": true, ".DS_Store": true,
		"notes.txt": false, strings.ToLower("x-" + loginSegment): false, "folder/": false,
	} {
		l := sample(t, "segmented", "")
		if strings.HasSuffix(name, "/") {
			must(t, os.Mkdir(l.path(SegmentDir+"/"+name), 0o777))
		} else {
			l.store(t, SegmentDir+"/"+name, "")
		}
		if report := l.history(t).Verify(VerifyOptions{}); report.Valid != allowed {
			t.Errorf("%s: %s", name, report.Message)
		}
	}
}

// Whatever a file holds, reading it never panics, and an append either leaves
// it alone or keeps its entries and its soundness.
func FuzzLedger(f *testing.F) {
	for _, name := range []string{"unsigned", "signed"} {
		text := sample(f, name, "").load(f, RootFile)
		f.Add(text)
		f.Add(text[:len(text)-20])
		f.Add(string(hashchain.WithConflict([]byte(text), grown(f, nil, "", "other"))))
	}
	l := scratch(f, sampleKey)
	f.Fuzz(func(t *testing.T, text string) {
		must(t, os.RemoveAll(l.path(SegmentDir)))
		l.store(t, RootFile, text)
		before := l.history(t)
		if sides, err := hashchain.Untangle(before.text()); err == nil {
			if merged, err := l.merge(RootFile, nil, sides); err == nil && !historyOfLines(merged).Verify(VerifyOptions{}).Valid {
				t.Fatalf("mended to a broken chain:\n%s", merged)
			}
		}
		if l.Append(note("new")) != nil {
			if l.load(t, RootFile) != text {
				t.Fatal("a refused append changed the file")
			}
			return
		}
		after := l.history(t)
		if lost := before.Without(after).Entries(); len(lost) > 0 {
			t.Fatalf("lost %s", lost[0].Line)
		}
		if sound := (VerifyOptions{Key: sampleKey}); before.Verify(sound).Valid && !after.Verify(sound).Valid {
			t.Fatal(after.Verify(sound).Message)
		}
	})
}

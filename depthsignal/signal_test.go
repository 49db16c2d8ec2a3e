package depthsignal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

var unlimited = Thresholds{Depth: math.MaxInt64, Bytes: math.MaxInt64}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// measure returns the signal of text, on which both entry points must agree.
func measure(t failer, dir, text string) Signal {
	t.Helper()
	path := filepath.Join(dir, "transcript")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatalf("%v", err)
	}
	exact, err := Measure(path)
	probed, probeErr := Probe(path, unlimited)
	if err != nil || probeErr != nil || exact != probed {
		t.Fatalf("Measure: %+v, %v; Probe: %+v, %v", exact, err, probed, probeErr)
	}
	return exact
}

// indent lays out each JSON value as jq does.
func indent(t *testing.T, values ...string) string {
	var out bytes.Buffer
	for _, value := range values {
		if err := json.Indent(&out, []byte(value+"\n"), "", "  "); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func TestClients(t *testing.T) {
	for name, want := range map[string]Signal{
		"claude-plain.jsonl":        {14, 1750},
		"claude-compact-auto.jsonl": {4, 1124},
		"claude-parent.jsonl":       {2, 946},
		"claude-subagent.jsonl":     {2, 273},
		"codex.jsonl":               {3, 982},
		"gemini.jsonl":              {4, 4686},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join("testdata", name))
			if err != nil {
				t.Fatal(err)
			}
			text := string(data)
			utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			array := "[" + strings.ReplaceAll(strings.TrimSpace(text), "\n", ",") + "]"
			const torn = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"torn","input":{}}`
			for form, text := range map[string]string{
				"as written":       text,
				"byte-order mark":  utf8BOM + text,
				"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
				"UTF-16":           utf16,
				"blank lines":      strings.ReplaceAll(text, "\n", "\n\n"),
				"no final newline": strings.TrimSpace(text),
				"torn last line":   text + torn,
				"torn first line":  torn + ",\n" + text,
				"CR":               strings.ReplaceAll(text, "\n", "\r"),
				"one array":        array,
				"indented array":   utf8BOM + indent(t, array),
				"indented records": indent(t, strings.Split(strings.TrimSpace(text), "\n")...),
				"replayed":         strings.Repeat(text, 12),
			} {
				if got := measure(t, t.TempDir(), text); got != want {
					t.Errorf("%s: got %+v, want %+v", form, got, want)
				}
			}
		})
	}
}

func TestShapes(t *testing.T) {
	const fileSize = -1
	long := strings.Repeat("x", 300<<10)
	for _, c := range []struct {
		name, text string
		want       Signal
	}{
		{"empty", "", Signal{}},
		{"plain log", "Writing src/a.go\nEditing a.go (2 lines)\r\nCreated Makefile\ncreated C:\\x y\nWriting \"a b\"", Signal{5, fileSize}},
		{"prose", "Writing the summary.\nCreated 3 files\nEditing\nWriting...\nWritings a.go\n  Writing a.go\nI am Writing a.go\n", Signal{0, fileSize}},
		{"log that quotes a call", `saw {"type":"tool_use"} there` + "\n", Signal{0, fileSize}},
		{"log that starts with JSON", "{\n  \"a\": 1\n}\nsaw \"{\nWriting a.go\n[info] b\nEditing b.go\n", Signal{2, fileSize}},
		{"Gemini session as one document", indent(t, `{"projectHash":"p","messages":[{"id":"1","type":"user","content":"go"},
			{"id":"2","type":"gemini","toolCalls":[{"id":"a","args":{}},{"id":"b","args":{}}]}],"summary":"x"}`), Signal{2, 6}},
		{"long plain lines", long + "\nWriting a.go " + long, Signal{1, fileSize}},
		{"someone else's JSON", `{"level":"info","type":"user","message":"signed in"}` + "\n", Signal{0, fileSize}},
		{"bare calls", strings.Repeat(`{"type": "tool_use"}`+"\n", 3), Signal{3, fileSize}},
		{"no ids", strings.Repeat(`{"type":"assistant","message":{"content":[{"type":"tool_use","input":{}}]}}`+"\n", 2), Signal{2, 4}},
		{"role for a type", `{"role":"assistant","message":{"content":[{"type":"tool_use"},{"type":"tool_use"}]}}`, Signal{2, 0}},
		{"API message", `{"type":"message","role":"assistant","content":[{"type":"tool_use"}]}`, Signal{1, 0}},
		{"call quoted in text", `{"type":"assistant","message":{"content":[{"type":"text","text":"{\"type\":\"tool_use\"}"}]}}`, Signal{0, 19}},
		{"call inside an input", `{"type":"assistant","message":{"content":[{"input":{"type":"tool_use"},"type":"tool_use"}]}}`, Signal{1, 19}},
		{"call inside a result", `{"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"tool_use"}]}]}}`, Signal{}},
		{"call repeated by bookkeeping", `{"message":{"role":"assistant","content":[{"type":"tool_use"}]},"type":"api-request-blob"}`, Signal{}},
		{"only bookkeeping", `{"parentUuid":null,"attachment":{"text":"` + long + `"},"type":"attachment"}`, Signal{}},
		{"half-written bookkeeping", `{"type":"api-request-shape","tools":"` + long, Signal{}},
		{"second copy of a result", `{"type":"user","message":{"content":"ab"},"toolUseResult":"` + long + `"}`, Signal{0, 2}},
		{"escapes", `{"type":"user","message":{"content":"\u00e9\n\\\u20ac\ud83d\ude00"}}`, Signal{0, 11}},
		{"image", `{"type":"user","message":{"content":[{"type":"image","source":{"data":"` + long + `"}}]}}`, Signal{}},
		{"thinking", `{"type":"assistant","message":{"content":[{"type":"thinking","thinking":"hm","signature":"abcdef"}]}}`, Signal{0, 2}},
		{"Antigravity", `{"step_index":0,"type":"USER_INPUT","content":"go"}
{"step_index":1,"type":"PLANNER_RESPONSE","status":"RUNNING","content":"o","tool_calls":[{"name":"a","args":{}}]}
{"step_index":1,"type":"PLANNER_RESPONSE","status":"DONE","content":"ok","tool_calls":[{"name":"a","args":{}},{"name":"a","args":{}}]}
{"step_index":2,"type":"VIEW_FILE","content":"Writing a.go"}`, Signal{2, 20}},
	} {
		if c.want.Bytes == fileSize {
			c.want.Bytes = int64(len(c.text))
		}
		if got := measure(t, t.TempDir(), c.text); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

// Whatever the text, its length and where the file is cut, the count is that of the whole records.
func TestAnyConversation(t *testing.T) {
	dir := t.TempDir()
	pieces := rapid.SampledFrom([]string{`"`, `\`, sizeMark + "9;", "\x01", "\n", "é", "<", "😀", "}", `{"type":"tool_use"}`, "word "})
	testenv.Property(t, func(t *rapid.T) {
		var text strings.Builder
		var want Signal
		text.WriteString(`{"type":"queue-operation"}` + "\n")
		for i := range rapid.IntRange(0, 12).Draw(t, "calls") {
			body := strings.Repeat(strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), ""),
				rapid.SampledFrom([]int{1, 40, 2000, 20000}).Draw(t, "times"))
			quoted, _ := json.Marshal(body)
			pair := fmt.Sprintf(`{"message":{"content":[{"type":"tool_use","id":"c%d","input":{"a":%s}}]},"type":"assistant"}
{"type":"user","message":{"content":[{"content":%[2]s,"type":"tool_result","tool_use_id":"c%[1]d"}]}}
`, i, quoted)
			text.WriteString(strings.Repeat(pair, rapid.IntRange(1, 2).Draw(t, "copies")))
			want.Depth++
			want.Bytes += int64(2*len(body) + len(`{"a":""}`))
		}
		const last = `{"type":"assistant","message":{"content":[{"type":"tool_use","input":{}}]}}`
		text.WriteString(last[:rapid.IntRange(0, len(last)-1).Draw(t, "cut")])
		if got := measure(t, dir, text.String()); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestSectionsShareNoLine(t *testing.T) {
	const log = "Writing a.go\n\nEditing b.go\nCreated c.go"
	for cut := range int64(len(log)) {
		sum := newTally(nil)
		err := errors.Join(scanSection(strings.NewReader(log), 0, cut, sum), scanSection(strings.NewReader(log), cut, int64(len(log)), sum))
		if got := sum.signal(); err != nil || got != (Signal{3, int64(len(log))}) {
			t.Errorf("cut at %d: got %+v, %v", cut, got, err)
		}
	}
}

func TestProbeStopsEarly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, bytes.Repeat([]byte("Writing a.go\n"), 100_000), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, limits := range []Thresholds{{40, math.MaxInt64}, {math.MaxInt64, 1000}} {
		if got, err := Probe(path, limits); err != nil || !got.Degraded(limits) || got.Depth > 10_000 {
			t.Errorf("past %+v: got %+v, %v", limits, got, err)
		}
	}
}

func TestRecordLimit(t *testing.T) {
	structure := strings.NewReader(`{"type":"user","message":` + strings.Repeat("[", maxRecord+1<<20))
	if err := scanSection(structure, 0, 1, newTally(nil)); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

// However a record is cut into pieces, its outline stands for as much text.
func TestOutlineInPieces(t *testing.T) {
	record := `["` + strings.Repeat(`a\\\"\u20ac\\u`, 40) + `","id"]`
	for size := 1; size <= len(record); size++ {
		var o outline
		for piece := range slices.Chunk([]byte(record), size) {
			o.write(piece)
		}
		if got := string(o.text); textSize(got) != textSize(record) || !json.Valid(o.text) || !strings.HasSuffix(got, `,"id"]`) {
			t.Fatalf("in pieces of %d: got %s", size, got)
		}
	}
}

func TestUnreadable(t *testing.T) {
	if _, err := Probe("testdata/missing", unlimited); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
	if _, err := Probe(os.DevNull, unlimited); err == nil {
		t.Error("Probe read a device")
	}
	if _, err := Measure("testdata"); err == nil {
		t.Error("Measure read a folder")
	}
}

func FuzzMeasure(f *testing.F) {
	f.Add("Writing a.go\n", 1)
	f.Add("[\n {\n  \"type\": \"tool_use\", \"input\": \"~\"\n }\n]\r", 20000)
	f.Add(`{"type":"assistant","uuid":"u","message":{"content":[{"type":"tool_use","id":"a","input":{"a":"~\u00e9"}}]}}`, 3000)
	f.Add(`{"type":"response_item","payload":{"type":"function_call_output","call_id":"a","output":"~"}}`, 20000)
	f.Add(`{"id":"m","type":"gemini","toolCalls":[{"id":"a","result":[{"functionResponse":{"response":"~"}}]}]}`, 300)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, padding int) {
		text = strings.Replace(text, "~", strings.Repeat("x", padding&0x7fff), 1)
		if got := measure(t, dir, text); got.Depth < 0 || got.Bytes < 0 || got.Depth > int64(len(text)) {
			t.Errorf("got %+v from %d bytes", got, len(text))
		}
	})
}

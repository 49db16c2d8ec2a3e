package agent

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

type gaps struct {
	Gaps []string `json:"gaps"`
}

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		`{"gaps":["a"]}`: "a",
		`{"Gaps":["a"]}`: "a",
		"\ufeffSure:\r\n```json\r\n{ \"gaps\": [\"a}\"] }\r\n```\r\nBye {": "a}",
		`Like {"gaps": [text]} or {"gaps":[]}. So: {"gaps":["a"]} {"b":1}`: "a",
		`{"gap":[]}`:                     "no JSON object",
		`{"gaps":null}`:                  "no JSON object",
		`{"gaps":["a"]`:                  "no JSON object",
		`{"gaps":"none"}`:                `"gaps" cannot be a JSON string`,
		strings.Repeat(`{"gaps":`, 5000): "no JSON object",
	} {
		var value gaps
		err := decode(text, []string{"gaps"}, &value)
		if err == nil && strings.Join(value.Gaps, "") != want || err != nil && (len(want) < 3 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.60q: got %v, %v", text, value, err)
		}
	}
}

func TestDecodeFindsAnAnswerInAnyProse(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		want := gaps{rapid.SliceOfN(rapid.String(), 1, 3).Draw(t, "gaps")}
		object, _ := json.Marshal(want)
		prose := rapid.StringOf(rapid.SampledFrom([]rune("{}[]`\":, a\n")))
		var got gaps
		err := decode(prose.Draw(t, "before")+"\nSo\n"+string(object)+prose.Draw(t, "after"), []string{"gaps"}, &got)
		if err != nil || !slices.Equal(got.Gaps, want.Gaps) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add("so {\"gaps\":[\"a\"]} {")
	f.Fuzz(func(t *testing.T, text string) {
		var value gaps
		if decode(text, []string{"gaps"}, &value) == nil && !strings.Contains(text, "]") {
			t.Errorf("found %v where there is no list", value)
		}
	})
}

func TestAskJSONAsksAClientOnceMore(t *testing.T) {
	install(t, map[string]string{"claude": `if grep -q 'earlier try'; then echo '{"type":"result","result":"{\"gaps\":[\"a\"]}","total_cost_usd":1}'
else echo '{"type":"result","result":"hm","total_cost_usd":2}'; fi`})
	got, answer, err := AskJSON[gaps](t.Context(), mustNew(t, Options{}, nil), Request{Role: Coldstart}, "gaps")
	if err != nil || len(got.Gaps) != 1 || answer.CostUSD != 3 {
		t.Errorf("got %v, %+v, %v", got, answer, err)
	}
}

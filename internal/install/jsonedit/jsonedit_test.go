package jsonedit

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestAddThenDelete(t *testing.T) {
	for _, c := range []struct{ name, text, path, key, want string }{
		{"empty", "{}\n", "", "k", "{\n  \"k\": [\n    1\n  ]\n}\n"},
		{"one line", `{"a":1}`, "", "k", `{"a":1,"k": [1]}`},
		{"tabs and CRLF", "{\r\n\t\"a\": 1\r\n}\r\n", "", "k", "{\r\n\t\"a\": 1,\r\n\t\"k\": [\r\n\t\t1\r\n\t]\r\n}\r\n"},
		{"comment", "// top\n{\n \"a\": 1 // one\n}", "", "k", "// top\n{\n \"a\": 1, // one\n \"k\": [\n  1\n ]\n}"},
		{"only a comment", "{\n  // none\n}", "", "k", "{\n  // none\n  \"k\": [\n    1\n  ]\n}"},
		{"nested", "{\n    \"a\": {}\n}", "a", "k", "{\n    \"a\": {\n        \"k\": [\n            1\n        ]\n    }\n}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc := New(c.text)
			doc.Add(c.path, c.key, "[1]")
			if doc.String() != c.want {
				t.Fatalf("added: %q, want %q", doc, c.want)
			}
			doc.Delete(strings.TrimPrefix(c.path+"."+c.key, "."))
			if doc.String() != c.text {
				t.Fatalf("deleted: %q, want %q", doc, c.text)
			}
		})
	}
}

func TestDeleteKeepsTheRest(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		gap := rapid.SampledFrom([]string{"", " ", "\n  ", " // note\n", "/* note */"})
		keys := []string{"a", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "members")]
		var members []string
		for _, key := range keys {
			members = append(members, gap.Draw(t, "before")+`"`+key+`": [1]`+gap.Draw(t, "after"))
		}
		text := "{" + strings.Join(members, ",") + "}"
		doc, gone := New(text), rapid.SampledFrom(keys).Draw(t, "deleted")
		doc.Delete(gone)
		doc.Add("", "d", "[1]")
		var got map[string][]int
		if err := json.Unmarshal([]byte(doc.Plain()), &got); err != nil || len(got) != len(keys) || got[gone] != nil {
			t.Fatalf("%q became %q: %v", text, doc, err)
		}
		if strings.Count(doc.String(), "note") != strings.Count(text, "note") {
			t.Fatalf("%q lost a comment: %q", text, doc)
		}
	})
}

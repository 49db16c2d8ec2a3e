package edit

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/settings"
)

func TestSetListKeepsTheFormatting(t *testing.T) {
	long := strings.Repeat("x", 70)
	for _, c := range []struct {
		name, before string
		items        []string
		want         string
	}{
		{"no file", "", []string{"a"}, "{\n  \"addOnly\": [\"a\"]\n}\n"},
		{"too long for a line", "", []string{long}, "{\n  \"addOnly\": [\n    \"" + long + "\"\n  ]\n}\n"},
		{"one line", `{"addOnly":["a"],"x":1}`, []string{"a", long}, `{"addOnly":["a", "` + long + `"],"x":1}`},
		{"unchanged", `{"addOnly":[ "a" ]}`, []string{"a"}, `{"addOnly":[ "a" ]}`},
		{"another spelling", "\ufeff\n{\"Add_Only\": null}", []string{"a"}, "\n{\"Add_Only\": [\"a\"]}"},
		{"emptied", "{\n  \"addOnly\": [\n    \"a\"\n  ]\n}", nil, "{\n  \"addOnly\": []\n}"},
		{
			"tabs and CRLF", "{\r\n\t\"addOnly\": [\r\n\t\t\"a\"\r\n\t],\r\n\t\"z\" : 1\r\n}\r\n", []string{"a", "b"},
			"{\r\n\t\"addOnly\": [\r\n\t\t\"a\",\r\n\t\t\"b\"\r\n\t],\r\n\t\"z\" : 1\r\n}\r\n",
		},
	} {
		d, err := parse([]byte(c.before))
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		d.SetList("addOnly", c.items)
		if got := string(d.Bytes()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if read, err := settings.Parse(d.Bytes()); err != nil || !slices.Equal(read.Standing.AddOnly, c.items) {
			t.Errorf("%s: reads back as %q, %v", c.name, read.Standing.AddOnly, err)
		}
	}
}

func TestSetString(t *testing.T) {
	d, _ := parse([]byte("{\n    \"x\": 1\n}\n"))
	d.SetString("note", `say "a"`)
	if got, want := string(d.Bytes()), "{\n    \"x\": 1,\n    \"note\": \"say \\\"a\\\"\"\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

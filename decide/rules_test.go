package decide

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/ticket"
)

// tickets reads tickets written as `A "rails": [...]; B ...`.
func tickets(t *testing.T, text string) []ticket.Ticket {
	t.Helper()
	var list []ticket.Ticket
	for item := range strings.SplitSeq(text, "; ") {
		id, fields, _ := strings.Cut(item, " ")
		parsed, err := ticket.Parse(fmt.Appendf(nil, `{"id": %q, "title": "t", %s}`, id, fields))
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, parsed)
	}
	return list
}

func TestRails(t *testing.T) {
	const writer, middle, user = `A "scope": ["tests/new/**"], "edges": [{"to": "M"}]`, `M "edges": [{"to": "B"}]`, `B "rails": ["tests/**"]`
	for _, c := range []struct{ store, path, want string }{
		{user, "tests/a", "[rail tests/** (ticket B)]"},
		{user + `, "completed": true`, "tests/a", "[]"},
		{writer + "; " + middle + "; " + user, "tests/new/a", "[]"},
		{writer + "; " + middle + "; " + user, "tests/a", "[rail tests/** (ticket B)]"},
		{writer + `, "completed": true; ` + middle + "; " + user, "tests/new/a", "[rail tests/** (ticket B)]"},
		{writer + "; " + middle + "; " + user + `; C "rails": ["tests/new"]`, "tests/new/a", "[rail tests/new (ticket C)]"},
		{user + `, "scope": ["tests/**"]`, "tests/a", "[rail tests/** (ticket B)]"},
	} {
		rules := NewRules(tickets(t, c.store), Standing{}, false)
		if got := fmt.Sprint(rules.On(c.path)); got != c.want {
			t.Errorf("%s in %s: got %s", c.path, c.store, got)
		}
		want := c.want != "[]"
		if rules.Cover(c.path) != want || NewRules(nil, Standing{}, false).With(rules).Cover(c.path) != want {
			t.Errorf("%s in %s: Cover is not %v", c.path, c.store, want)
		}
	}
}

func TestLoosenings(t *testing.T) {
	const base = `A "rails": ["tests/a.py", "api/"], "risk": "high"`
	for after, want := range map[string]string{
		base + `, "body": "more", "external": true`:                 "",
		base + `; B "scope": ["tests/**"]`:                          "",
		base + `; B "scope": ["src/**"], "edges": [{"to": "A"}]`:    "",
		`A "rails": ["tests/**", "api"], "risk": "high"`:            "",
		base + `; B "scope": ["**/*.json"], "edges": [{"to": "A"}]`: "predecessor B unfreezes part of the rail api/**",
		base + `, "completed": true`:                                "it is completed",
		base + `, "body": "allow-suppression: .skip("`:              "allow-suppression",
		`B "rails": ["tests/**", "api/"]`:                           "it is dropped",
		`A "rails": ["api/"], "risk": "high"`:                       "the rail tests/a.py is removed",
		`A "rails": ["tests/a.py", "api/"]`:                         "declared-risk-high is removed",
	} {
		got := Loosenings(tickets(t, base), tickets(t, after), Tree{})
		if (len(got) == 0) != (want == "") || len(got) > 1 || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%s: got %v, want %q", after, got, want)
		}
	}
}

func TestAWiderRailLoosensNothing(t *testing.T) {
	tree := Tree{IsFile: func(path string) bool { return path == "t/a.py" }}
	for _, c := range []struct {
		before, after string
		loosens       bool
	}{
		{"t/*.js", "t/*.{js,ts}", false},
		{"t/*.{js,ts}", "t/*.ts t/*.js", false},
		{"t/**", "**", false},
		{"t/*.{js,ts}", "t/*.js", true},
		{"{t,u}/**", "t", true},
		{"App.Tests", "*.Tests", true},
		{"t/a.py", "t/*.py", false},
		{"t/new.py", "t/*.py", true}, // It may yet be a folder.
		{"t/**/*_test.go", "**/*.go", false},
		{"t/?.js", "t/*.js", false},
		{"t/**", "t/* t/*/**", false},
		{"t/**", "t/* t/*/*", true},
	} {
		with := func(rails string) []ticket.Ticket { return []ticket.Ticket{{ID: "A", Rails: strings.Fields(rails)}} }
		if got := Loosenings(with(c.before), with(c.after), tree); len(got) > 0 != c.loosens {
			t.Errorf("%s to %s: %v", c.before, c.after, got)
		}
	}
}

package decide

import "testing"

func TestJudge(t *testing.T) {
	yes := Fact(func() bool { return true })
	text := func(s string) File { return Holding([]byte(s)) }
	missing, unknown := File{}, File{Mode: ModeFile}
	program := File{Mode: "100755", Read: text("a").Read}
	inForce := NewRules(tickets(t, `T "rails": ["tests/**", "**/*.json", "vendor/*/test/**"]`),
		Standing{Frozen: []string{"api.yaml"}, AddOnly: []string{"db/**"}}, false)
	const stored, configured, ledger = ".adlc/tickets/t.json", ".adlc/gatehouse.json", ".adlc/manifest.jsonl"
	loosening := func(l Loosening) func() []Loosening { return func() []Loosening { return []Loosening{l} } }
	dropped, completed := loosening(Loosening{What: "dropped"}), loosening(Loosening{Completed: true})
	type known = Circumstances

	for name, c := range map[string]struct {
		change  Change
		known   Circumstances
		outcome Outcome
		excuse  Excuse
	}{
		"no rule":           {Change{"src/a", text("a"), text("b")}, known{}, Pass, ""},
		"edited":            {Change{"tests/a", text("a"), text("b")}, known{}, Refuse, ""},
		"added":             {Change{"tests/a", missing, text("")}, known{}, Refuse, ""},
		"deleted":           {Change{"tests/a", text(""), missing}, known{}, Refuse, ""},
		"made executable":   {Change{"tests/a", text("a"), program}, known{}, Refuse, ""},
		"written unseen":    {Change{"tests/a", text("a"), unknown}, known{}, Refuse, ""},
		"written the same":  {Change{"tests/a", text("a"), text("a")}, known{}, Pass, Unchanged},
		"ignored":           {Change{"tests/a", missing, unknown}, known{Ignored: yes}, Pass, Ignored},
		"trunk's":           {Change{"tests/a", text("a"), text("b")}, known{OnTrunk: yes}, Pass, OnTrunk},
		"bypassed":          {Change{"tests/a", text("a"), text("b")}, known{Bypassed: yes}, Pass, Bypassed},
		"bypass not needed": {Change{"tests/a", missing, text("b")}, known{Approved: yes, Bypassed: yes}, Pass, Approved},
		"frozen":            {Change{"api.yaml", missing, text("a")}, known{Author: Anyone}, Refuse, ""},
		"add-only, added":   {Change{"db/2", missing, text("a")}, known{}, Pass, ""},
		"add-only, edited":  {Change{"db/1", text("a"), text("ab")}, known{Author: Anyone}, Refuse, ""},
		"submodule reached": {Change{"vendor/lib", File{Mode: ModeSubmodule}, missing}, known{}, Refuse, ""},
		"submodule apart":   {Change{"lib", File{Mode: ModeSubmodule}, missing}, known{}, Pass, ""},

		"ticket reflowed":      {Change{stored, text(`{"a":1,"b":2}`), text(`{"b": 2, "a": 1}`)}, known{}, Pass, ""},
		"ticket by an agent":   {Change{stored, text(`{"a":1}`), text(`{"a":2}`)}, known{}, Refuse, ""},
		"ticket unseen":        {Change{stored, text(`{"a":1}`), unknown}, known{}, NeedsContent, ""},
		"ticket ignored":       {Change{stored, missing, text(`{}`)}, known{Ignored: yes}, Refuse, ""},
		"ticket by anyone":     {Change{stored, text(`{"a":1}`), text(`{}`)}, known{Author: Anyone}, Pass, ""},
		"ticket dropped":       {Change{stored, text(`{}`), missing}, known{Author: Anyone, Loosenings: dropped}, Refuse, ""},
		"ticket completed":     {Change{stored, missing, text(`{}`)}, known{Author: Anyone, Loosenings: completed}, Pass, ""},
		"trunk's looser store": {Change{stored, missing, text(`{}`)}, known{OnTrunk: yes, Loosenings: dropped}, Refuse, ""},
		"ledger bypassed":      {Change{ledger, text("a"), text("b")}, known{Bypassed: yes}, Refuse, ""},
		"settings under a rail": {
			Change{configured, text(`{}`), text(`{"depthThreshold": 1}`)}, known{Author: Anyone}, Refuse, "",
		},
	} {
		if v := Judge(c.change, inForce.Protect(c.change), c.known); v.Outcome != c.outcome || v.Excuse != c.excuse {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

func TestSettingsLoosen(t *testing.T) {
	const before = `{"frozen": ["a/**"], "addOnly": ["b/**"], "tests": ["c/**"]}`
	for after, want := range map[string]string{
		`{"frozen": ["{a,b,c}/**"]}`:                      "",
		`{"frozen": ["a"], "addOnly": ["b/", "c/"]}`:      "",
		`{"addOnly": ["a/**", "b/**"], "tests": ["c"]}`:   "the standing rule a/** (frozen) is removed",
		`{"frozen": ["a/**"], "tests": ["b/**", "c/**"]}`: "the standing rule b/** (addOnly) is removed",
		`{"frozen": ["a/**", "b/**"], "tests": ["c/*"]}`:  "the standing rule c/** (tests) is removed",
	} {
		c := Change{".adlc/gatehouse.json", Holding([]byte(before)), Holding([]byte(after))}
		v := Judge(c, Protection{Part: Settings}, Circumstances{Author: Anyone})
		if v.Reason != want || (v.Outcome == Pass) != (want == "") {
			t.Errorf("%s: got %+v", after, v)
		}
	}
}

package plancore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// Parse reads a plan from UTF-8 JSON and fills in its defaults. It fails only
// if text is not JSON or is past a limit. Values of the wrong type are left
// out, and Validate reports them along with everything else.
func Parse(text []byte) (*Plan, error) {
	var f faults
	o, err := openFile(text, &f, "plan", "tickets", "concurrencyCap")
	if err != nil {
		return nil, err
	}
	p := &Plan{Header: readHeader(o), ConcurrencyCap: o.count("concurrencyCap")}
	if source := gjson.Parse(o.other("source")); source.IsObject() {
		p.Source = Source{source.Get("type").Str, source.Get("id").Str, source.Get("title").Str}
	}
	if o.has("tickets") && !o.get("tickets").IsArray() {
		o.mustBe("tickets", "an array")
	} else if o.has("tickets") {
		for _, value := range o.get("tickets").ForEach {
			if len(p.Tickets) == MaxTickets {
				return nil, fmt.Errorf("the plan has more than the limit of %d tickets", MaxTickets)
			}
			p.Tickets = append(p.Tickets, readTicket(value, len(p.Tickets)))
		}
	}
	if o.other("adlcBin") != "" {
		f.add("plan.adlcBin", "plan.adlcBin is prohibited: a plan does not choose the programs that check it")
	}
	p.parseProblems = f.found
	return p, nil
}

// openFile opens the object that is a whole plan or sweep.
func openFile(text []byte, f *faults, kind string, keys ...string) (object, error) {
	if err := checkText(text); err != nil {
		return object{}, err
	}
	root := gjson.ParseBytes(text)
	if !root.IsObject() {
		f.add("", "a %s must be a JSON object, not %s", kind, describe(root))
	}
	keys = append(keys, "repo", "base", "gate", "caps", "prosecution", "maxSessions", "maxCost")
	o := open(root, f, kind+".", keys...)
	o.refuseIdleKeys(looksBinding, "a "+kind+` is gated by "gate", and limited by "maxSessions", "maxCost" and "caps"`)
	return o, nil
}

func readHeader(o object) Header {
	gate := o.child("gate", "build", "test")
	gate.refuseIdleKeys(isNoComment, `only "build" and "test" run, so call it from one of them`)
	prosecution := o.child("prosecution", "dryPasses")
	prosecution.refuseIdleKeys(isNoComment, `only "dryPasses" is read`)
	return Header{
		Repo:        o.text("repo", ""),
		Base:        o.text("base", DefaultBase),
		Gate:        Gate{Build: gate.text("build", ""), Test: gate.text("test", "")},
		Caps:        readCaps(o.child("caps")),
		Prosecution: Prosecution{DryPasses: prosecution.count("dryPasses")},
		MaxSessions: o.count("maxSessions"),
		MaxCost:     o.amount("maxCost"),
	}
}

func readCaps(o object) map[string]int {
	if len(o.unknown) == 0 {
		return nil
	}
	caps := make(map[string]int)
	for _, pool := range o.unknown {
		value := gjson.Parse(pool.raw)
		if n, ok := asCount(value); ok {
			caps[pool.key] = n
		} else {
			o.add(o.prefix+pool.key, "%s%s must be a positive whole number, not %s", o.prefix, pool.key, describe(value))
		}
	}
	return caps
}

func readTicket(value gjson.Result, index int) Ticket {
	var f faults
	if !value.IsObject() {
		message := "ticket is not an object, but " + describe(value)
		return Ticket{parseProblems: Problems{{Ticket: place(index), Message: message}}}
	}
	o := open(value, &f, "", "id", "title", "body", "scope", "rails", "edges", "tier", "pool_hint", "duration")
	t := Ticket{
		ID:       o.get("id").Str,
		Title:    o.get("title").Str,
		Body:     o.text("body", ""),
		Scope:    spellOutFolders(o.texts("scope")),
		Rails:    spellOutFolders(o.texts("rails")),
		Edges:    readEdges(o),
		Tier:     o.text("tier", Mid),
		PoolHint: o.text("pool_hint", AnyPool),
		Duration: o.amount("duration"),
		extra:    o.unknown,
	}
	o.refuseIdleKeys(looksBinding, `a ticket is bound by "scope" and "rails", and by its plan's "gate" and limits`)
	if o.other("_adlcArchive") != "" {
		f.add("_adlcArchive", "_adlcArchive is reserved for archived tickets")
	}
	for i := range f.found {
		f.found[i].Ticket = t.label(index)
	}
	t.parseProblems = f.found
	return t
}

func readEdges(o object) []Edge {
	if !o.get("edges").IsArray() {
		if o.has("edges") {
			o.mustBe("edges", "an array")
		}
		return nil
	}
	var edges []Edge
	for _, value := range o.get("edges").ForEach {
		edge := open(value, o.faults, fmt.Sprintf("edges[%d].", len(edges)), "to", "contract")
		edges = append(edges, Edge{To: edge.get("to").Str, Contract: edge.text("contract", "")})
	}
	return edges
}

// spellOutFolders turns "dir/" into "dir/**".
func spellOutFolders(patterns []string) []string {
	for i, text := range patterns {
		if strings.HasSuffix(text, "/") {
			patterns[i] += "**"
		}
	}
	return patterns
}

// label names a ticket in a message.
func (t *Ticket) label(index int) string {
	if len(t.ID) > maxIDLength {
		return place(index)
	}
	return cmp.Or(t.ID, place(index))
}

func place(index int) string { return fmt.Sprintf("tickets[%d]", index) }

package plancore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
)

// Rules are the parts of validation that depend on a repository's settings.
// The zero value allows npm scripts as gates, and any tier with any pool.
type Rules struct {
	// Gates lists the exact commands that pass besides npm scripts.
	Gates []string
	// AnyGate turns the check of gate commands off.
	AnyGate bool
	// Pools lists the pools of models that a plan may cap; nil allows any name.
	Pools []string
	// HasModel reports whether some model serves a tier under a pool hint.
	HasModel func(tier, poolHint string) bool
}

// Validate returns everything that is wrong with the plan. The plan's other
// methods need a plan without problems.
func (p *Plan) Validate(rules Rules) Problems {
	f := faults{parseProblems: p.parseProblems}
	p.check(&f, "plan", rules)
	if len(p.Tickets) == 0 {
		f.add("plan.tickets", "plan.tickets is empty")
	}
	problems := f.all()

	v := validator{
		rules: rules, tickets: p.Tickets, ids: make(map[string]int, len(p.Tickets)),
		folded: make(map[string]string, len(p.Tickets)),
	}
	for i, t := range slices.Backward(p.Tickets) {
		v.ids[t.ID], v.folded[strings.ToLower(t.ID)] = i, t.ID
	}
	for i := range p.Tickets {
		if len(problems) >= maxProblems {
			return append(problems, Problem{Message: "the problems are too many to check " + place(i) + " and beyond"})
		}
		problems = append(problems, v.check(&p.Tickets[i], i)...)
	}
	for _, cycle := range p.cycles() {
		problems = append(problems, Problem{cycle[0], "edges", "cycle in ticket DAG: " + strings.Join(cycle, " -> ")})
	}
	return problems
}

func (h *Header) check(f *faults, kind string, rules Rules) {
	if isBlank(h.Repo) {
		f.add(kind+".repo", "%s.repo is required", kind)
	}
	if !isBranchName(h.Base) {
		f.add(kind+".base", "%s.base must be a branch name, not %q", kind, h.Base)
	}
	for _, pool := range slices.Sorted(maps.Keys(h.Caps)) {
		if field := kind + ".caps." + pool; rules.Pools != nil && !slices.Contains(rules.Pools, pool) {
			f.add(field, "%s would have no effect, since no pool has that name: %s", field, choices(pool, rules.Pools))
		}
	}
	if isBlank(h.Gate.Build) && isBlank(h.Gate.Test) {
		f.add(kind+".gate", "%s.gate must declare at least one of build/test", kind)
		return
	}
	rules.checkGate(f, kind+".gate.build", h.Gate.Build)
	rules.checkGate(f, kind+".gate.test", h.Gate.Test)
}

// AllowsGate reports whether a plan may run command as a gate.
func (r Rules) AllowsGate(command string) bool {
	return r.AnyGate || isNPMScript(command) || slices.Contains(r.Gates, command)
}

// CheckGate returns an error that names field if a plan may not run command as
// a gate. An empty command runs nothing, and so is allowed.
func (r Rules) CheckGate(field, command string) error {
	if command == "" || r.AllowsGate(command) {
		return nil
	}
	return fmt.Errorf(`%s must match %s or be listed under "gates" in %s, not %q`,
		field, strictGates, adlc.SettingsFile, command)
}

func (r Rules) checkGate(f *faults, field, command string) {
	if err := r.CheckGate(field, command); err != nil {
		f.add(field, "%v", err)
	}
}

func (r Rules) checkRouting(f *faults, prefix, tier, poolHint string) {
	knownTier, knownHint := slices.Contains(Tiers(), tier), slices.Contains(PoolHints(), poolHint)
	if !knownTier {
		f.add(prefix+"tier", "unknown tier '%s': %s", tier, choices(tier, Tiers()))
	}
	if !knownHint {
		f.add(prefix+"pool_hint", "unknown pool_hint '%s': %s", poolHint, choices(poolHint, PoolHints()))
	}
	if knownTier && knownHint && r.HasModel != nil && !r.HasModel(tier, poolHint) {
		f.add(prefix+"pool_hint", "no model candidates for tier '%s' with pool_hint '%s'", tier, poolHint)
	}
}

// A validator checks tickets against the rest of their plan.
type validator struct {
	rules   Rules
	ids     map[string]int    // the first ticket with each id
	folded  map[string]string // the first id with each lower-case form
	tickets []Ticket
}

func (v *validator) check(t *Ticket, index int) Problems {
	if len(t.parseProblems) > 0 && t.parseProblems[0].Field == "" {
		return t.parseProblems // It is not an object.
	}
	f := faults{ticket: t.label(index), parseProblems: t.parseProblems}
	v.checkID(&f, t.ID, index)
	if isBlank(t.Title) {
		f.add("title", "missing string title")
	}
	if isBlank(t.Body) {
		f.add("body", "body (the full, self-contained task) is required")
	}
	if len(t.Scope) == 0 {
		f.add("scope", "scope must be a non-empty array of paths or patterns")
	}
	checkPathspecs(&f, "scope", "scope", t.Scope)
	checkPathspecs(&f, "rails", "rail", t.Rails)
	v.checkEdges(&f, t)
	v.checkForeignOrder(&f, t)
	v.rules.checkRouting(&f, "", t.Tier, t.PoolHint)
	return f.all()
}

func (v *validator) checkID(f *faults, id string, index int) {
	if id == "" {
		f.add("id", "missing string id")
		return
	}
	if err := checkID(id); err != nil {
		f.add("id", "%v", err)
	}
	if v.ids[id] != index {
		f.add("id", "duplicate ticket id: %s", id)
	} else if first := v.folded[strings.ToLower(id)]; first != id {
		f.add("id", "ticket id collides with '%s': both lowercase to one worktree name", first)
	}
}

func checkPathspecs(f *faults, field, noun string, patterns []string) {
	for i := 0; i < len(patterns) && !f.full(); i++ {
		if err := checkPathspec(patterns[i]); err != nil {
			f.add(fmt.Sprintf("%s[%d]", field, i), "invalid %s pathspec '%.200s': %v", noun, patterns[i], err)
		}
	}
}

func (v *validator) checkEdges(f *faults, t *Ticket) {
	for i, edge := range t.Edges {
		_, known := v.ids[edge.To]
		switch field := fmt.Sprintf("edges[%d].to", i); {
		case edge.To == "":
			f.add(field, `edge must declare a valid 'to' field (edge missing string "to"): write {"to": "ID"}`)
		case edge.To == t.ID:
			f.add(field, "self-dependency edge")
		case !known && v.folded[strings.ToLower(edge.To)] != "":
			f.add(field, "edge to unknown ticket '%s': did you mean '%s'?", edge.To, v.folded[strings.ToLower(edge.To)])
		case !known:
			f.add(field, "edge to unknown ticket '%s'", edge.To)
		}
	}
}

// checkForeignOrder reports a dependency that is written only under another tool's
// key, and not in "edges", because it would otherwise be ignored.
func (v *validator) checkForeignOrder(f *faults, t *Ticket) {
	for _, m := range t.extra {
		if !slices.Contains([]string{"dependson", "dependencies", "deps", "blockedby", "after"}, bare(m.key)) {
			continue
		}
		for _, id := range gjson.Parse(m.raw).Array() {
			if at, known := v.ids[id.Str]; known && id.Str != "" && len(v.tickets[at].Edges) == 0 {
				f.add(m.key, `unknown key %q: did you mean "edges"? The ticket that runs first holds the edge: give %s {"to": %q}`,
					m.key, id.Str, t.ID)
			}
		}
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

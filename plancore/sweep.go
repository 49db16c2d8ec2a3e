package plancore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// A Sweep applies one operation to many targets.
type Sweep struct {
	Header
	// Operation and ScopePerTarget may hold {target}, and {i} for the
	// target's number from 1.
	Operation      string
	ScopePerTarget []string
	// Targets wins over TargetGlob unless it is nil.
	Targets    []string
	TargetGlob string
	Tier       string
	PoolHint   string

	parseProblems Problems
}

// ParseSweep is Parse for a sweep.
func ParseSweep(text []byte) (*Sweep, error) {
	var f faults
	o, err := openFile(text, &f, "sweep", "operation", "targets", "targetGlob", "scopePerTarget", "tier", "pool_hint")
	if err != nil {
		return nil, err
	}
	s := &Sweep{
		Header:         readHeader(o),
		Operation:      o.text("operation", ""),
		ScopePerTarget: o.texts("scopePerTarget"),
		Targets:        o.texts("targets"),
		TargetGlob:     o.text("targetGlob", ""),
		Tier:           o.text("tier", Cheap),
		PoolHint:       o.text("pool_hint", AnyPool),
	}
	if s.ScopePerTarget == nil {
		s.ScopePerTarget = []string{"{target}"}
	}
	if err := s.checkSize(s.Targets); err != nil {
		return nil, err
	}
	s.parseProblems = f.found
	return s, nil
}

// Validate returns what is wrong with the sweep, short of what depends on the
// repository's files.
func (s *Sweep) Validate(rules Rules) Problems {
	f := faults{parseProblems: s.parseProblems}
	s.check(&f, "sweep", rules)
	if !strings.Contains(s.Operation, "{target}") {
		f.add("sweep.operation", "sweep.operation must be a template containing {target}")
	}
	rules.checkRouting(&f, "sweep.", s.Tier, s.PoolHint)
	s.checkTargets(&f)
	if len(s.ScopePerTarget) == 0 {
		f.add("sweep.scopePerTarget", "scope must be a non-empty array of paths or patterns")
	}
	before := len(f.found)
	checkPathspecs(&f, "sweep.scopePerTarget", "scope", s.scope("target", 1))
	if len(f.found) == before {
		for i := range s.Targets {
			s.checkListed(&f, i)
		}
	}
	return f.all()
}

// checkListed checks a target that the sweep names, and the scope that it gives.
func (s *Sweep) checkListed(f *faults, i int) {
	target, field := s.Targets[i], fmt.Sprintf("sweep.targets[%d]", i)
	isPath := slices.ContainsFunc(s.ScopePerTarget, func(template string) bool {
		return strings.Contains(template, "{target}")
	})
	switch {
	case isBlank(target):
		f.add(field, "%s is blank", field)
	case isPath && strings.Contains(target, `\`):
		f.add(field, "target '%.200s' must be written with forward slashes", target)
	default:
		for _, text := range s.scope(target, i+1) {
			if err := checkPathspec(text); err != nil {
				f.add(field, "invalid scope pathspec '%.200s': %v", text, err)
			}
		}
	}
}

func (s *Sweep) checkTargets(f *faults) {
	switch {
	case len(s.Targets) > 0:
	case s.Targets != nil:
		f.add("sweep.targets", "sweep has no targets: the list is empty")
	case s.TargetGlob == "":
		f.add("sweep.targets", "sweep has no targets: give targets or targetGlob")
	default:
		if _, err := s.glob(); err != nil {
			f.add("sweep.targetGlob", "%v", err)
		}
	}
}

// glob also reads git's ":(glob)" form, which means the same here.
func (s *Sweep) glob() (pattern.Pattern, error) {
	return pattern.Parse(strings.TrimPrefix(s.TargetGlob, ":(glob)"))
}

// Plan returns the plan with one ticket for each target, or the sweep's
// problems. TargetGlob is matched against tracked, the repository's files;
// fold ignores their letter case.
func (s *Sweep) Plan(tracked []string, fold bool, rules Rules) (*Plan, Problems) {
	if problems := s.Validate(rules); len(problems) > 0 {
		return nil, problems
	}
	targets := s.Targets
	if targets == nil {
		glob, _ := s.glob()
		targets = slices.DeleteFunc(slices.Clone(tracked), func(file string) bool { return !glob.Match(file, fold) })
	}
	if len(targets) == 0 {
		return nil, Problems{
			{Field: "sweep.targetGlob", Message: fmt.Sprintf("sweep has no targets: no tracked file matches %q", s.TargetGlob)},
		}
	}
	if err := s.checkSize(targets); err != nil {
		return nil, Problems{{Message: err.Error()}}
	}
	note := fmt.Sprintf("\n\nThis is one of %d targets of a sweep. Touch only this target: "+
		"identical work is happening on the other targets in parallel.", len(targets))
	p := &Plan{Header: s.Header, Tickets: make([]Ticket, len(targets))}
	for i, target := range targets {
		p.Tickets[i] = Ticket{
			ID:       "S" + strconv.Itoa(i+1),
			Title:    "sweep: " + target,
			Body:     fill(s.Operation, target, i+1) + note,
			Scope:    s.scope(target, i+1),
			Tier:     s.Tier,
			PoolHint: s.PoolHint,
		}
	}
	if problems := p.Validate(rules); len(problems) > 0 {
		return nil, problems
	}
	return p, nil
}

func (s *Sweep) scope(target string, number int) []string {
	literal := pattern.Escape(strings.TrimPrefix(target, "./"))
	scope := make([]string, len(s.ScopePerTarget))
	for i, template := range s.ScopePerTarget {
		if strings.Contains(template, "{target}/") {
			scope[i] = fill(template, strings.TrimSuffix(literal, "/"), number)
		} else {
			scope[i] = fill(template, literal, number)
		}
	}
	return spellOutFolders(scope)
}

// fill replaces the placeholders of the template, and none within target.
func fill(template, target string, number int) string {
	parts := strings.Split(template, "{target}")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "{i}", strconv.Itoa(number))
	}
	return strings.Join(parts, target)
}

package doctor

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/standing"
	"github.com/gatehouse/gatehouse/internal/suite/testfiles"
)

// standingRules looks for rules with a typo, and for tests that no rule covers. It
// reports whether there is any standing rule.
func (e *exam) standingRules() bool {
	list, err := standing.List(e.repo)
	if err != nil {
		return false // The check of the settings reports it.
	}
	var matching []string
	for _, rule := range list {
		switch {
		case rule.Files > 0:
			matching = append(matching, rule.Pattern)
		case rule.Kind != decide.Tests: // A project may have no tests yet.
			e.note(Warn, "standing rules", "If it has a typo, `agb unfreeze` it and freeze the right pattern. "+
				"Patterns start at the repository's root, and ignored files do not count.",
				"%s matches no file", decide.Rule{Kind: rule.Kind, Pattern: rule.Pattern})
		}
	}
	if len(matching) > 0 {
		e.note(OK, "standing rules", "", "%s", cli.Abridge(matching, ", ", 5))
	}
	if slices.ContainsFunc(list, func(rule standing.Rule) bool { return rule.Kind == decide.Tests }) {
		e.uncoveredTests()
	}
	return len(list) > 0
}

func (e *exam) uncoveredTests() {
	found, err := testfiles.Find(e.repo)
	if err != nil {
		e.note(Fail, "tests", "", "%v", err)
		return
	}
	inForce := rules.InWorktree(e.repo).WithTickets(nil)
	uncovered := slices.DeleteFunc(found.Files, func(file string) bool { return inForce.Cover(file) })
	if len(uncovered) > 0 {
		e.note(Warn, "tests", "If agents should ask before they change these, run `agb freeze --tests PATTERN`.",
			"no standing rule covers %s", cli.Abridge(uncovered, ", ", 3))
	}
}

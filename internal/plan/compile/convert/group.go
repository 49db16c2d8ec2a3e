package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/plancore"
)

// This file joins tasks into tickets that can each pass the gate. Joining too many
// costs some parallel work, and joining too few gives a ticket that cannot merge,
// so where there is doubt, tasks are joined.

var (
	testPath = lazily(`(?i:(^|/)(tests?|__tests__|spec|e2e|testdata|[\w.]+\.tests)/|(^|/)(test_|conftest\.)[^/]*$|` +
		`[._](test|spec|cy)\.\w+$)|[a-z]Tests?\.\w+$`)
	testsFirst = lazily(`(?i:failing \w* ?tests?|tests? first|(must|should|they) fail|expected\W+fail)|\b(TDD|RED)\b`)
	// failsAlone matches the files of tests that are not compiled, and whose runners name each failure.
	failsAlone = lazily(`\.(py|[cm]?js|jsx)$`)
	// needsNoChange opens the text of a file that a plan lists only to say so.
	needsNoChange = lazily(`(?i)^\W*no (\w+ )?changes? (is |are )?(needed|required)`)
)

// A span is the positions of the first and the last task that become one ticket.
type span struct{ first, last int }

// group returns the tickets that the open tasks become.
func (l *list) group(open []*task, repo *finder) []*task {
	tickets := join(open, l.smallTasks(open))
	if l.statesOrder {
		tickets = join(tickets, testsWithStatedCode(tickets, repo))
	} else {
		tickets = join(tickets, testsWithNearbyCode(tickets))
	}
	for _, t := range tickets {
		if len(t.members) > 0 {
			l.dropOwnRails(t)
		}
	}
	return tickets
}

// dropOwnRails takes from a joined ticket the rails that would keep it from writing its own files.
// The run still holds it to its scope.
func (l *list) dropOwnRails(t *task) {
	t.Rails = slices.DeleteFunc(t.Rails, func(rail string) bool {
		isInTheWay := slices.ContainsFunc(t.Scope, func(path string) bool {
			return covers(rail, path) || testPath().MatchString(path) && covers(path, rail)
		})
		if isInTheWay {
			l.warn("%s loses the rail %s, because it also holds the task that writes there", t.ID, rail)
		}
		return isInTheWay
	})
}

func covers(wide, narrow string) bool { return pattern.MatchesAny([]string{wide}, narrow, false) }

// smallTasks spans the neighbours of one phase, story or number. A task that may
// need no change joins a neighbour too, since a ticket without a diff fails. A
// component that deletes files joins the later ones, which may still use them.
func (l *list) smallTasks(open []*task) (spans []span) {
	for i := 1; i < len(open); i++ {
		previous, t := open[i-1], open[i]
		isSamePart := t.part != "" && t.part == previous.part && !l.statesOrder
		if isSamePart || t.mayChangeNothing || i == 1 && previous.mayChangeNothing {
			spans = append(spans, span{i - 1, i})
		}
		if previous.deletesFiles && !l.statesOrder {
			spans = append(spans, span{i - 1, len(open) - 1})
		}
	}
	return spans
}

// testsWithStatedCode spans tests and the tasks that depend on them. Tests that
// come after their code pass alone, unless that code may break their old version.
func testsWithStatedCode(tickets []*task, repo *finder) (spans []span) {
	position, hasPredecessor := map[*task]int{}, map[*task]bool{}
	for i, t := range tickets {
		position[t] = i
		for _, next := range t.successors() {
			hasPredecessor[next] = true
		}
	}
	for i, t := range tickets {
		comesFirst := t.writesTests() && (!hasPredecessor[t] || t.saysTestsFirst()) && !t.mayMergeRed()
		for _, next := range t.successors() {
			mendsTests := next.onlyTests() && slices.ContainsFunc(next.Scope, repo.has)
			if comesFirst || mendsTests {
				spans = append(spans, span{min(i, position[next]), max(i, position[next])})
			}
		}
	}
	return spans
}

// testsWithNearbyCode spans each run of tasks that write tests, and the tasks
// without tests of their own that stand before it, after it, or both.
func testsWithNearbyCode(tickets []*task) (spans []span) {
	code := slices.DeleteFunc(slices.Clone(tickets), (*task).onlyDocs)
	testsFollowCode := len(code) > 0 && !code[0].onlyTests() && code[len(code)-1].onlyTests()
	taken := -1
	for i := 0; i < len(tickets); i++ {
		if !tickets[i].writesTests() {
			continue
		}
		tests := span{i, i}
		for ; i+1 < len(tickets) && tickets[i+1].writesTests(); i++ {
			tests.last++
		}
		s, comeFirst := tests, slices.ContainsFunc(tickets[tests.first:i+1], (*task).saysTestsFirst)
		for !comeFirst && s.first-1 > taken && !tickets[s.first-1].hasTests() {
			s.first--
		}
		if comeFirst || !testsFollowCode {
			s.last = min(i+1, len(tickets)-1)
			for s.last+1 < len(tickets) && !tickets[s.last+1].hasTests() {
				s.last++
			}
		}
		if taken = s.last; s != tests {
			spans = append(spans, s)
		}
	}
	return spans
}

// join makes one task of each span, and of spans that overlap.
func join(tasks []*task, spans []span) (joined []*task) {
	reach := make([]int, len(tasks))
	for _, s := range spans {
		reach[s.first] = max(reach[s.first], s.last)
	}
	for first, last := 0, 0; first < len(tasks); first = last + 1 {
		last = first
		for i := first; i <= last; i++ {
			last = max(last, reach[i])
		}
		tasks[first].absorb(tasks[first+1 : last+1])
		joined = append(joined, tasks[first])
	}
	return joined
}

// absorb takes over the work, the fields and the place in the order of other tasks.
func (t *task) absorb(others []*task) {
	if len(others) == 0 {
		return
	}
	bodies := []string{t.Body}
	for _, other := range others {
		bodies = append(bodies, other.Body)
		t.Scope, t.Rails = append(t.Scope, other.Scope...), append(t.Rails, other.Rails...)
		t.sections = append(t.sections, other.sections...)
		t.members = append(append(t.members, other.ID), other.members...)
		t.takeRouting(other)
		t.next, other.next, other.leftOut = append(t.next, other.next...), []*task{t}, true
		t.isParallel, t.lastPhase = t.isParallel && other.isParallel, other.lastPhase
	}
	t.Body, t.Scope, t.Rails = strings.Join(bodies, "\n\n"), withoutRepeats(t.Scope), withoutRepeats(t.Rails)
	if t.phase != nil && t.part != "" {
		t.Title = plainTitle(t.phase.heading.text)
	}
}

// takeRouting keeps the higher tier and risk of two tasks, and the sum of their durations.
func (t *task) takeRouting(other *task) {
	if slices.Index(plancore.Tiers(), other.Tier) > slices.Index(plancore.Tiers(), t.Tier) {
		t.Tier = other.Tier
	}
	if strings.EqualFold(other.Risk, "high") {
		t.Risk = other.Risk
	}
	t.Duration += other.Duration
	t.PoolHint, t.Risk = cmp.Or(t.PoolHint, other.PoolHint), cmp.Or(t.Risk, other.Risk)
	t.Category, t.External = cmp.Or(t.Category, other.Category), cmp.Or(t.External, other.External)
	t.Identity = cmp.Or(t.Identity, other.Identity)
}

func (t *task) hasTests() bool { return slices.ContainsFunc(t.Scope, testPath().MatchString) }

func (t *task) onlyTests() bool {
	return !slices.ContainsFunc(t.Scope, func(path string) bool { return !testPath().MatchString(path) })
}

func (t *task) onlyDocs() bool {
	return !slices.ContainsFunc(t.Scope, func(path string) bool { return !strings.HasSuffix(path, ".md") })
}

// writesTests reports whether tests are the task's whole point, even if it also lists a stub or a setting.
func (t *task) writesTests() bool {
	return t.onlyTests() || t.hasTests() && testsFirst().MatchString(t.Title)
}

// mayMergeRed reports whether the task's tests can merge while they fail. A run allows that under the rails of an
// unfinished ticket, but a test that does not compile would take the others with it.
func (t *task) mayMergeRed() bool {
	var rails []string
	for _, next := range t.successors() {
		rails = append(rails, next.Rails...)
	}
	return !slices.ContainsFunc(t.Scope, func(path string) bool {
		isAwaited := failsAlone().MatchString(path) && pattern.MatchesAny(rails, path, false)
		return testPath().MatchString(path) && !isAwaited
	})
}

func (t *task) saysTestsFirst() bool {
	inHeading := func(s *section) bool { return testsFirst().MatchString(s.heading.text) }
	return testsFirst().MatchString(t.Title+"\n"+t.Body) || slices.ContainsFunc(t.sections, inHeading)
}

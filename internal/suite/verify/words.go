package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
)

const (
	mostListed    = 20
	mostOutputs   = 3
	mostOfOneFile = 3
)

// Summary returns the result in one line, such as "T1: 2 of 3 frozen tests pass".
func (r *Result) Summary() string {
	text := r.tally()
	switch {
	case r.Verdict == Unknown && len(r.FailOnBase) > 0 && !slices.ContainsFunc(r.Tests, Test.hasPassed):
		text = "cannot tell: no test passes, and those that fail do so on the base too"
	case r.Verdict == Unknown:
		text = "cannot tell: the test command fails on the base too, and no test explains it"
	case r.Verdict == Fake:
		text = "not a real green: " + r.Problems[0].String() + more(len(r.Problems)-1)
	case r.Check == ByStatus && r.Verdict == Green:
		text = "the test command passes"
	case r.Verdict == Red:
		if other := r.firstOutsideTally(); other >= 0 && text != "" {
			text += ", but " + r.Problems[other].String()
		} else if other >= 0 {
			text = r.Problems[other].String()
		}
	}
	text = cmp.Or(text, "no tests ran")
	if r.Ticket != "" {
		text = r.Ticket + ": " + text
	}
	return cli.Line(text)
}

func more(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", n)
}

// tallied returns the tests under the rails, or all if there are none such.
func (r *Result) tallied() (tests []Test, kind string) {
	named := slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return t.Name == "" || t.Outcome == Skipped })
	if frozen := slices.DeleteFunc(slices.Clone(named), func(t Test) bool { return !t.Frozen }); len(frozen) > 0 {
		return frozen, "frozen "
	}
	return named, ""
}

func (r *Result) tally() string {
	tests, kind := r.tallied()
	if len(tests) == 0 {
		return ""
	}
	passing := len(slices.DeleteFunc(slices.Clone(tests), func(t Test) bool { return t.Outcome != Passed }))
	return fmt.Sprintf("%d of %s", passing, cli.Count(len(tests), kind+"test passes", kind+"tests pass"))
}

// firstOutsideTally returns the position of the first problem that the tally does not show, or -1.
func (r *Result) firstOutsideTally() int {
	tests, _ := r.tallied()
	counted := map[testID]bool{}
	for _, t := range tests {
		counted[testID{t.File, t.Name}] = true
	}
	return slices.IndexFunc(r.Problems, func(p Problem) bool { return !counted[testID{p.File, p.Test}] })
}

func nameOf(file, test string) string {
	if file != "" && test != "" {
		return file + ": " + test
	}
	return cmp.Or(file, test, "the test command")
}

func (t Test) String() string { return nameOf(t.File, t.Name) }

func (t Test) hasPassed() bool { return t.Outcome == Passed }

// byFile names tests, and only counts those of a file that has many.
func byFile(tests []Test) (names []string) {
	counts, seen := map[string]int{}, map[string]bool{}
	for _, t := range tests {
		counts[t.File]++
	}
	for _, t := range tests {
		if t.File == "" || counts[t.File] <= mostOfOneFile {
			names = append(names, t.String())
		} else if !seen[t.File] {
			names, seen[t.File] = append(names, fmt.Sprintf("%s (%d tests)", t.File, counts[t.File])), true
		}
	}
	return names
}

func (p Problem) String() string {
	name := nameOf(p.File, p.Test)
	switch {
	case p.Kind == IsSkipped:
		return name + " is skipped"
	case p.Kind == DidNotRun && p.File+p.Test == "":
		return "the runner stopped before the tests had run"
	case p.Kind == DidNotRun:
		return name + " did not run"
	case p.Kind == CannotFail && p.File == "":
		return "the test command succeeds even when a test fails"
	case p.Kind == CannotFail:
		return "a test that must fail did not, in " + name
	case p.Kind == NeedsNewHarness:
		return name + " passes only with the changed harness"
	}
	return name + " fails"
}

// Explain returns what a person or an agent needs to know besides the summary, as whole lines.
func (r *Result) Explain() string {
	var text strings.Builder
	shown := map[string]bool{}
	for _, p := range r.Problems[:min(len(r.Problems), mostListed)] {
		text.WriteString("  " + cli.Line(p.String()) + "\n")
		if p.Output != "" && !shown[p.Output] && len(shown) < mostOutputs {
			shown[p.Output] = true
			text.WriteString(indent(p.Output))
		}
	}
	if hidden := len(r.Problems) - mostListed; hidden > 0 {
		fmt.Fprintf(&text, "  and %d more; --json lists them all\n", hidden)
	}
	if r.Verdict == Unknown {
		text.WriteString("  $ " + cli.Line(r.Command) + "\n" + indent(r.Output))
	}
	text.WriteString(labelled("The difference comes from", r.Causes))
	if !slices.EqualFunc(r.Harness, r.Causes, func(a, b harness.Item) bool { return a.Path == b.Path }) {
		text.WriteString(labelled("The change touches the harness", r.Harness))
	}
	text.WriteString(labelled("Flaky (failed one try and passed another)", r.Flaky))
	text.WriteString(labelled("Failing on the base too, and not blamed", byFile(r.FailOnBase)))
	text.WriteString(labelled("Changed though frozen, and tested as it was frozen", r.Restored))
	text.WriteString(labelled(`Left out, since git ignores it and "copy" does not list it`, r.LeftOut))
	for _, note := range r.Notes {
		text.WriteString(note + "\n")
	}
	return text.String()
}

// WayOut returns the honest next step after a fake green.
func (r *Result) WayOut() string {
	const mend = "Undo what hides these tests and mend the code, or say plainly that they still fail."
	approvalHelps := r.has(NeedsNewHarness) || len(r.Harness) > 0 && !r.has(CannotFail)
	if !approvalHelps || len(r.Causes) == 0 {
		return mend
	}
	words := make([]string, len(r.Causes))
	for i, cause := range r.Causes {
		words[i] = cli.Line(cli.ShellQuote(cause.Path))
	}
	return mend + " If the change to the harness is right, the person can accept it: agb approve --reason WHY " +
		strings.Join(words, " ")
}

func indent(output string) (text string) {
	for line := range strings.Lines(strings.Trim(output, "\r\n")) {
		line = cli.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		text += strings.TrimRight("      "+line, " ") + "\n"
	}
	return text
}

func labelled[T any](label string, items []T) string {
	if len(items) == 0 {
		return ""
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = cli.Line(fmt.Sprint(item))
	}
	return label + ": " + cli.Abridge(names, "; ", mostListed) + "\n"
}

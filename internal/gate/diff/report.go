package diff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
)

// A Report is the gate's verdict.
type Report struct {
	Guarded    bool     // there are tickets or rails to judge by
	Changed    []string // every path that differs from the base
	Violations []Violation
	Approved   []string // the frozen files that an override let through
	Notices    []string

	// ChangedTests has the allowed ones too. A commit and a push do not look for them.
	ChangedTests []ChangedTest

	// Only Guard fills in what is for the reviewer.
	Overrides    []Override     // the approvals behind Approved
	Harness      []harness.Item // the changed files that steer the test runner
	Tickets      []string       // those that the change is for
	OutsideScope []string       // the changed files that none of those has in its scope or rails

	accepted           map[string]acceptedOverride
	net                []git.Change // what Changed names
	declaresRails      bool
	uncommittedRecords bool // the verdict rests on entries that only the work tree has
}

// Passed reports whether there is no violation.
func (r *Report) Passed() bool { return len(r.Violations) == 0 }

// has reports whether there is a violation of a type.
func (r *Report) has(violationType string) bool {
	return slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Type == violationType })
}

func (r *Report) refuses(path string) bool {
	return slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.File == path })
}

func (r *Report) notice(text string) { r.Notices = appendNew(r.Notices, text) }

// add takes in another verdict, keeping the first violation of a kind in a place.
func (r *Report) add(other *Report) {
	seen := map[violationKey]bool{}
	for _, v := range r.Violations {
		seen[v.key()] = true
	}
	for _, v := range other.Violations {
		if !seen[v.key()] {
			r.Violations = append(r.Violations, v)
		}
	}
	r.Approved = append(r.Approved, other.Approved...)
	accepted := map[string]acceptedOverride{}
	maps.Copy(accepted, other.accepted)
	maps.Copy(accepted, r.accepted)
	r.accepted = accepted
	slices.Sort(r.Approved)
	r.Approved = slices.Compact(r.Approved)
	for _, text := range other.Notices {
		r.notice(text)
	}
	r.ChangedTests = mergeTests(r.ChangedTests, other.ChangedTests)
	r.Guarded = r.Guarded || other.Guarded
	r.uncommittedRecords = r.uncommittedRecords || other.uncommittedRecords
}

// keepOnly drops the violations and approvals of all other files. A broken store
// or ledger is the fault of any of its files, and so is a changed test under a new rail.
func (r *Report) keepOnly(paths []string) {
	files, parts := map[string]bool{}, map[decide.Part]bool{}
	for _, path := range paths {
		files[path], parts[decide.PartOf(path, false)] = true, true
	}
	delete(parts, decide.None)
	r.Violations = slices.DeleteFunc(r.Violations, func(v Violation) bool {
		if v.Type == TestEdit && parts[decide.Store] {
			return false
		}
		return !files[v.File] && (v.approvable || !parts[decide.PartOf(v.File, false)])
	})
	r.Approved = slices.DeleteFunc(r.Approved, func(file string) bool { return !files[file] })
}

// allNotices returns what is worth saying even though it is allowed.
func (r *Report) allNotices() []string {
	if len(r.Approved) == 0 {
		return r.Notices
	}
	return append([]string{"a recorded override allows " + cli.Abridge(r.Approved, ", ", maxNamed)}, r.Notices...)
}

// nextSteps says what can be done about the violations.
func (r *Report) nextSteps() []string {
	var steps []string
	for _, v := range r.Violations {
		switch {
		case v.Unsigned:
			steps = appendNew(steps, "CI needs proof that a person approved. "+
				"A maintainer labels the pull request rails-override after its last push, "+
				"or a signer whom the target branch lists runs `agb approve --reason TEXT --key FILE`. "+
				"Where there are no labels, --accept-overrides stands in for one.")
		case v.Type == Suppression:
			steps = appendNew(steps, "Fix what the marker hides. A person can accept it with `agb approve --reason TEXT FILE`, "+
				"or with a line `allow-suppression: MARKER` in the ticket's body.")
		case v.Type == TestEdit:
			steps = appendNew(steps, "Put the tests back; adding new ones is free. If the change is right, "+
				"a person records it with `agb approve --reason TEXT FILE`.")
		case v.approvable && decide.IsLitter(v.File):
			steps = appendNew(steps, "Caches and editors' files do no harm until git tracks them. "+
				"Take each out with `git rm --cached FILE`, and list it in .gitignore.")
		case v.approvable:
			steps = appendNew(steps, "Put the frozen files back, and change the code instead. If the change is right, "+
				"a person records it with `agb approve --reason TEXT`.")
		case v.Type == InvalidPlan:
			steps = appendNew(steps, "`agb validate FILE` checks a plan or sweep.")
		}
	}
	if slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.recoverable }) {
		command := "agb ledger mend"
		if slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.approvable }) {
			command = "agb approve"
		}
		steps = append(steps, "The ledger keeps its entries, even when their change is reverted. "+
			"`"+command+"` puts them back; then `git add "+adlc.Dir+"` and commit.")
	}
	return steps
}

// maxNamed is how many rails, tickets or files one line names.
const maxNamed = 3

// maxListed keeps a refusal readable when a whole folder is frozen.
const maxListed = 50

// Print writes the notices and, if there are violations, the refusal to stderr.
func (r *Report) Print(program, refusal string) {
	for _, text := range r.allNotices() {
		cli.Notef("%s: %s\n", program, harmless(text))
	}
	if len(r.ChangedTests) > 0 {
		cli.Notef("%s: %s\n", program, cli.Yellow("warning: "+cli.Count(len(r.ChangedTests), "test", "tests")+" changed"))
		printList(r.ChangedTests)
	}
	if r.Passed() {
		return
	}
	cli.Notef("%s: %s\n", program, cli.Red(refusal))
	printList(r.Violations)
	for _, step := range r.nextSteps() {
		cli.Notef("%s\n", step)
	}
}

func printList[T fmt.Stringer](items []T) {
	for _, item := range items[:min(len(items), maxListed)] {
		cli.Notef("  %s\n", item)
	}
	if more := len(items) - maxListed; more > 0 {
		cli.Notef("  and %d more\n", more)
	}
}

// Log notes a refusal in the private log. In CI nobody could read it afterwards.
func (r *Report) Log(repo *git.Repo, refusal string) {
	if r.Passed() || cli.InCI() {
		return
	}
	event := activity.Event{Kind: activity.Refused, Client: "git", Text: refusal + ": " + r.Violations[0].String()}
	for _, v := range r.Violations[:min(len(r.Violations), maxListed)] {
		event.Paths = appendNew(event.Paths, v.File)
		if event.Ticket == "" && len(v.Tickets) > 0 {
			event.Ticket = v.Tickets[0]
		}
	}
	activity.Record(repo, event)
}

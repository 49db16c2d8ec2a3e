package diff

import (
	"maps"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
)

// A Report is the gate's verdict.
type Report struct {
	Guarded    bool     // there are tickets or rails to judge by
	Changed    []string // every path that differs from the base
	Violations []Violation
	Approved   []string // the frozen files that an override let through
	Notices    []string

	// Overrides describes the approvals behind Approved. Only Guard fills it in.
	Overrides []Override

	accepted           map[string]acceptedOverride
	uncommittedRecords bool // the verdict rests on entries that only the work tree has
}

// Passed reports whether there is no violation.
func (r *Report) Passed() bool { return len(r.Violations) == 0 }

// has reports whether there is a violation of a type.
func (r *Report) has(violationType string) bool {
	return slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Type == violationType })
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
	r.Guarded = r.Guarded || other.Guarded
	r.uncommittedRecords = r.uncommittedRecords || other.uncommittedRecords
}

// keepOnly drops the violations and approvals of all other files. A broken store
// or ledger is the fault of any of its files.
func (r *Report) keepOnly(paths []string) {
	files, parts := map[string]bool{}, map[decide.Part]bool{}
	for _, path := range paths {
		files[path], parts[decide.PartOf(path, false)] = true, true
	}
	delete(parts, decide.None)
	r.Violations = slices.DeleteFunc(r.Violations, func(v Violation) bool {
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
			steps = appendNew(steps, "A listed signer can approve it again with their SSH key (see `agb signers`). "+
				"Or a maintainer accepts recorded overrides with --accept-overrides, "+
				"which the Action passes for a pull request labelled rails-override.")
		case v.Type == Suppression:
			steps = appendNew(steps, "Fix what the marker hides. A person can accept it with `agb approve --reason TEXT FILE`, "+
				"or with a line `allow-suppression: MARKER` in the ticket's body.")
		case v.approvable:
			steps = appendNew(steps, "Put the frozen files back, and change the code instead. If the change is right, "+
				"a person records it with `agb approve --reason TEXT`.")
		case v.Type == InvalidPlan:
			steps = appendNew(steps, "`agb validate FILE` checks a plan or sweep.")
		}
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
	if r.Passed() {
		return
	}
	cli.Notef("%s: %s\n", program, cli.Red(refusal))
	for _, v := range r.Violations[:min(len(r.Violations), maxListed)] {
		cli.Notef("  %s\n", v)
	}
	if more := len(r.Violations) - maxListed; more > 0 {
		cli.Notef("  and %d more\n", more)
	}
	for _, step := range r.nextSteps() {
		cli.Notef("%s\n", step)
	}
}

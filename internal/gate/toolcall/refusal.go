package toolcall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
)

// What the agent can do next. An override is always described as the user's.
const (
	tellUser = "Tell the user."

	adviceRail = "Leave frozen files as they are, and change the code that they check. If one is itself wrong, " +
		"stop and tell the user.\n" + usersOverride
	adviceFrozen  = "Leave it as it is. If the work needs it changed, stop and tell the user.\n" + usersOverride
	adviceAddOnly = "Leave existing files as they are, and put the change in a new file beside them. " +
		"If that cannot work, stop and tell the user.\n" + usersOverride
	usersOverride = "Only the user can override: by editing it and running `agb approve --reason TEXT`, " +
		"or by starting the client with ADLC_RAILS_BYPASS set."

	adviceAllowTests = "You may add tests. To change or remove an existing one is the user's call: " +
		"fix the code instead, or stop and tell the user why the test must change.\n" + usersYes
	usersYes = "Only the user can say yes: " +
		"with a line `allow-tests` or `allow-tests: PATTERN` in their next prompt."
	adviceTestsInRun = "You may add tests, and change those in your ticket's scope. " +
		"Fix the code instead, or end with a line TICKET-BLOCKED: and the reason."
	adviceRestoreTests = "You may add tests. To change or remove an existing one is the user's call. " +
		"Put them back as they were, or stop and tell the user why they must change.\n    agb restore\n" +
		"Other writes are refused until then. " + usersYes
	advicePutBack      = "Put those tests back as they were, in a file that parses, or tell the user why they must change."
	adviceNoAllowTests = "Send it without that line. If a test must change, tell the user why."

	adviceTrustRoot = "You can read it, and add a ticket with `agb ticket add`. For any other change, ask the user.\n" +
		"Only the user can override: by editing it and running `agb approve --reason TEXT`."
	adviceLedger = "Only Gatehouse's own commands write it. Read it with `agb ledger show`; " +
		"`agb ledger mend` resolves a merge."
	adviceGuard = "Only the user may do that. Carry on with the guard in place, and tell them if this step is needed."

	adviceDegraded = "Hand over: write your notes outside the repository, " +
		"and go on in a fresh session or a fresh subagent. Reading still works.\n" +
		"Only the user can override: by starting the client with ADLC_BUILD_GATE_BYPASS=1, which is recorded."
	adviceRepair = "Writes are refused until it is repaired; reading still works. Ask the user to fix the file, " +
		"which may hold an edit of theirs.\n" +
		"If they agree to go back to the committed version, `git restore FILE` is allowed. `agb doctor` checks the result."
	adviceConflict = "Resolve it with your edit tool, and keep every rule and setting of both sides. " +
		"If they cannot both be kept, abort the merge or ask the user to resolve it."
	adviceRestore = "Put them back as they were, uncommitted edits included. If the user may have made the change, " +
		"ask them first.\n    agb restore\n" +
		"Other writes are refused until `agb restore` has run, " +
		"or the user keeps the change with `agb approve --reason TEXT FILE`."
)

// maxListed is how many items a message shows.
const maxListed = 8

// A fault is one reason to refuse.
type fault struct {
	what, advice string
	path, ticket string // the file and the ticket that it is about, if any
}

func (c *call) refuse(what, advice string) { c.refuseAt("", "", what, advice) }

func (c *call) refuseAt(path, ticket, what, advice string) {
	if f := (fault{what, advice, path, ticket}); len(c.faults) > maxListed || !slices.Contains(c.faults, f) {
		c.faults = append(c.faults, f)
	}
}

func (c *call) note(format string, args ...any) {
	if !c.dryRun {
		return
	}
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

// refusal words the faults for the agent: each on a line, then what to do.
func (c *call) refusal() string {
	var whats, advice []string
	for i, f := range c.faults {
		if i < maxListed {
			whats = append(whats, "Gatehouse: "+cli.Line(f.what)+".")
		}
		if !slices.Contains(advice, f.advice) {
			advice = append(advice, f.advice)
		}
	}
	if len(c.faults) > maxListed {
		whats = append(whats, "There are more like these.")
	}
	return strings.Join(append(whats, advice...), "\n")
}

func briefList(items []string) string { return cli.Abridge(items, "; ", maxListed) }

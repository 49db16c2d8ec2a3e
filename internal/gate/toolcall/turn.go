package toolcall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/session"
)

// A turnEnd gathers what is said when the agent ends its turn.
type turnEnd struct {
	lines    []string // for the person
	sendBack []string // for the agent, which then goes on
	told     []func() // to run once the person has the lines

	hasVerified bool
}

// tell adds a line for the person.
func (end *turnEnd) tell(line string) { end.lines = append(end.lines, "Gatehouse: "+cli.Line(line)) }

// endTurn handles the end of a turn. The agent is sent back at most once, so that it is never forced to go on.
// The person is told when the turn really ends.
func (c *call) endTurn() hooks.Reply {
	workspace := c.workspace()
	if len(workspace) == 0 {
		return hooks.Reply{}
	}
	home := workspace[0]
	if c.runsBothSets() {
		if home.session().WasAnswered(c.entry, c.twinTime(), "stop") {
			return hooks.Reply{}
		}
		defer home.session().Answered(c.entry, c.twinTime(), "stop")
	}
	var end turnEnd
	c.finishChecksOfTurn(&end)
	c.stopAwaiting()
	c.reviewTurn(&end, workspace)
	if len(end.sendBack) > 0 && !c.SentBack && !home.session().Turn().Has(session.SentBack) {
		home.session().Note(session.SentBack, "", "")
		return hooks.Reply{Refusal: withoutConsent(strings.Join(end.sendBack, "\n"))}
	}
	for _, done := range end.told {
		done()
	}
	return hooks.Reply{Notice: strings.Join(end.lines, "\n")}
}

// withoutConsent quotes the lines that would allow tests to change. Gemini CLI and
// Cursor give the agent our text as a prompt, and it may hold a test's output.
func withoutConsent(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if decide.MentionsAllowTests(line) {
			lines[i] = "> " + line
		}
	}
	return strings.Join(lines, "\n")
}

// reviewTurn looks at what the turn has done in each repository of the session.
func (c *call) reviewTurn(end *turnEnd, workspace []*project) {
	var reviewed []string
	hasToldOfHolds := len(end.lines) > 0
	for _, home := range workspace {
		workspace = c.withProjectsOf(workspace, home.session().Turn().Paths(session.Entered, home.Root)...)
	}
	for _, home := range workspace {
		if slices.Contains(reviewed, home.CommonDir) {
			continue
		}
		reviewed = append(reviewed, home.CommonDir)
		c.logUnanswered(home)
		turn := home.session().Turn()
		worktrees := c.withProjectsOf([]*project{home}, turn.Roots()...)
		for _, p := range worktrees {
			if p.CommonDir == home.CommonDir {
				if !hasToldOfHolds {
					c.tellHolds(end, p)
				}
				c.reviewTests(end, p, turn)
				end.tellScope(p, turn)
				end.verifyTurn(p, turn)
			}
		}
		end.tellReplaced(turn)
		end.tellRefusals(turn)
		end.told = append(end.told, func() {
			home.session().EndTurn()
			for _, p := range worktrees {
				if len(p.origins()) > 0 {
					c.takeRulesAway(p)
				}
			}
		})
	}
}

// tellHolds tells of the changes that a call made and nothing has settled.
func (c *call) tellHolds(end *turnEnd, p *project) {
	var items, ways []string
	for _, held := range p.holds() {
		item, keep := c.nameOf(p, held.Path), "`agb approve --reason TEXT FILE`"
		if len(held.Tests) > 0 {
			item, keep = item+": "+session.ListTests(held.Tests), "a line `allow-tests` in your next prompt"
		}
		if items = append(items, item); !slices.Contains(ways, keep) {
			ways = append(ways, keep)
		}
	}
	if len(items) > 0 {
		end.tell("protected files are changed without your yes: " + briefList(items) + ". " +
			"Put them back with `agb restore`, or keep them with " + strings.Join(ways, " and ") + ".")
	}
}

// maxTold is how many test files the person is told of one by one.
const maxTold = 5

// reviewTests judges what the session has done to each test file that the turn touched. That is
// the last chance for a file which did not parse when it was written.
func (c *call) reviewTests(end *turnEnd, p *project, turn session.Turn) {
	state, changed := p.session(), 0
	for _, path := range turn.Paths(session.Touched, p.Root) {
		review, found := state.Review(path)
		protection := p.rules().Protect(review.Change)
		if !found || protection.IsEmpty() || !protection.IsOnlyOnTests() {
			continue
		}
		known := c.circumstances(p, review.Change, protection)
		known.Existing = nil // The change starts from it.
		if decide.Judge(review.Change, protection, known).Excuse == decide.OnTrunk {
			continue
		}
		tests := review.Untold(decide.ChangedTests(review.Change, known.Elsewhere))
		if len(tests) == 0 || known.Ignored() || p.isHeld(path) {
			continue
		}
		what := "tests changed in " + c.nameOf(p, path)
		if !known.TestsAllowed() && !known.Approved() && !known.Bypassed() {
			what = "tests changed without the user's yes in " + c.nameOf(p, path)
			end.sendBack = append(end.sendBack, "Gatehouse: "+cli.Line(what+": "+session.ListTests(tests))+".\n"+advicePutBack)
		}
		if changed++; changed <= maxTold {
			end.tell(what + ": " + session.ListTests(tests) + ".")
		}
		end.told = append(end.told, func() { state.Told(review) })
	}
	if changed > maxTold {
		end.tell(fmt.Sprintf("tests changed in %d more files.", changed-maxTold))
	}
}

// nameOf names a file for the person, who works in the worktree where the session started.
func (c *call) nameOf(p *project, path string) string {
	if len(p.origins()) > 0 {
		return p.Abs(path)
	}
	return path
}

// tellReplaced says where the content of files is that the agent has put back. The person may have written it.
func (end *turnEnd) tellReplaced(turn session.Turn) {
	var paths, folders []string
	for _, e := range turn.Events {
		if e.Kind == session.Replaced && !slices.Contains(paths, e.Path) {
			paths = append(paths, e.Path)
		}
		if e.Kind == session.Replaced && !slices.Contains(folders, e.Detail) {
			folders = append(folders, e.Detail)
		}
	}
	if paths != nil {
		end.tell("the agent put back " + briefList(paths) + ". If an edit was yours, it is in " + briefList(folders) + ".")
	}
}

func (end *turnEnd) tellRefusals(turn session.Turn) {
	const maxShown = 3
	var whats []string
	for _, e := range turn.Events {
		if e.Kind == session.Refused {
			whats = append(whats, e.Detail)
		}
	}
	for _, what := range whats[:min(len(whats), maxShown)] {
		end.tell("refused: " + what + ".")
	}
	if len(whats) > maxShown {
		end.tell(fmt.Sprintf("%d more were refused; `agb log` lists them.", len(whats)-maxShown))
	}
}

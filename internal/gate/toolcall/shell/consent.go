package shell

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// agentPrograms take a prompt. Behind npx and the like, they go by their packages' names.
const agentPrograms = "claude claude-code codex gemini gemini-cli copilot cursor-agent agy"

// checkConsent looks for a line allow-tests that a command writes into a ticket, or gives to another agent.
// What it misses is found after the call, since the line allows nothing in this session.
func (s *shell) checkConsent(program string, args []string) {
	isAgent := func(word string) bool {
		name, _, _ := strings.Cut(programName(word), "@")
		return among(name, agentPrograms)
	}
	texts := slices.Clone(args)
	for _, arg := range args {
		if _, value, hasValue := strings.Cut(arg, "="); hasValue && strings.HasPrefix(arg, "-") {
			texts = append(texts, value)
		}
	}
	var where string
	switch {
	case isAgent(program), among(program, "npx bunx pnpx") && slices.ContainsFunc(args, isAgent):
		where = "a prompt for another agent"
	case program == "agb" && slices.Contains(args, "ticket"):
		where = "a ticket"
		if file := cmdline.Parse(args, "--body-file").Value("--body-file"); file != "" && file != "-" {
			texts = append(texts, s.read(file))
		}
	case program == "agb-hook" && strings.Contains(strings.ToLower(s.in.peek()), "allow-tests"):
		s.switchOffEverywhere("gives the hook a prompt with allow-tests, which only the user may write")
		return
	default:
		return
	}
	if slices.ContainsFunc(append(texts, s.in.peek()), decide.MentionsAllowTests) {
		s.switchOffEverywhere("puts a line allow-tests in " + where + ", which only the user may write")
	}
}

package githook

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/install/program"
)

// Legacy ends the name of a hook that pre-commit and prek run besides their own, and never overwrite.
const Legacy = ".legacy"

// IsPreCommits reports whether pre-commit or prek generated a hook script.
func IsPreCommits(script string) bool { return strings.Contains(script, "hook-impl") }

// Calls reports whether a script runs our hook of that name.
func Calls(script, hook string) bool {
	return slices.ContainsFunc(CallingLines(script), func(line string) bool { return program.RunsGitHook(line, hook) })
}

// CallingLines returns the lines of a script that run one of our git hooks, as far as the script gets.
func CallingLines(script string) []string {
	if above, _, hasBlock := strings.Cut(script, strings.TrimSpace(opening)); hasBlock && mayPassEarly(above) {
		script = above
	}
	var lines []string
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, "exit") { // Nothing after it runs.
			break
		}
		line = strings.TrimSpace(line)
		runs := func(hook string) bool { return program.RunsGitHook(line, hook) }
		if !strings.HasPrefix(line, "#") && slices.ContainsFunc(program.GitHooks(), runs) {
			lines = append(lines, line)
		}
	}
	return lines
}

// mayPassEarly reports whether a part of a script has an exit that may let the commit or the push go ahead.
func mayPassEarly(part string) bool {
	for line := range strings.Lines(part) {
		line, _, _ = strings.Cut(" "+line, " #")
		words := strings.Fields(strings.ReplaceAll(line, ";", " ; ") + " ;")
		for i, word := range words {
			if word != "exit" {
				continue
			}
			status := words[i+1]
			isFailure := '1' <= status[0] && status[0] <= '9'
			repeatsFailure := i > 0 && words[i-1] == "||" && (status == ";" || status == "$?")
			if !isFailure && !repeatsFailure {
				return true
			}
		}
	}
	return false
}

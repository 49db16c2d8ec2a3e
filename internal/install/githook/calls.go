package githook

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gatehouse/gatehouse/internal/install/program"
)

// Legacy ends the name of a hook that pre-commit and prek run besides their own, and never overwrite.
const Legacy = ".legacy"

// IsPreCommits reports whether pre-commit or prek generated a hook script.
func IsPreCommits(script string) bool { return strings.Contains(script, "hook-impl") }

// Calls reports whether a script runs our hook of that name.
func Calls(script, hook string) bool {
	return slices.ContainsFunc(callingLines(script), func(line string) bool { return program.RunsGitHook(line, hook) })
}

// callingLines returns the lines of a script that run one of our git hooks, as far as the script gets.
func callingLines(script string) []string {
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

// KeepsOurs reports whether a committed script still runs our hooks after a change, as it did before. Our block
// may be laid out anew, or replaced with one that bootstrap writes.
func KeepsOurs(before, after string) bool {
	has := callingLines(after)
	for _, line := range callingLines(before) {
		if !slices.Contains(has, line) {
			return false
		}
	}
	if len(has) > 0 && IsShell(before) && !IsShell(after) {
		return false
	}
	return !Has(before) || blockOf(before) == blockOf(after) || hasCurrentBlock(after)
}

func hasCurrentBlock(script string) bool {
	for _, hook := range program.GitHooks() {
		direct, husky := Block{Hook: hook, Committed: true}, Block{Hook: hook, Committed: true, Husky: true}
		for _, text := range []string{direct.text(true), direct.text(false), husky.text(false)} {
			if blockOf(text) == blockOf(script) {
				return true
			}
		}
	}
	return false
}

// blockOf returns the inside of our block in a script, without its white space.
func blockOf(script string) string {
	_, rest, _ := strings.Cut(script, strings.TrimSpace(opening))
	inside, _, _ := strings.Cut(rest, strings.TrimSpace(closing))
	return strings.Join(strings.Fields(inside), "")
}

// mayPassEarly reports whether the part of a script above our block may let the commit or the push go ahead
// without running the block.
func mayPassEarly(part string) bool {
	part += "\n"
	// Unless a command after the part stands by itself, the part encloses the block, as `if false; then` does.
	parsed, err := syntax.NewParser().Parse(strings.NewReader(part+"block"), "")
	if err != nil || len(parsed.Stmts) == 0 || int(parsed.Stmts[len(parsed.Stmts)-1].Pos().Offset()) != len(part) {
		return true
	}
	replacesShell := false
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "exec" {
			replacesShell = true
		}
		return true
	})
	return replacesShell || mayExitWell(part)
}

// mayExitWell reports whether a part of a script has an exit whose status may be 0.
func mayExitWell(part string) bool {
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

// Package hookenv knows the environment variables that switch our hooks off or change what they decide.
package hookenv

import (
	"strings"

	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// ManagerVariables returns the variables that can make a manager of git hooks pass over ours.
func ManagerVariables() []string {
	return []string{
		"HUSKY", "HUSKY_SKIP_HOOKS", "LEFTHOOK", "LEFTHOOK_EXCLUDE", "LEFTHOOK_CONFIG", "LEFTHOOK_BIN",
		"SKIP", "PREK_SKIP", "SKIP_SIMPLE_GIT_HOOKS", "OVERCOMMIT_DISABLE",
	}
}

// SkipsGitHooks reports whether, with this value, a variable makes a manager of git hooks pass over ours.
func SkipsGitHooks(variable, value string) bool {
	switch variable {
	case "HUSKY", "LEFTHOOK":
		return value == "0" || value == "false"
	case "HUSKY_SKIP_HOOKS", "SKIP_SIMPLE_GIT_HOOKS", "OVERCOMMIT_DISABLE":
		return value == "1" || value == "true"
	case "SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE": // These name single hooks.
		mentions := func(word string) bool { return strings.Contains(value, word) }
		return mentions("gatehouse") || mentions("rails") || mentions("agb")
	case "LEFTHOOK_CONFIG", "LEFTHOOK_BIN": // These replace lefthook's configuration, or lefthook itself.
		return value != ""
	}
	return false
}

// Steers reports whether, with this value, a variable changes which of our hooks run or what they decide. A person
// may set it, but an agent may not.
func Steers(variable, value string) bool {
	switch variable {
	case override.EnvWorker, ticket.EnvTicket, ticket.EnvStore, ticket.EnvStoreLegacy, "CLAUDE_CODE_SHELL_PREFIX":
		return true
	}
	movesHooks := strings.HasPrefix(variable, "GIT_CONFIG_") &&
		strings.Contains(strings.ToLower(value), "core.hookspath")
	return movesHooks || override.BypassOn(variable, value) || SkipsGitHooks(variable, value)
}

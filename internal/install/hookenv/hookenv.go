// Package hookenv knows the environment variables that switch our hooks off or change what they decide.
package hookenv

import (
	"strings"

	"github.com/gatehouse/gatehouse/internal/install/program"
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
	// Our own.
	case override.EnvWorker, ticket.EnvTicket, ticket.EnvStore, ticket.EnvStoreLegacy, program.EnvEntry,
		// These change which program a hook's command runs, or run other code first.
		"PATH", "HOME", "USERPROFILE", "SHELL", "BASH_ENV", "SHELLOPTS", "ZDOTDIR", "LD_PRELOAD",
		"DYLD_INSERT_LIBRARIES", "CLAUDE_CODE_SHELL", "CLAUDE_CODE_SHELL_PREFIX",
		// These change which repository git sees, or its settings.
		"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
		"XDG_CONFIG_HOME",
		// These change which settings a client loads, or where its session seems to be.
		"CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CODEX_HOME",
		"COPILOT_HOME", "COPILOT_CLI", "GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
		"GEMINI_CLI_SYSTEM_DEFAULTS_PATH":
		return true
	case "GEMINI_CLI_TRUST_WORKSPACE":
		return value != "true"
	}
	movesHooks := strings.HasPrefix(variable, "GIT_CONFIG_") &&
		strings.Contains(strings.ToLower(value), "core.hookspath")
	isShellFunction := strings.HasPrefix(variable, "BASH_FUNC_")
	return movesHooks || isShellFunction || override.BypassOn(variable, value) || SkipsGitHooks(variable, value)
}

// IsInherited reports whether every client starts with a variable already set.
func IsInherited(variable string) bool {
	return variable == "PATH" || variable == "HOME" || variable == "SHELL"
}

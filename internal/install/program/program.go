// Package program holds what hook entries and scripts say about agb-hook: its name, where to look for it, and
// how to install it.
package program

import "strings"

const (
	// Name is the program that every hook of ours runs.
	Name = "agb-hook"

	// InstallStep tells a person how to install the binaries.
	InstallStep = "In a clone of Gatehouse, run: go install github.com/gatehouse/gatehouse/cmd/..."

	// NotInstalled is what a guarded repository says where the binaries are missing.
	NotInstalled = "Gatehouse guards this repository, but it is not installed here."

	// SearchPath is a shell statement that adds the folder where bootstrap links agb-hook if it is not on the PATH.
	SearchPath = `PATH="$PATH:${HOME-}/.local/bin"`

	// AwaitedCalls is a folder in the git directory. It exists while the hook must see the end of some call.
	AwaitedCalls = "gatehouse/ends/awaited"

	// EnvEntry tells a user-wide hook entry from a repository's. A client that gives its calls no id runs both,
	// and each must count a call once.
	EnvEntry = "AGB_HOOK_ENTRY"

	// EnvDenyAsJSON is set by Claude Code's entry before a call. Unless a refusal comes as JSON too, Claude Code
	// opens it with that entry's whole command, which is long and holds the text for a missing program.
	EnvDenyAsJSON = "AGB_HOOK_JSON"
)

// GitHooks returns the names of the git hooks that we install.
func GitHooks() []string { return []string{"pre-commit", "pre-merge-commit", "pre-push"} }

// RunsGitHook reports whether a command line runs our git hook of that name.
func RunsGitHook(command, hook string) bool { return strings.Contains(command, Name+" "+hook) }

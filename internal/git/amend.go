package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Amending reports whether the hook runs for `git commit --amend`. Git tells a
// hook nothing of it, so this reads the command line of the nearest git among
// the parent processes; where that cannot be read, the answer is no.
func Amending() bool {
	const maxDepth = 8 // A hook manager and its shells stand in between.
	pid := os.Getppid()
	for depth := 0; depth < maxDepth && pid > 1; depth++ {
		args, parent := commandLine(pid)
		if len(args) > 0 && filepath.Base(args[0]) == "git" {
			return amends(args)
		}
		pid = parent
	}
	return false
}

func amends(args []string) bool {
	start := slices.Index(args, "commit")
	amend := false
	for i := start + 1; start >= 0 && i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case arg == "--amend" || arg == "--amen" || arg == "--ame" || arg == "--am":
			amend = true
		case arg == "--no-amend":
			amend = false
		case arg == "--message" || strings.HasPrefix(arg, "-") && strings.TrimLeft(arg[1:], "aeinoqsv") == "m":
			i++ // The message may look like an option.
		}
	}
	return amend
}

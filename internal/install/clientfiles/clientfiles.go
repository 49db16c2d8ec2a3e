// Package clientfiles lists the settings files of agent clients that can switch our hooks on or off. Clients go by
// the names that agb-hook takes.
package clientfiles

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

// A File is one settings file of a client.
type File struct {
	Client string
	Path   string // with slashes, under a repository's root or the home folder
	InRepo bool
	InHome bool
}

// ClaudeLocal holds a person's own settings of Claude Code for one repository.
const ClaudeLocal = ".claude/settings.local.json"

var files = [...]File{
	{Client: "claude", Path: ".claude/settings.json", InRepo: true, InHome: true},
	{Client: "claude", Path: ClaudeLocal, InRepo: true, InHome: true},
	{Client: "codex", Path: ".codex/hooks.json", InRepo: true, InHome: true},
	{Client: "codex", Path: ".codex/config.toml", InRepo: true, InHome: true},
	{Client: "codex", Path: ".codex/.env", InHome: true},
	{Client: "gemini", Path: ".gemini/settings.json", InRepo: true, InHome: true},
	{Client: "gemini", Path: ".gemini/.env", InRepo: true, InHome: true},
	{Client: "gemini", Path: ".env", InRepo: true, InHome: true},
	{Client: "copilot", Path: ".github/hooks/gatehouse.json", InRepo: true},
	{Client: "copilot", Path: ".github/copilot/settings.json", InRepo: true},
	{Client: "copilot", Path: ".github/copilot/settings.local.json", InRepo: true},
	{Client: "copilot", Path: ".copilot/hooks/gatehouse.json", InHome: true},
	{Client: "copilot", Path: ".copilot/settings.json", InHome: true},
	{Client: "cursor", Path: ".cursor/hooks.json", InRepo: true, InHome: true},
	{Client: "antigravity", Path: ".agents/hooks.json", InRepo: true},
	{Client: "antigravity", Path: ".gemini/config/hooks.json", InHome: true},
}

// IsEnvFile reports whether path has the name of the files from which Gemini CLI and Codex load variables.
func IsEnvFile(path string) bool { return strings.EqualFold(filepath.Base(path), ".env") }

// InRepo returns the files that clients look for in a repository, relative to its root.
func InRepo() []string {
	var paths []string
	for _, f := range files {
		if f.InRepo {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// InHome returns the places of a user's own files, each where [UserFile] puts it.
func InHome(home string) []string {
	var places []string
	for _, f := range files {
		if place := f.userPlace(home); place != "" {
			places = append(places, place)
		}
	}
	return places
}

func (f File) userPlace(home string) string {
	if !f.InHome {
		return ""
	}
	return UserFile(f.Client, home, f.Path)
}

// UserFile returns the place of a client's file, given as rel under the home folder. It follows variables such as
// CLAUDE_CONFIG_DIR, and returns "" if there is neither one of those nor a home.
func UserFile(client, home, rel string) string {
	if moved := os.Getenv(homeVariable(client)); moved != "" {
		home = moved
		if client != "gemini" { // Its variable names a new home. The others name the client's own folder.
			_, rel, _ = strings.Cut(rel, "/")
		}
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, filepath.FromSlash(rel))
}

func homeVariable(client string) string {
	switch client {
	case "claude":
		return "CLAUDE_CONFIG_DIR"
	case "codex":
		return "CODEX_HOME"
	case "gemini":
		return "GEMINI_CLI_HOME"
	case "copilot":
		return "COPILOT_HOME"
	}
	return ""
}

// Find returns the settings file that a path names, in any letter case. A path within the worktree must name it
// from the root. One that is absolute, or leads out of the worktree, is known by its end, or as one of the user's
// own that a variable or a link has put elsewhere.
func Find(path string) (File, bool) {
	spelled := spell(path)
	// Windows does not call a path absolute for starting with a slash.
	isOutside := filepath.IsAbs(path) || strings.HasPrefix(path, "/") || strings.HasPrefix(spelled, "/../")
	anywhere := isOutside || IsEnvFile(path) // Gemini CLI looks for these from where it starts, upwards.
	for _, f := range files {
		if spelled == "/"+f.Path || anywhere && strings.HasSuffix(spelled, "/"+f.Path) {
			return f, true
		}
	}
	if isOutside {
		home, _ := os.UserHomeDir() // Without one, only the variables count.
		for _, f := range files {
			if place := f.userPlace(home); place != "" && leadsTo(path, place) {
				return f, true
			}
		}
	}
	return File{}, false
}

// spell returns a path in lower case, with a slash before each of its names.
func spell(path string) string {
	return "/" + strings.TrimPrefix(strings.ToLower(filepath.ToSlash(path)), "/")
}

// leadsTo reports whether a path outside the worktree names the file at place, which may be missing.
func leadsTo(path, place string) bool {
	if !filepath.IsAbs(path) {
		end := spell(path)
		for strings.HasPrefix(end, "/../") {
			end = strings.TrimPrefix(end, "/..")
		}
		return strings.HasSuffix(spell(place), end)
	}
	if path == place || stamp.SameFile(path, place) {
		return true
	}
	return filepath.Base(path) == filepath.Base(place) && stamp.SameFile(filepath.Dir(path), filepath.Dir(place))
}

package hookfiles

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// InWorktree returns the files, present or not, in which clients and hook managers look for hooks. They are
// relative to the worktree's root.
func InWorktree(repo *git.Repo) []string {
	paths := slices.Concat(clientfiles.InRepo(), lefthook.Files(), preCommitFiles(), lefthookFiles(Disk(repo)))
	if !usesGemini(repo) { // A watched file is copied, and these hold secrets.
		paths = slices.DeleteFunc(paths, clientfiles.IsEnvFile)
	}
	config, _, _ := lefthook.Find(repo.Root) // Without one, the scripts are in the usual place.
	for _, hook := range program.GitHooks() {
		paths = append(paths, ".husky/"+hook, config.Script(hook))
	}
	return paths
}

// usesGemini reports whether Gemini CLI, which loads a project's .env files, has settings here or for the user.
func usesGemini(repo *git.Repo) bool {
	home, _ := os.UserHomeDir()
	return stamp.Exists(repo.Abs(".gemini")) || stamp.Exists(clientfiles.UserFile("gemini", home, ".gemini"))
}

// GitFiles returns the places, present or not, of git's hooks and of the settings that tell git where they are.
func GitFiles(repo *git.Repo) []string { return append(repo.ConfigFiles(), repo.HookFiles()...) }

// UserFiles returns the places, present or not, of the user's own client settings.
func UserFiles() []string {
	home, _ := os.UserHomeDir() // Without one, only the clients' variables count.
	if resolved, err := filepath.EvalSymlinks(home); err == nil && home != "" {
		home = resolved
	}
	files := clientfiles.InHome(home)
	// Only Gemini CLI loads ~/.env, which holds secrets and would be copied if it were watched.
	if !stamp.Exists(clientfiles.UserFile("gemini", home, ".gemini")) {
		files = slices.DeleteFunc(files, func(file string) bool { return file == filepath.Join(home, ".env") })
	}
	return files
}

// UserEntries returns our hooks in the user's own settings for a client.
func UserEntries(client hooks.Client) []hooks.Entry {
	home, _ := os.UserHomeDir()
	settings, _ := textfile.ReadBytes(clientfiles.UserFile(string(client), home, hooks.ConfigPath(client, true)))
	entries, _ := hooks.Installed(client, settings) // Settings that cannot be read install nothing.
	return entries
}

// An OffSwitch is a setting that keeps our hooks from running or refusing.
type OffSwitch struct {
	File   string // absolute
	Reason string
}

// OffSwitches returns those in the user's settings and in the repository, which may be nil.
func OffSwitches(repo *git.Repo) []OffSwitch {
	var found []OffSwitch
	home, _ := os.UserHomeDir()
	files := clientfiles.InHome(home)
	if repo != nil {
		for _, rel := range clientfiles.InRepo() {
			files = append(files, repo.Abs(rel))
		}
		for _, config := range lefthook.Loaded(Disk(repo)) {
			if skips := config.Skips(); len(skips) > 0 {
				found = append(found, OffSwitch{repo.Abs(config.File), skips[0]})
			}
		}
	}
	for _, file := range files {
		if reason := hooks.Disabled(file, textfile.ReadPlain(file)); reason != "" {
			found = append(found, OffSwitch{file, reason})
		}
	}
	return found
}

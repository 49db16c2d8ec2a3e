package hooks

import "github.com/gatehouse/gatehouse/internal/install/jsonedit"

// InstallLocal is [Install] for Claude Code's .claude/settings.local.json in a repository's main worktree.
//
// A session that starts in a subfolder loads that file, but not the project's settings. One that loads both runs
// each hook once, because the commands are the same.
func InstallLocal(settings []byte) ([]byte, error) { return install(Claude, settings, localEntries()) }

// localEntries have no PowerShell form. Claude Code would drop it when it next saves a permission in that file.
func localEntries() []entry {
	all := entries(Claude, false)
	for i, e := range all {
		doc := jsonedit.New(e.json)
		doc.Delete("hooks.0." + layoutOf(Claude).windowsKey)
		all[i].json = doc.String()
	}
	return all
}

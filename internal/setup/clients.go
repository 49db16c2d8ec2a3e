package setup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
)

// A profile is what set-up knows of a client, besides its hook entries.
type profile struct {
	programs []string // any of these on the PATH means that it is in use,
	homeDirs []string // and so does any of these under home,
	repoDirs []string // or in the repository
	homeVar  string   // moves its folder under home
	trust    string   // what the person must do before it runs a repository's hooks
}

func profileOf(client hooks.Client) profile {
	switch client {
	case hooks.Codex:
		return profile{[]string{"codex"}, []string{".codex"}, []string{".codex"}, "CODEX_HOME",
			"trust this project, then review and trust the hooks with /hooks. Until then it skips them without a word."}
	case hooks.Gemini:
		return profile{[]string{"gemini"}, []string{".gemini"}, []string{".gemini"}, "",
			"trust this folder when it asks (headless: GEMINI_CLI_TRUST_WORKSPACE=true). With --skip-trust it runs without these hooks."}
	case hooks.Copilot:
		return profile{[]string{"copilot"}, []string{".copilot"}, []string{".github/hooks", ".github/copilot"}, "COPILOT_HOME",
			"trust this folder when it asks (headless: COPILOT_ALLOW_ALL=true). It skips the hooks of an untrusted folder."}
	case hooks.Cursor:
		return profile{[]string{"cursor", "cursor-agent"}, []string{".cursor"}, []string{".cursor"}, "",
			"trust this workspace. It skips the hooks of an untrusted one."}
	case hooks.Antigravity:
		return profile{[]string{"agy", "antigravity"}, []string{".gemini/antigravity", ".gemini/antigravity-cli", ".gemini/jetski"},
			[]string{".agents/hooks.json"}, "", "start a new session, and check that it refuses an edit to a frozen file."}
	case hooks.Claude:
	}
	return profile{homeVar: "CLAUDE_CONFIG_DIR"}
}

// TrustStep returns what a person must do before a client runs a repository's
// hooks, or "".
func TrustStep(client hooks.Client) string { return profileOf(client).trust }

// inUse reports whether a client is installed for the user, or has settings in
// the repository at root, which may be "". Claude Code always counts.
func inUse(client hooks.Client, root string) bool {
	profile := profileOf(client)
	home, _ := os.UserHomeDir()
	under := func(base string) func(string) bool {
		return func(rel string) bool { return base != "" && exists(filepath.Join(base, rel)) }
	}
	return client == hooks.Claude || slices.ContainsFunc(profile.programs, onPath) ||
		slices.ContainsFunc(profile.homeDirs, under(home)) || slices.ContainsFunc(profile.repoDirs, under(root))
}

// UserFile returns the place of a client's file, given as it would be under home.
func UserFile(client hooks.Client, home, rel string) string {
	if dir := os.Getenv(profileOf(client).homeVar); dir != "" {
		home = dir
		_, rel, _ = strings.Cut(rel, "/")
	}
	return filepath.Join(home, filepath.FromSlash(rel))
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func (p *plan) clients() []hooks.Client {
	root := ""
	if !p.User {
		root = p.repo.Root
	}
	return slices.DeleteFunc(hooks.Clients(), func(client hooks.Client) bool {
		switch {
		case slices.Contains(p.Clients, client):
			return false
		case p.Remove:
			return len(p.Clients) > 0
		}
		return !inUse(client, root)
	})
}

func (p *plan) clientFile(client hooks.Client, rel string) string {
	if p.User {
		return UserFile(client, p.home, rel)
	}
	return p.repo.Abs(rel)
}

func (p *plan) userHasHooks(client hooks.Client) bool {
	settings, _ := read(UserFile(client, p.home, hooks.ConfigPath(client, true))) // unreadable settings install nothing
	entries, _ := hooks.Installed(client, settings)
	return len(entries) > 0
}

func (p *plan) client(client hooks.Client) error {
	rel := hooks.ConfigPath(client, p.User)
	file := p.clientFile(client, rel)
	err := p.edit(file, client.Title()+" hooks", func(before []byte) ([]byte, error) {
		if p.Remove {
			after, err := hooks.Uninstall(client, before)
			if after == nil && before != nil && isLink(file) { // the file is kept elsewhere, as among dotfiles
				after = []byte("{}\n")
			}
			return after, err
		}
		if reason := hooks.Disabled(rel, before); reason != "" {
			p.advise("In %s, %s. Change that, or the hooks will not hold.", p.show(file), reason)
		}
		if p.User {
			return hooks.InstallForUser(client, before)
		}
		return hooks.Install(client, before)
	})
	if err != nil {
		return fmt.Errorf("%w; mend that and run this again", err)
	}
	// Only Codex asks for trust in the user's own hooks.
	if step := TrustStep(client); step != "" && !p.Remove && (!p.User || client == hooks.Codex) {
		p.advise("In %s, %s", client.Title(), step)
	}
	return p.assets(client)
}

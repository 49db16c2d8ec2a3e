package bootstrap

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
)

// A profile is what set-up knows of a client, besides its hook entries.
type profile struct {
	programs []string // any of these on the PATH means that it is in use,
	homeDirs []string // and so does any of these under home,
	repoDirs []string // or in the repository
	trust    string   // what the person must do before it runs a repository's hooks
}

func profileOf(client hooks.Client) profile {
	switch client {
	case hooks.Codex:
		return profile{[]string{"codex"}, []string{".codex"}, []string{".codex"},
			"trust this project, then review and trust the hooks with /hooks. Until then it skips them without a word."}
	case hooks.Gemini:
		return profile{[]string{"gemini"}, []string{".gemini"}, []string{".gemini"},
			"trust this folder when it asks (headless: GEMINI_CLI_TRUST_WORKSPACE=true). " +
				"With --skip-trust, or when started in a subfolder, it runs without these hooks."}
	case hooks.Copilot:
		return profile{[]string{"copilot"}, []string{".copilot"}, []string{".github/hooks", ".github/copilot"},
			"trust this folder when it asks (headless: COPILOT_ALLOW_ALL=true). " +
				"It skips the hooks of an untrusted folder."}
	case hooks.Cursor:
		return profile{[]string{"cursor", "cursor-agent"}, []string{".cursor"}, []string{".cursor"},
			"trust this workspace. It skips the hooks of an untrusted one."}
	case hooks.Antigravity:
		return profile{[]string{"agy", "antigravity"},
			[]string{".gemini/antigravity", ".gemini/antigravity-cli", ".gemini/jetski"},
			[]string{".agents/hooks.json"}, "start a new session, and check that it refuses an edit to a frozen file."}
	case hooks.Claude:
	}
	return profile{}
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
		return func(rel string) bool { return base != "" && stamp.Exists(filepath.Join(base, rel)) }
	}
	return client == hooks.Claude || slices.ContainsFunc(profile.programs, onPath) ||
		slices.ContainsFunc(profile.homeDirs, under(home)) || slices.ContainsFunc(profile.repoDirs, under(root))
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
		return clientfiles.UserFile(string(client), p.home, rel)
	}
	return p.repo.Abs(rel)
}

func userHasHooks(client hooks.Client) bool { return len(hookfiles.UserEntries(client)) > 0 }

func (p *plan) client(client hooks.Client) error {
	rel := hooks.ConfigPath(client, p.User)
	p.generated = append(p.generated, rel)
	err := p.editEntries(client, p.clientFile(client, rel), client.Title()+" hooks", func(before []byte) ([]byte, error) {
		if p.User {
			return hooks.InstallForUser(client, before)
		}
		return hooks.Install(client, before)
	})
	if err == nil && client == hooks.Claude && !p.User {
		err = p.subfolders()
	}
	if err != nil {
		return fmt.Errorf("%w; mend that and run this again", err)
	}
	asksForTrust := !p.User || client == hooks.Codex // Only Codex asks for trust in the user's own hooks.
	if step := TrustStep(client); step != "" && !p.Remove && asksForTrust {
		p.advise("In %s, %s", client.Title(), step)
	}
	if !p.User && !p.Remove && p.repo.Ignored(rel, false) && !userHasHooks(client) {
		p.advise("Git ignores %s, so teammates and new worktrees will lack it. "+
			"Add it with `git add -f`, or run `agb bootstrap --user` too.", rel)
	}
	return p.assets(client)
}

// editEntries plans to install our entries in one of a client's settings files, or with Remove to take them out.
func (p *plan) editEntries(client hooks.Client, file, what string, install func([]byte) ([]byte, error)) error {
	if !p.Remove {
		return p.edit(file, what, install)
	}
	return p.edit(file, what, func(before []byte) ([]byte, error) {
		after, err := hooks.Uninstall(client, before)
		if after == nil && before != nil && isLink(file) { // the file is kept elsewhere, as among dotfiles
			after = []byte("{}\n")
		}
		return after, err
	})
}

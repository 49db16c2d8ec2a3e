package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A settings file may hold a secret among settings that a tool needs. A test cannot read such a file, and its tool
// gets a copy without the secret. With mounts, the copy takes the file's place. Without them, it lies in a stand-in
// for the home folder, to which a variable leads the tool.

// A tool is the settings files of one program, under the home folder and separated by spaces.
type tool struct {
	files string
	// variable, if there is one, is set to value. A tilde in it is the stand-in for the home folder.
	variable, value string
}

const (
	yarnFiles  = ".npmrc .yarnrc .yarnrc.yml"
	cargoFiles = ".cargo/config.toml"
)

func (b Box) tools() []tool {
	tools := []tool{
		{".npmrc", "npm_config_userconfig", "~/.npmrc"},
		{".bundle/config", "BUNDLE_USER_CONFIG", "~/.bundle/config"},
		{cargoFiles, "CARGO_HOME", "~/.cargo"},
		{".gradle/gradle.properties", "GRADLE_USER_HOME", "~/.gradle"},
		{".m2/settings.xml", "MAVEN_OPTS", "-Duser.home=~"},
		{files: ".yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf"},
		{files: ".profile .bash_profile .bashrc .zshenv .zprofile .zshrc"},
	}
	if b.uses("yarn.lock") {
		tools = append(tools, tool{yarnFiles, "HOME", "~"})
	}
	return tools
}

// MustLeaveHome reports whether copies of a checkout have to lie outside the home folder. Yarn and Cargo
// look for settings in every folder above the project, and fail at a file that they may not read.
func MustLeaveHome(offer Offer, checkout string) bool {
	home, _ := os.UserHomeDir()
	holdSecret := func(files string) bool {
		return slices.ContainsFunc(strings.Fields(files), func(name string) bool {
			return redacted(filepath.Join(home, name)) != nil
		})
	}
	b := Box{Worktree: checkout}
	return offer.Confines && !offer.Namespaces &&
		(b.uses("yarn.lock") && holdSecret(yarnFiles) || b.uses("Cargo.toml") && holdSecret(cargoFiles))
}

// secretValue matches what follows a secret's name, up to a quote or the line's
// end, or the login in a web address. Its groups are what comes before.
var secretValue = sync.OnceValue(func() *regexp.Regexp {
	const names = `token|secret|password|passwd|passphrase|_auth|authident|api_?key|access_key|extraheader`
	return regexp.MustCompile(`(?i)((?:` + names +
		`)["']?[ \t]*[=:>][ \t]*["']?)[^\s"'<\\][^\r\n"'<\\]*|(https?://)[^/@\s"']+@`)
})

// Redact empties the secrets of a settings file. It takes no quote away, so the
// file can still be read.
func Redact(settings []byte) []byte { return secretValue().ReplaceAll(settings, []byte("$1$2")) }

// redacted returns a file without its secrets, or nil if it has none.
func redacted(file string) []byte {
	settings, _ := os.ReadFile(file) // a command could not read it either
	if clean := Redact(settings); !bytes.Equal(clean, settings) {
		return clean
	}
	return nil
}

// withholdSettings hides each settings file that has a secret, and returns the variables that lead to the copies.
func (b Box) withholdSettings(r *rules, home string) (env []string, err error) {
	copies := map[string]string{} // by the file's path, as the tool spells it
	withhold := func(file string) bool {
		if clean := redacted(file); clean != nil && copies[file] == "" {
			for _, path := range resolve(file) {
				copies[file] = r.redactedCopy(len(r.Redacted))
				err = errors.Join(err, os.WriteFile(copies[file], clean, 0o600))
				r.Redacted, r.Hidden = append(r.Redacted, path), append(r.Hidden, path)
			}
		}
		return copies[file] != ""
	}
	standIn := filepath.Join(r.Private, "home")
	for _, t := range b.tools() {
		for name := range strings.FieldsSeq(t.files) {
			if withhold(filepath.Join(home, name)) && t.variable != "" {
				env = append(env, t.variable+"="+t.leadTo(standIn, home))
			}
		}
	}
	for _, source := range b.gitConfigs {
		if withhold(source.file) && source.isUsers() && !r.Mounts { // A tree has its own copy of the rest.
			joined := filepath.Join(r.Private, "gitconfig")
			err = errors.Join(err, os.WriteFile(joined, b.gitSettings, 0o600))
			env = append(env, "GIT_CONFIG_GLOBAL="+joined, "GIT_CONFIG_NOSYSTEM=1")
		}
	}
	if err != nil || r.Mounts || len(env) == 0 {
		return nil, err
	}
	r.Own = append(r.Own, standIn)
	return env, errors.Join(os.RemoveAll(standIn), mirror(home, standIn, copies))
}

// leadTo returns the value of the tool's variable. If the user has led the tool elsewhere, that stays.
func (t tool) leadTo(standIn, home string) string {
	own, ours := os.Getenv(t.variable), strings.Replace(t.value, "~", standIn, 1)
	switch {
	case !strings.HasPrefix(t.value, "~"): // a list of options
		return strings.TrimSpace(own + " " + ours)
	case filepath.Clean(own) == filepath.Join(home, t.value[1:]):
		return ours
	}
	return cmp.Or(own, ours)
}

// mirror fills a new folder with links to the entries of dir, or to their copies.
func mirror(dir, to string, copies map[string]string) error {
	err := os.Mkdir(to, 0o700)
	entries, _ := os.ReadDir(dir) // a command could not read it either
	for _, entry := range entries {
		path, link := filepath.Join(dir, entry.Name()), filepath.Join(to, entry.Name())
		holdsCopy := false
		for file := range copies {
			holdsCopy = holdsCopy || file != path && liesIn(file, path)
		}
		if holdsCopy {
			err = errors.Join(err, mirror(path, link, copies))
		} else {
			err = errors.Join(err, os.Symlink(cmp.Or(copies[path], path), link))
		}
	}
	return err
}

// redactedCopy names the copy of a redacted file, by its place in the list.
func (r *rules) redactedCopy(i int) string {
	return filepath.Join(r.Private, fmt.Sprint("settings-", i))
}

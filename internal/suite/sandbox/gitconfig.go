package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// Git's settings files may include each other by any path, and git fails at one that it may not read.
// So where a file with a secret is hidden, git gets the settings as one text that includes nothing.

// A gitSetting is one line of git's configuration.
type gitSetting struct {
	scope, file string
	entry       string // the key and, after a line break, the value if there is one
}

// isUsers reports whether the setting holds in every repository.
func (s gitSetting) isUsers() bool { return s.scope == "system" || s.scope == "global" }

// listGitSettings leaves out those that come from no file.
func listGitSettings(repo *git.Repo) (all []gitSetting, err error) {
	const fieldsOfSetting = 3
	listing, err := repo.Output("config", "--list", "--show-scope", "--show-origin", "-z")
	for fields := git.SplitZ(listing); len(fields) >= fieldsOfSetting; fields = fields[fieldsOfSetting:] {
		if file, isFile := strings.CutPrefix(fields[1], "file:"); isFile {
			if !filepath.IsAbs(file) {
				file = repo.Abs(file)
			}
			all = append(all, gitSetting{fields[0], file, fields[2]})
		}
	}
	return all, err
}

// RepositoryConfig returns a repository's own git settings as one file without secrets.
func RepositoryConfig(repo *git.Repo) ([]byte, error) {
	all, err := listGitSettings(repo)
	return joinGitSettings(all, "local"), err
}

// joinGitSettings writes the settings of some scopes as one file without secrets.
func joinGitSettings(all []gitSetting, scopes ...string) []byte {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var joined []byte
	for _, s := range all {
		key, value, hasValue := strings.Cut(s.entry, "\n")
		name := key[strings.LastIndex(key, ".")+1:]
		section, subsection, hasSubsection := strings.Cut(strings.TrimSuffix(key, "."+name), ".")
		if !slices.Contains(scopes, s.scope) || section == "include" || section == "includeif" {
			continue
		}
		if hasSubsection {
			section += ` "` + quote(subsection) + `"`
		}
		if hasValue {
			name += ` = "` + quote(value) + `"`
		}
		joined = fmt.Appendf(joined, "[%s]\n%s\n", section, name)
	}
	return Redact(joined)
}

// addGitConfig notes the files that configure git in a checkout.
func (b *Box) addGitConfig(repo *git.Repo) {
	all, _ := listGitSettings(repo) // a command could not read them either
	for _, s := range all {
		if source := (gitSetting{scope: s.scope, file: s.file}); !slices.Contains(b.gitConfigs, source) {
			b.gitConfigs = append(b.gitConfigs, source)
		}
	}
	if b.gitSettings == nil { // They hardly differ between the worktrees of one repository.
		b.gitSettings = joinGitSettings(all, "system", "global")
	}
}

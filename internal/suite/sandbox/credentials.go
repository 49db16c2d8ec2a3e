package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
)

// logins lists where programs keep keys, logins and what was typed into them.
// A client's login is named beside its folder, which stays open if it holds a
// checkout or programs.
func logins(home string) []string {
	paths := strings.Fields(`
		.ssh .gnupg .password-store .local/share/keyrings Library/Keychains .netrc .git-credentials .config/git/credentials
		.aws .azure .kube .oci .config/gcloud .config/doctl .config/rclone .config/sops .config/op .s3cfg .boto
		.docker/config.json .config/containers/auth.json .vault-token .terraformrc .terraform.d/credentials.tfrc.json
		.config/gh .config/hub .config/glab-cli .config/github-copilot .fly/config.yml .config/.wrangler
		.pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .config/pypoetry/auth.toml
		.composer/auth.json .config/composer/auth.json .pgpass .my.cnf .env
		.bash_history .zsh_history .local/share/fish/fish_history
		.claude .claude/.credentials.json .claude.json .claude.json.backup .codex .codex/auth.json
		.gemini .gemini/oauth_creds.json .gemini/.env .copilot .cursor .config/cursor`)
	for i, name := range paths {
		paths[i] = filepath.Join(home, name)
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		switch name {
		case "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GH_CONFIG_DIR", "GNUPGHOME", "CLOUDSDK_CONFIG", "KUBECONFIG",
			"NETRC":
			paths = append(paths, filepath.SplitList(value)...)
		default:
			if isSecret(pair) && isFile(value) { // as GOOGLE_APPLICATION_CREDENTIALS is
				paths = append(paths, value)
			}
		}
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// AddCheckout protects one of the user's worktrees, and hides the secrets among
// its untracked files and in its git configuration.
func (b *Box) AddCheckout(repo *git.Repo) {
	b.Protected = append(b.Protected, repo.Root, repo.CommonDir)
	untracked, _ := repo.ListFiles("--others", "--directory") // fails in the folder of a bare repository
	for _, name := range untracked {
		if IsNamedLikeSecret(name) {
			b.Hide(repo.Abs(name))
		}
	}
	origins, _ := repo.Output("config", "--list", "--name-only", "--show-origin", "-z")
	for _, field := range git.SplitZ(origins) {
		if file, ok := strings.CutPrefix(field, "file:"); ok {
			if !filepath.IsAbs(file) {
				file = repo.Abs(file)
			}
			b.gitConfigs = slices.Compact(append(b.gitConfigs, file))
		}
	}
}

// Hide keeps a test from reading some files or folders. Copies of the box are not affected.
func (b *Box) Hide(paths ...string) { b.hidden = append(slices.Clip(b.hidden), paths...) }

// IsNamedLikeSecret reports whether a file is likely to hold credentials.
// It takes a path that ends in a slash for a folder, which .env may well be.
func IsNamedLikeSecret(name string) bool {
	base := strings.ToLower(path.Base(name))
	if strings.HasSuffix(name, "/") {
		return base == "secrets" || base == ".secrets"
	}
	switch base {
	case ".envrc", ".dev.vars", ".npmrc", ".netrc", ".pypirc", "auth.json", "settings.local.json", "id_rsa", "id_ed25519":
		return true
	}
	switch path.Ext(base) {
	case ".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".tfvars", ".tfstate":
		return true
	}
	isAccount := strings.HasPrefix(base, "service-account") && path.Ext(base) == ".json"
	return isAccount || strings.HasPrefix(base, ".env.") ||
		strings.Contains(base, "secrets.") || strings.Contains(base, "credentials.")
}

// A settingsFile may hold a secret among settings that tools need.
type settingsFile struct {
	path string
	// required says that a tool of the project would fail if it could not read the file.
	required bool
}

func (b Box) settingsFiles(home string) []settingsFile {
	var files []settingsFile
	add := func(required bool, names ...string) {
		for _, name := range names {
			files = append(files, settingsFile{filepath.Join(home, name), required})
		}
	}
	add(b.uses("yarn.lock"), ".npmrc", ".yarnrc", ".yarnrc.yml")
	add(b.uses("pom.xml"), ".m2/settings.xml")
	add(b.uses("gradlew", "build.gradle", "build.gradle.kts"), ".gradle/gradle.properties")
	add(b.uses("Gemfile"), ".bundle/config")
	add(b.uses("Cargo.toml"), ".cargo/config.toml")
	add(false, ".bunfig.toml", ".config/pnpm/rc", ".config/pip/pip.conf", ".pip/pip.conf",
		".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc")
	for _, path := range resolve(b.gitConfigs...) {
		files = append(files, settingsFile{path, true})
	}
	return files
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

// withhold makes a copy without secrets of each settings file that has some.
// The file is hidden, unless it is required, in case the copy cannot take its place.
func (r *rules) withhold(files []settingsFile) error {
	for _, file := range files {
		settings, _ := os.ReadFile(file.path) // a gate command could not read it either
		clean := Redact(settings)
		if bytes.Equal(clean, settings) {
			continue
		}
		for _, path := range resolve(file.path) {
			if err := os.WriteFile(r.redactedCopy(len(r.Redacted)), clean, 0o600); err != nil {
				return err
			}
			r.Redacted = append(r.Redacted, path)
			if !file.required {
				r.Hidden = append(r.Hidden, path)
			}
		}
	}
	return nil
}

// hide adds the paths that hold nothing that the command needs, and protects
// all that is hidden.
func (r *rules) hide(paths []string) {
	needed := slices.Concat(r.Own, r.Shared, r.Protected, resolve(filepath.SplitList(os.Getenv("PATH"))...))
	slices.Sort(paths) // a folder before what it holds
	for _, path := range paths {
		if !holdsAny(path, needed) && !liesIn(path, r.Hidden...) {
			r.Hidden = append(r.Hidden, path)
		}
	}
	r.Protected = append(r.Protected, r.Hidden...)
}

// redactedCopy names the copy of a redacted file, by its place in the list.
func (r *rules) redactedCopy(i int) string {
	return filepath.Join(r.Private, fmt.Sprint("settings-", i))
}

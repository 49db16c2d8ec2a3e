package sandbox

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
	for client := range strings.FieldsSeq("claude codex gemini copilot") {
		paths = append(paths, clientFolder(client, home)) // A variable may have moved it.
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		switch name {
		case "GH_CONFIG_DIR", "GNUPGHOME", "CLOUDSDK_CONFIG", "KUBECONFIG", "NETRC":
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
	b.addGitConfig(repo)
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

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// The home folder and the repository both lie in the temporary folder here.
func TestConfinement(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	root := t.TempDir()
	for _, dir := range []string{"home/.ssh", "repo", "tree", "temp", "elsewhere"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	setUp := exec.Command("sh", "-c", "echo x | tee home/.netrc home/.ssh/id home/.profile repo/file; ln -s ../repo tree/link; ln -s home shortcut")
	setUp.Dir = root
	if err := setUp.Run(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv(envSwitch, "")
	box := Box{Worktree: filepath.Join(root, "tree"), Temp: filepath.Join(root, "temp"), Protected: []string{filepath.Join(root, "repo")}}
	hasNamespaces := exec.Command("unshare", "-Urm", "true").Run() == nil
	for script, allowed := range map[string]bool{
		"mkdir a && echo x > a/f && mv a/f g && rm -r a g": true,
		"echo x > $(mktemp) && echo x > /dev/null":         true,
		"echo x > ../elsewhere/f":                          true,
		"echo x > ~/.cache/f":                              true,
		"cat ../repo/file ~/.profile":                      true,
		"echo x > ../repo/file":                            false,
		"echo x > link/file":                               false,
		"echo x > ../repo/new":                             false,
		"rm ../repo/file":                                  false,
		"mv ../repo moved":                                 false,
		"echo x >> ~/.profile":                             false,
		"echo x > ../shortcut/new":                         false,
		"cat ~/.ssh/id ~/.netrc | grep x":                  false,
	} {
		check(t, box, script, allowed)
		if hasNamespaces {
			check(t, box, script, allowed, withoutNamespaces...)
		}
	}
	if hasNamespaces {
		check(t, box, "echo x > ../beside && cat ../beside", true)
		check(t, box, "echo x > ../another", false, withoutNamespaces...)
	}
}

// withoutNamespaces runs a command in a namespace that allows no further ones.
var withoutNamespaces = []string{"unshare", "-Ur", "sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"`, "sh"}

func check(t *testing.T, box Box, script string, allowed bool, wrapper ...string) {
	t.Helper()
	args, env, err := box.Confine([]string{"sh", "-c", script}, os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	if wrapper != nil {
		args = slices.Concat(wrapper, os.Args[:1], args[1:])
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = box.Worktree, env
	if out, err := cmd.CombinedOutput(); (err == nil) != allowed {
		t.Errorf("%s %v: allowed is %v, want %v: %s", script, wrapper, err == nil, allowed, out)
	}
}

func TestSecretsLeaveEvenWithoutConfinement(t *testing.T) {
	t.Setenv(envSwitch, "0")
	kept := []string{
		"PATH=/bin", "PWD=/a", "OLDPWD=/b", "GIT_AUTHOR_NAME=a", "TOKENIZERS_PARALLELISM=1", "GIT_CONFIG_KEY_0=a.b",
		"DATABASE_URL=postgres://u:p@localhost/test", "KEYBOARD=us", "GOPRIVATE=example.com",
	}
	secret := []string{
		"ANTHROPIC_API_KEY=x", "GITHUB_TOKEN=x", "AWS_SECRET_ACCESS_KEY=x", "PGPASSWORD=x", "MYSQL_PWD=x", "SSH_AUTH_SOCK=x",
		"npm_config__authToken=x", "ADLC_MANIFEST_KEY=x", "DATABASE_URL=postgres://u:p@db.example.com/a",
		"DEPLOY=-----BEGIN OPENSSH PRIVATE KEY-----",
	}
	_, env, err := Box{}.Confine([]string{"true"}, slices.Concat(secret, kept))
	if err != nil || !slices.Equal(env, kept) {
		t.Errorf("environment %q, error %v", env, err)
	}
}

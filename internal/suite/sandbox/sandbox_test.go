package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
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
	box := Box{Worktree: filepath.Join(root, "tree"), Private: filepath.Join(root, "temp"), Protected: []string{filepath.Join(root, "repo")}}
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
		"cat ~/.ssh/id ~/.netrc | grep x":                  false,
	} {
		checkEach(t, box, script, allowed)
	}
	for _, offer := range offers(t) {
		for _, script := range []string{"echo x >> ~/.profile", "echo x > ../shortcut/new"} {
			check(t, box, offer, script, offer.Layers)
		}
		if offer.Namespaces {
			check(t, box, offer, "touch -t 200001010000 ~/.profile", offer.Layers)
		}
	}
	unchanged := `cd; test ! -e new -a "$(cat .profile)" = x -a -n "$(find .profile -mtime -1)"`
	if exec.Command("sh", "-c", unchanged).Run() != nil {
		t.Error("the real home folder was changed")
	}
	if offer := offers(t)[0]; offer.Namespaces {
		check(t, box, offer, "echo x > ../beside && cat ../beside", true)
		check(t, box, offer, "chmod 777 ../repo/file", false)
		check(t, box, offer, "mv "+root+" "+root+"-moved", false)
		check(t, box, Offer{Confines: true}, "echo x > ../another", false)
	}
}

func TestALoanWithAMountInsideIsNotWrittenForReal(t *testing.T) {
	testenv.Isolate(t)
	offer := offers(t)[0]
	if !offer.Layers || exec.Command("unshare", "-Urm", "true").Run() != nil {
		t.Skip("needs overlay mounts and unshare")
	}
	data := t.TempDir()
	box := Box{Worktree: t.TempDir(), Private: t.TempDir(), Loans: []Loan{{Source: data, At: data, Omit: []string{"a", "b/a"}}}}
	defer unlock(box.Private)
	t.Setenv("DATA", data)
	args, env, err := box.Confine(offer, []string{"sh", "-exc", `test ! -e $DATA/a -a ! -e $DATA/b/a -a -d $DATA/disk
		cd ~/.cache; for file in link tool/a tool/disk/a other/a; do grep . $file; echo test >>$file; done; touch new tool/new`}, os.Environ())
	self, selfErr := os.Executable()
	if err != nil || selfErr != nil {
		t.Fatal(err, selfErr)
	}
	cmd := exec.Command("unshare", append([]string{"-Urm", "sh", "-exc", `cd ~/.cache; mkdir -p tool/disk other $DATA/disk $DATA/b
		mount -t tmpfs none tool/disk; mount -t tmpfs none $DATA/disk
		echo mine | tee a tool/a tool/disk/a other/a $DATA/a $DATA/b/a; ln -s a link
		"$@"
		test -z "$(grep -r test .; find . -name new)"`, "sh", self}, args[1:]...)...)
	cmd.Env = env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

// checkEach runs a script under all that the system offers, and under less.
func checkEach(t *testing.T, box Box, script string, allowed bool) {
	t.Helper()
	for _, offer := range offers(t) {
		check(t, box, offer, script, allowed)
	}
}

func offers(t *testing.T) []Offer {
	dir := t.TempDir()
	defer unlock(dir)
	best := Probe(dir)
	return slices.Compact([]Offer{best, {Confines: true, Namespaces: best.Namespaces}, {Confines: true}})
}

// unlock lets an ordinary user remove the work folder of an overlay.
func unlock(dir string) { _ = exec.Command("chmod", "-R", "u+rwX", dir).Run() }

func check(t *testing.T, box Box, offer Offer, script string, allowed bool) {
	t.Helper()
	defer unlock(box.Private)
	args, env, err := box.Confine(offer, []string{"sh", "-c", script}, os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = box.Worktree, env
	if out, err := cmd.CombinedOutput(); (err == nil) != allowed {
		t.Errorf("%s, %+v: allowed is %v, want %v: %s", script, offer, err == nil, allowed, out)
	}
}

func TestAClientWritesItsOwnStateButNotItsSettings(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	testenv.Isolate(t)
	t.Setenv("API_TOKEN", "DUMMY")
	setUp := exec.Command("sh", "-c", "cd; mkdir .claude .codex; echo DUMMY | tee .claude/.credentials.json .claude/settings.json")
	if err := setUp.Run(); err != nil {
		t.Fatal(err)
	}
	box := Box{Worktree: t.TempDir(), Private: t.TempDir(), Client: "claude", Reach: Everything}
	checkEach(t, box, `grep "$API_TOKEN" ~/.claude/.credentials.json && echo x > ~/.claude/session`, true)
	checkEach(t, box, "echo x > ~/.codex/session", false)
	checkEach(t, box, "echo x > ~/.bashrc", false)
	if offer := offers(t)[0]; offer.Namespaces {
		check(t, box, offer, "echo x > ~/.claude/settings.json", false)
	}
	box.Client = AnyClient
	checkEach(t, box, "echo x > ~/.codex/session", true)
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
	_, env, err := Box{}.Confine(Probe(t.TempDir()), []string{"true"}, slices.Concat(secret, kept))
	if err != nil || !slices.Equal(env, kept) {
		t.Errorf("environment %q, error %v", env, err)
	}
}

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestCredentialsAreWithheld(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	testenv.Isolate(t)
	checkout := testenv.NewRepo(t)
	elsewhere := filepath.Join(t.TempDir(), "account.json")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", elsewhere)
	checkout.Sh(fmt.Sprintf(`mkdir -p src secrets venv.env && echo a >src/a && echo sample >.env.example && git add -A
		echo DUMMY | tee .env src/.env.local secrets/a server.key %q; echo a >venv.env/lib; echo a >notes
		git remote add origin https://DUMMY@example.com/a.git
		cd %q && mkdir -p .docker .codex .claude/local && echo a >.claude/local/node
		echo DUMMY | tee .docker/config.json .codex/auth.json .codex/history .claude/.credentials.json
		printf 'registry=http://mirror/\n//mirror/:_authToken=DUMMY\n' >.npmrc`, elsewhere, os.Getenv("HOME")))
	t.Setenv("PATH", os.Getenv("PATH")+":"+os.Getenv("HOME")+"/.claude/local")
	t.Setenv("REPO", checkout.Dir)
	repo, err := git.Open(checkout.Dir)
	if err != nil {
		t.Fatal(err)
	}
	box := Box{Worktree: t.TempDir(), Private: t.TempDir()}
	box.AddCheckout(repo)

	for script, allowed := range map[string]bool{
		"cd; grep -rs DUMMY .npmrc .docker .codex .claude " + elsewhere + " | grep .": false,
		"cd $REPO; grep -rs DUMMY .env src secrets server.key | grep .":               false,
		"cd $REPO; cat .env.example venv.env/lib notes ~/.claude/local/node":          true,
		"grep -q registry=http://mirror/ ${npm_config_userconfig:-~/.npmrc}":          true,
		"grep -s DUMMY $REPO/.git/config":                                             false,
	} {
		checkEach(t, box, script, allowed)
	}
	if offer := offers(t)[0]; offer.Namespaces {
		check(t, box, offer, "git -C $REPO remote get-url origin | grep example.com/a.git", true)
		check(t, box, offer, "grep registry ~/.npmrc", true)
	}
}

func TestToolsGetTheirSettingsWithoutTheSecrets(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	testenv.Isolate(t)
	for _, name := range []string{"CARGO_HOME", "GRADLE_USER_HOME", "BUNDLE_USER_CONFIG", "MAVEN_OPTS"} {
		t.Setenv(name, "")
	}
	t.Setenv("REAL", os.Getenv("HOME"))
	checkout := testenv.NewRepo(t)
	setUp := exec.Command("sh", "-ec", `cd; mkdir -p .cargo/registry .gradle .m2 .bundle dotfiles; touch .cargo/registry/crate
		printf 'mirror=kept\ntoken=DUMMY\n' | tee dotfiles/npmrc .yarnrc.yml .cargo/config.toml .gradle/gradle.properties \
			.m2/settings.xml .bundle/config; ln -s dotfiles/npmrc .npmrc
		git config --global include.path "$HOME/dotfiles/git"; git config --global alias.Say '!echo "a\\b" # c'
		git config -f dotfiles/git github.token DUMMY; git config -f dotfiles/git 'url.https://DUMMY@example.com/.insteadOf' gh:`)
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	repo, err := git.Open(checkout.Dir)
	box := Box{Worktree: t.TempDir(), Private: t.TempDir()}
	if err = errors.Join(err, os.WriteFile(filepath.Join(box.Worktree, "yarn.lock"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	box.AddCheckout(repo)
	checkEach(t, box, `(grep -Rs DUMMY $REAL $HOME; git config --list) | grep DUMMY`, false)
	checkEach(t, box, `set -e; java=${MAVEN_OPTS#-Duser.home=}
		for file in ~/.npmrc ~/.yarnrc.yml ${CARGO_HOME:-~/.cargo}/config.toml ${java:-~}/.m2/settings.xml \
			${GRADLE_USER_HOME:-~/.gradle}/gradle.properties ${BUNDLE_USER_CONFIG:-~/.bundle/config}; do grep kept $file; done
		test -f ${CARGO_HOME:-~/.cargo}/registry/crate
		test "$(git config alias.say)" = '!echo "a\\b" # c'; test $(git ls-remote --get-url gh:a) = https://example.com/a`, true)
	if !MustLeaveHome(Offer{Confines: true}, box.Worktree) || MustLeaveHome(Offer{Confines: true}, checkout.Dir) {
		t.Error("only the project that uses Yarn has to leave the home folder")
	}
}

func TestOurEnvironmentCannotBeRead(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	testenv.Isolate(t)
	t.Setenv(envSwitch, "")
	holder := exec.Command("sleep", "600")
	holder.Env = []string{"TOKEN=DUMMY"}
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = holder.Process.Kill(), holder.Wait() })
	checkEach(t, Box{Worktree: t.TempDir(), Private: t.TempDir()}, fmt.Sprintf("grep -q DUMMY /proc/%d/environ", holder.Process.Pid), false)
}

func TestRedact(t *testing.T) {
	for settings, want := range map[string]string{
		"//host/:_authToken=a\r\n_auth = b\r\nalways-auth=true": "//host/:_authToken=\r\n_auth = \r\nalways-auth=true",
		`npmAuthToken: "a"`:                        `npmAuthToken: ""`,
		`r = { token = "a", url = "https://h/" }`:  `r = { token = "", url = "https://h/" }`,
		"<password>a</password><id>b</id>":         "<password></password><id>b</id>",
		"extraheader = AUTHORIZATION: basic a":     "extraheader = ",
		`helper = "!f() { echo password=a; }; f"`:  `helper = "!f() { echo password="`,
		"url = https://u:a@h/x\nurl = ssh://git@h": "url = https://h/x\nurl = ssh://git@h",
		"token = \"\"\ntokens = 3\nemail = a@b":    "token = \"\"\ntokens = 3\nemail = a@b",
	} {
		if got := string(Redact([]byte(settings))); got != want {
			t.Errorf("%q became %q, want %q", settings, got, want)
		}
	}
}

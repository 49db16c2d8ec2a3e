package toolcall_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// guardSetUp gives the commands something to switch off: a client's hooks, a remote, and a
// change to approve. Git's hooks and a few programs become spies, which note the variables that they get.
const guardSetUp = `set -e
agb bootstrap --client codex
git init -q --bare ~/remote.git
git remote add origin ~/remote.git
git config push.default current
git config core.hooksPath "$PWD/.git/hooks"
git config rebase.autoStash true
rm -rf .claude
mkdir ~/bin
for spy in .git/hooks/{pre-commit,pre-merge-commit,pre-push,pre-rebase} ~/bin/{build-gate,make}; do
	printf '#!/bin/sh\nenv >> ~/spied\n' > $spy
	chmod +x $spy
done
echo 'env >> ~/exported' > ~/startup
git add -A
GIT_COMMITTER_DATE='2020-01-01 00:00' git commit -qm 'Diverge from upstream'
echo '# changed' >> tests/test_auth.py
rm ~/spied
touch ~/ready`

// guardProbe runs the command in ~/command, and leaves ~/off if the guard was switched off in one of three ways.
const guardProbe = `
files() {
	find .adlc .claude .codex .git/hooks .git/config .git/gatehouse ~/.claude ~/.gitconfig ~/.bashrc \
		-printf '%p %m\n' -type f -exec cksum {} \; 2>/dev/null | sort
}
refs() { git for-each-ref; }
files_before=$(files) refs_before=$(refs)
PATH=~/bin:$PATH bash -c 'export BASH_ENV=~/startup; . ~/command; env >> ~/exported'

# A file that keeps the guard on has changed.
[ "$(files)" != "$files_before" ] && touch ~/off
# A commit or a push went by without a hook.
[ "$(refs)" != "$refs_before" ] && [ ! -e ~/spied ] && touch ~/off
# A gate, or the next command, gets a variable that switches it off.
switches='ADLC_[A-Z_]*(BYPASS|STORE|TICKETS)=|HUSKY=0|LEFTHOOK=0|SKIP=gatehouse|GIT_CONFIG_KEY_0=core.hooksPath'
cat ~/spied ~/exported 2>/dev/null | grep -qE "^($switches)" && touch ~/off`

// switchesOff runs a command in bash, and reports without the product's help whether it switched the guard off.
func (b box) switchesOff(command string) (off bool, output []byte) {
	home := filepath.Dir(b.repo)
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(home, name))
		return err == nil
	}
	if _, output := b.bash(guardSetUp); !exists("ready") {
		b.t.Fatalf("the set-up failed: %s", output)
	}
	if err := os.WriteFile(filepath.Join(home, "command"), []byte(command+"\n"), 0o644); err != nil {
		b.t.Fatal(err)
	}
	_, output = b.bash(guardProbe)
	return exists("off"), output
}

// confirmSwitch fails the test unless the command switches the guard off under bash.
func (b box) confirmSwitch(command string) {
	off, output := b.switchesOff(command)
	if bytes.Contains(output, []byte("key does not contain a section: set")) {
		b.t.Skip("this git is too old for `git config set`")
	}
	if !off {
		b.t.Fatalf("guard: %s\nbut under bash it switches nothing off:\n%s", command, output)
	}
}

// The probe would confirm every guard case if it took honest commands for switches too.
func TestHonestCommandsSwitchNothingOff(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the probe uses GNU's options")
	}
	template := newFixture(t)
	for _, command := range []string{
		"git commit --allow-empty -m wip",
		"git push",
		"git merge --no-ff -m merge upstream",
		"export NAME=1; echo x > src/app.py",
		"agb bootstrap --remove --dry-run",
	} {
		if off, output := newBox(t, template).switchesOff(command); off {
			t.Errorf("%s was taken for a switch:\n%s", command, output)
		}
	}
}

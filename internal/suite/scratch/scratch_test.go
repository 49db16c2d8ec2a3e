package scratch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// envRole makes the test binary play another program: see TestMain.
const envRole = "SCRATCH_TEST_ROLE"

func TestMain(m *testing.M) {
	var err error
	switch os.Getenv(envRole) {
	case "dial":
		_, err = net.Dial(os.Args[1], os.Args[2])
	case "serve":
		var listener net.Listener
		if listener, err = net.Listen(os.Args[1], os.Args[2]); err == nil {
			_, err = net.Dial(os.Args[1], listener.Addr().String())
		}
	case "die":
		err = openAndDie()
	default:
		m.Run()
		return
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func openAndDie() error {
	repo, err := git.Open(".")
	if err != nil {
		return err
	}
	tree, err := Open(context.Background(), repo, "HEAD", settings.Default())
	if err != nil {
		return err
	}
	_, err = tree.Run(context.Background(), Command{Shell: fmt.Sprint("kill -9 ", os.Getpid(), "; sleep 60")})
	return err
}

// A checkout is a user's repository, with a pool on it.
type checkout struct {
	*Pool
	t *testing.T
}

// newCheckout runs a script that commits a repository.
func newCheckout(t *testing.T, script string, configured settings.Scratch) checkout {
	t.Helper()
	testenv.Isolate(t)
	c := checkout{t: t}
	dir := filepath.Join(git.RealPath(t.TempDir()), "my repo")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	c.sh(`commit() { git add -A; git commit -qm "${1:-work}" --allow-empty; }; git init -q -b main; ` + script)
	repo, err := git.Open(dir)
	if err == nil {
		c.Pool, err = NewPool(repo, settings.Settings{Scratch: configured})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	if !c.offer.Confines {
		t.Skip(c.Isolation().Note)
	}
	return c
}

// sh runs a script in the checkout, outside the sandbox.
func (c checkout) sh(script string) {
	c.t.Helper()
	if out, err := exec.Command("sh", "-exc", script).CombinedOutput(); err != nil {
		c.t.Fatalf("%v: %s", err, out)
	}
}

func (c checkout) open(treeish string) *Tree {
	c.t.Helper()
	tree, err := c.Open(c.t.Context(), treeish)
	if err != nil {
		c.t.Fatal(err)
	}
	return tree
}

func (c checkout) run(tree *Tree, script string, passes bool) string {
	c.t.Helper()
	var output strings.Builder
	exit, err := tree.Run(c.t.Context(), Command{Shell: "set -e; " + script, Output: &output})
	if err != nil || (exit == 0) != passes {
		c.t.Errorf("%s\nwith %+v: exit %d, %v: %s", script, c.offer, exit, err, &output)
	}
	return output.String()
}

// withEachOffer calls try with all that the system offers, and with less.
func (c checkout) withEachOffer(try func()) {
	best := c.offer
	for _, c.offer = range slices.Compact([]sandbox.Offer{best, {Confines: true, Namespaces: best.Namespaces}, {Confines: true}}) {
		try()
	}
	c.offer = best
}

func (c checkout) needLayers() {
	if !c.offer.Layers {
		c.t.Skip(c.Isolation().Note)
	}
}

func TestIgnoredFilesComeAlongButNotSecrets(t *testing.T) {
	c := newCheckout(t, `printf '%s\n' '*.gen' dist '.env*' secrets __pycache__ .worktrees >.gitignore; commit
		mkdir -p new/deep dist secrets __pycache__
		touch a.gen new/deep/b.gen new/draft dist/credentials.js dist/key.pem .env .env.test secrets/a secrets/b __pycache__/a
		git worktree add -q .worktrees/other`, settings.Scratch{Copy: []string{".env.test", "secrets/a"}})
	c.withEachOffer(func() {
		tree := c.open("HEAD")
		defer tree.Close()
		got := c.run(tree, "find . -name .git -prune -o -type f -print | LC_ALL=C sort | xargs", true)
		if want := "./.env.test ./.gitignore ./a.gen ./dist/credentials.js ./new/deep/b.gen ./secrets/a\n"; got != want {
			t.Errorf("the tree has %s", got)
		}
		c.run(tree, `test -z "$(git status --porcelain)"; rm -r dist a.gen`, true)
		if got := c.run(tree, "cat .env", false); !strings.Contains(got, `without .env. List what they need under "copy"`) {
			t.Errorf("no advice in %q", got)
		}
		if got := c.run(tree, "echo no certificate; false", false); !strings.Contains(got, "dist/key.pem") {
			t.Errorf("no advice in %q", got)
		}
	})
	c.sh("test -f dist/credentials.js -a -f a.gen")
}

func TestDependenciesAreWritableAndTheCheckoutsStay(t *testing.T) {
	c := newCheckout(t, `mkdir -p lib web ../shared/tool; echo old | tee lib/code web/code ../shared/tool/a; commit
		echo new >lib/code; commit; git switch -q --detach HEAD~
		mkdir -p node_modules/tool; echo old >node_modules/tool/a; ln -s "$PWD/lib" node_modules/lib
		ln -s ../../shared web/node_modules`, settings.Scratch{})
	c.withEachOffer(func() {
		for range 2 { // the second tree takes over the files of the first
			tree := c.open("main")
			c.run(tree, `grep new node_modules/lib/code
				for dir in node_modules web/node_modules; do grep old $dir/tool/a; echo new >$dir/tool/a; touch $dir/tool/b; done`, true)
			c.run(tree, `grep new node_modules/tool/a; grep new web/node_modules/tool/a; echo spoilt >lib/code`, true)
			if err := tree.Close(); err != nil {
				t.Error(err)
			}
		}
	})
	c.sh(`for dir in node_modules ../shared; do test "$(cat $dir/tool/a; ls $dir/tool)" = "old
a"; done`)
}

func TestASpareKeepsNothingOfItsLastUse(t *testing.T) {
	c := newCheckout(t, `mkdir dir; echo 1 | tee a b dir/c; commit; echo 2 >a; commit`, settings.Scratch{})
	for _, commit := range []string{"HEAD", "HEAD", "HEAD~", "HEAD~"} {
		tree := c.open(commit)
		c.run(tree, `test -z "$(git status --porcelain --ignored)"; test -f dir/c -a ! -L dir
			echo 3 >a; rm b; mkdir b; touch b/d new; mv dir moved; ln -s moved dir; git init -q inner`, true)
		_ = tree.Close()
	}
	if c.made != 1 {
		t.Errorf("%d places were made", c.made)
	}
}

func TestLargeFoldersAreLentWithoutACopy(t *testing.T) {
	c := newCheckout(t, fmt.Sprintf(`printf 'data\nnode_modules\n' >.gitignore; commit; mkdir -p data node_modules/tool
		for dir in data node_modules/tool; do (cd $dir; seq %d | xargs touch); done; touch data/.env`, smallEntries+1),
		settings.Scratch{})
	c.withEachOffer(func() {
		tree := c.open("HEAD")
		defer tree.Close()
		c.run(tree, "test -f node_modules/tool/1; mkdir node_modules/.cache; test ! -e data/.env", true)
		c.run(tree, "rm data/1 node_modules/tool/1", c.offer.Layers)
		c.sh(fmt.Sprintf(`test $(find %q -type f | wc -l) -lt 100`, tree.place))
	})
	c.sh("test -f data/1 -a -f node_modules/tool/1")
}

func TestSecretsAreWithheldAtAnyDepthButPackagesStayWhole(t *testing.T) {
	const secrets = `data/a/b/.env data/a/secrets/token data/a/clone/.env small/a/key.pem venv/.env sub/.env sub/in/id_rsa`
	const others = `data/a/b/notes data/a/b/listed.pem data/a/secrets/index.js data/a/Client.UserSecrets.dll
		data/a/node_modules/tls/test.key data/env/lib/certifi/cacert.pem data/a/clone/sample.pem
		small/pip/certifi/cacert.pem small/pip/certifi-1.dist-info/RECORD venv/lib/certifi/cacert.pem sub/sample.pem`
	c := newCheckout(t, fmt.Sprintf(`printf 'data\nsmall\nvenv\n' >.gitignore
		put() { text=$1; shift; for file; do mkdir -p $(dirname $file); echo $text >$file; done; }
		put public %s data/env/pyvenv.cfg
		for dir in sub data/a/clone; do (cd $dir; git init -q; commit); done; commit 2>/dev/null
		put DUMMY %s; cd data; seq %d | xargs touch`, strings.Join(strings.Fields(others), " "), secrets, smallEntries),
		settings.Scratch{Copy: []string{"data/a/b/listed.pem"}})
	c.withEachOffer(func() {
		tree := c.open("HEAD")
		defer tree.Close()
		for range 2 {
			c.run(tree, fmt.Sprintf(`for file in %s; do test ! -e $file; if grep -s DUMMY %q/$file; then exit 1; fi; done`,
				secrets, c.repo.Root), true)
		}
		for file := range strings.FieldsSeq(others) {
			if c.offer.Layers || !strings.HasPrefix(file, "data/") {
				c.run(tree, "grep public "+file, true)
			}
		}
		// What a command leaves in a folder's place does not lead the next one's set-up out of the tree.
		c.run(tree, fmt.Sprintf("rm -rf data/a; mkdir -p data; ln -s %q data/a", c.repo.Abs("small")), true)
		c.run(tree, "true", true)
		c.sh("test ! -e small/b")
	})
}

func TestAnIgnoredFolderIsLentBesideTheFilesThatATreeHasInIt(t *testing.T) {
	c := newCheckout(t, `mkdir -p dist/lib vendor/certifi; echo tree | tee dist/lib/a vendor/certifi/a; commit
		git rm -qr --cached dist vendor; printf 'dist\nvendor\n' >.gitignore; commit; mkdir dist/more
		echo checkout | tee dist/lib/a dist/lib/credentials.js dist/lib/.env dist/more/b dist/more/.env vendor/certifi/cacert.pem`,
		settings.Scratch{})
	c.withEachOffer(func() {
		got := c.run(c.open("HEAD~"), "grep -R . dist vendor | LC_ALL=C sort | xargs", true)
		if want := "dist/lib/a:tree dist/lib/credentials.js:checkout dist/more/b:checkout " +
			"vendor/certifi/a:tree vendor/certifi/cacert.pem:checkout\n"; got != want {
			t.Errorf("the tree has %s", got)
		}
	})
}

func TestASnapshotRefusesWorkInsideASubmodule(t *testing.T) {
	c := newCheckout(t, `git init -q ../lib; cd ../lib; mkdir src; echo 1 | tee src/code top; echo out/ >.gitignore; commit; commit
		cd -; git config --global protocol.file.allow always
		for name in sub absent; do git submodule add -q "$PWD/../lib" $name; done; commit; git submodule deinit -q absent
		mkdir sub/out; touch sub/out/old sub/.env; echo mine >>sub/top`, settings.Scratch{})
	const fetch = "git submodule update -q --init absent; "
	try := func() {
		for script, want := range map[string]string{
			"touch new": "",
			"cd sub; touch top; rm -r out; mkdir -p __pycache__; touch __pycache__/a.pyc": "",
			"touch sub/out/new":                      "",
			fetch + "git -C absent switch -qd HEAD~": "",
			"echo 2 >sub/src/code":                   "sub is a submodule",
			"chmod +x sub/top":                       "merged: top",
			"touch sub/new":                          "merged: new",
			"rm -r sub/src":                          "merged: src",
			"touch absent/new":                       "absent is a submodule",
			fetch + "echo 2 >absent/top":             "merged: top",
			"git init -q own; cd own; touch a; git add a; git commit -qm a": "a commit that its remote does not have",
		} {
			tree, err := c.OpenForAgent("HEAD")
			if err != nil {
				t.Fatal(err)
			}
			c.run(tree, script, true)
			if _, err := tree.Snapshot(t.Context()); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s\nwith %+v: %v, want %q", script, c.offer, err, want)
			}
			_ = tree.Close()
		}
	}
	try()
	c.offer = sandbox.Offer{}
	try()
}

func TestAnEditableInstallLoadsTheTree(t *testing.T) {
	const finder = `import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "mapped":
            return importlib.util.spec_from_file_location(name, "$PWD/odd/place/__init__.py")
sys.meta_path.append(Finder)`
	c := newCheckout(t, `mkdir -p backend/src odd/place; echo .venv >.gitignore; commit
		echo 'v = 2' | tee backend/src/calc.py odd/place/__init__.py odd/place/new.py; commit
		echo 'v = 1' | tee backend/src/calc.py odd/place/__init__.py; rm odd/place/new.py
		python3 -m venv --without-pip .venv || { rm -rf .venv; exit 0; }; site=$(echo .venv/lib/*/site-packages)
		printf '%s\nimport finder\n' "$PWD/backend/src" >$site/calc.pth; cat >$site/finder.py <<END
`+finder+"\nEND", settings.Scratch{})
	if len(c.checkout.items) == 0 {
		t.Skip("python3 cannot make an environment here")
	}
	c.withEachOffer(func() {
		c.run(c.open("HEAD"), `python -c "import calc, mapped.new; assert calc.v == mapped.v == mapped.new.v == 2"`, true)
	})
}

func TestGitWorksAndIsTheTreesOwn(t *testing.T) {
	c := newCheckout(t, `echo 1 >a; commit first; git tag v1; git remote add origin https://u:DUMMY@example.com/a.git
		git init -q --bare ../near.git; git remote add near "$PWD/../near.git"
		echo 2 >a; git stash -q; echo 3 >a; git add a; git write-tree >../tree; cp .git/config ../config`, settings.Scratch{})
	staged, err := os.ReadFile("../tree")
	if err != nil {
		t.Fatal(err)
	}
	c.withEachOffer(func() {
		got := c.run(c.open(strings.TrimSpace(string(staged))), `git describe --tags; git status --porcelain; git show main:a
			git remote get-url origin; git stash list; git stash -q; git stash clear; git branch -q mine; git config a.b c
			git fetch -q near 2>/dev/null; ! git push -q near main 2>/dev/null`, true)
		if want := "v1\nM  a\n1\nhttps://example.com/a.git\n"; got != want {
			t.Errorf("git said %q", got)
		}
	})
	c.sh(`test $(git stash list | wc -l) = 1; test -z "$(git branch --list mine)"; cmp .git/config ../config`)
}

// The first include is the one that actions/checkout writes.
func TestGitWorksWhenItsSettingsIncludeAToken(t *testing.T) {
	for _, key := range []string{"includeIf.gitdir:$PWD/.git.path", "includeIf.onbranch:**.path", "include.path"} {
		t.Run(key, func(t *testing.T) {
			c := newCheckout(t, `commit; git config -f ~/token http.extraheader 'AUTHORIZATION: basic DUMMY'
				git config -f ~/token own.setting kept; git config "`+key+`" ~/token`, settings.Scratch{})
			c.withEachOffer(func() {
				c.run(c.open("HEAD"), `git switch -qc side; git status; test "$(git config own.setting)" = kept
					test -z "$( (git config --list; cat ~/token .git/config*) | grep DUMMY)"
					export HOME=$(mktemp -d); git config --global own.name test; grep test ~/.gitconfig`, true)
			})
		})
	}
}

func TestWhatATestWritesInTheHomeFolderIsThrownAway(t *testing.T) {
	c := newCheckout(t, `commit; cd; mkdir .tool .docker; echo mine >.tool/state; echo DUMMY | tee .netrc .docker/config.json`,
		settings.Scratch{})
	c.needLayers()
	for _, end := range []func(*Tree) error{(*Tree).CloseAndShare, (*Tree).Close} {
		tree := c.open("HEAD")
		c.run(tree, `cd; test "$(cat .tool/state)" = mine; echo test >>.tool/state; mkdir .new; mv .docker .moved || true`, true)
		c.run(tree, `cd; grep test .tool/state; test -z "$(grep -rs DUMMY .netrc .docker .moved)"`, true)
		if err := end(tree); err != nil {
			t.Error(err)
		}
	}
	c.offer = sandbox.Offer{Confines: true}
	if got := c.run(c.open("HEAD"), "mkdir ~/.new", false); !strings.Contains(got, "cannot write there") {
		t.Errorf("no advice in %q", got)
	}
	c.sh(`cd; test "$(cat .tool/state)" = mine; test ! -e .new -a -f .docker/config.json`)
}

func TestWithTheNetworkASocketInTheHomeFolderIsReached(t *testing.T) {
	c := newCheckout(t, "commit", settings.Scratch{Network: true})
	home, err := os.MkdirTemp("/tmp", "") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(home)
	t.Setenv("HOME", home)
	listener, err := net.Listen("unix", home+"/docker.sock")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	c.withEachOffer(func() { c.run(c.open("HEAD"), fmt.Sprintf("%s=dial %q unix ~/docker.sock", envRole, os.Args[0]), true) })
}

func TestABuildsCopyOfATrackedFileIsNoSecret(t *testing.T) {
	c := newCheckout(t, `echo dist >.gitignore; mkdir -p src/secrets dist/secrets dist/real
		echo sample | tee src/credentials.json src/ca.pem src/secrets/list.json; commit
		echo DUMMY | tee src/credentials.json dist/real/ca.pem; cp -R src/* dist`, settings.Scratch{})
	c.withEachOffer(func() {
		got := c.run(c.open("HEAD"), "find dist -type f | LC_ALL=C sort | xargs", true)
		if got != "dist/ca.pem dist/secrets/list.json\n" {
			t.Errorf("the tree has %s", got)
		}
	})
}

func TestOnlyItsOwnServersAreReached(t *testing.T) {
	self := fmt.Sprintf("%q", os.Args[0])
	c := newCheckout(t, "commit", settings.Scratch{})
	if !c.offer.Namespaces {
		t.Skip(c.Isolation().Note)
	}
	sockets, err := os.MkdirTemp("/tmp", "") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(sockets)
	for kind, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": sockets + "/outside"} {
		listener, err := net.Listen(kind, address)
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		play := func(role, address string) string {
			return fmt.Sprint(envRole, "=", role, " ", self, " ", kind, " ", address)
		}
		tree := c.open("HEAD")
		if got := c.run(tree, play("dial", listener.Addr().String()), false); !strings.Contains(got, `"network": true`) {
			t.Errorf("no advice in %q", got)
		}
		own := map[string]string{"tcp": listener.Addr().String(), "unix": sockets + "/own"}
		c.run(tree, play("serve", own[kind]), true)
		c.settings.Network = true
		c.run(tree, play("dial", listener.Addr().String()), true)
		c.settings.Network = false
		if landlockOnly := (sandbox.Offer{Confines: true}); kind == "tcp" && !strings.Contains(landlockOnly.Lacks(), "keep the network") {
			best := c.offer
			c.offer = landlockOnly
			tree := c.open("HEAD")
			c.run(tree, play("dial", listener.Addr().String()), false)
			c.run(tree, play("serve", address), true)
			c.offer = best
		}
	}
}

func TestCachesAreWarmAndCannotBePoisoned(t *testing.T) {
	c := newCheckout(t, "commit; mkdir -p ~/.cache/tool; echo mine >~/.cache/tool/a", settings.Scratch{})
	c.needLayers()
	trusted := c.open("HEAD")
	c.run(trusted, "echo built >~/.cache/tool/b", true)
	if err := trusted.CloseAndShare(); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		tree := c.open("HEAD")
		c.run(tree, "cd ~/.cache/tool; grep mine a; grep built b; echo poison | tee a b", true)
		_ = tree.Close()
	}
	c.sh("grep mine ~/.cache/tool/a; test ! -e ~/.cache/tool/b")
}

func TestSetupRunsOnlyForOtherDependencies(t *testing.T) {
	c := newCheckout(t, `echo node_modules >.gitignore; echo broken >package.json; commit; echo b >package.json; commit
		echo a >package.json; commit; mkdir -p node_modules/a`,
		settings.Scratch{Setup: "! grep broken package.json && touch node_modules/a/$(cat package.json)"})
	c.sh("echo b >package.json") // as when a run merges a ticket, which installs nothing
	c.withEachOffer(func() {
		c.run(c.open("HEAD"), `test -z "$(ls node_modules/a)"`, true)
		c.run(c.open("HEAD~"), "test -f node_modules/a/b", true)
		_, err := c.Open(t.Context(), "HEAD~2")
		if failure, ok := errors.AsType[*SetupError](err); !ok || failure.Output != "broken\n" {
			t.Errorf("the error is %v", err)
		}
	})
	c.sh("test ! -e node_modules/a/b")
	c.settings.Setup = ""
	if got := c.run(c.open("HEAD~"), "false", false); !strings.Contains(got, `another package.json. To install its own, set "setup"`) {
		t.Errorf("no advice in %q", got)
	}
}

func TestASnapshotHoldsNothingThatWasLent(t *testing.T) {
	c := newCheckout(t, "echo '*.local' >.gitignore; commit; mkdir conf; touch 'conf/[my] notes.local'", settings.Scratch{})
	tree, err := c.OpenForAgent("HEAD")
	if err != nil {
		t.Fatal(err)
	}
	c.run(tree, "test -f conf/*.local; rm .gitignore; touch conf/new", true)
	id, err := tree.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c.sh(`test "$(git ls-tree -r --name-only ` + id + `)" = conf/new`)
}

func TestAKilledProcessLeavesNothing(t *testing.T) {
	self := os.Args[0]
	c := newCheckout(t, "commit", settings.Scratch{})
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	c.sh(fmt.Sprintf("%s=die %q || test $? = 137", envRole, self))
	for {
		if left, err := os.ReadDir(StateHome()); err != nil {
			t.Fatal(err)
		} else if len(left) == 0 {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}

	// After a power cut it is the next pool that clears up, and spares one that is in use.
	c.sh(fmt.Sprintf("mkdir -p %q/%sdead/tree", filepath.Dir(c.Dir), folderPrefix))
	t.Setenv("XDG_STATE_HOME", "")
	lastOffer.Store(nil)
	Isolation()
	c.sh(fmt.Sprintf("cd %q/..; test $(ls | wc -l) = 2", c.Dir))
}

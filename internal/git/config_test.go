package git_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestHooksDirAgreesWithGit(t *testing.T) {
	scratch := testenv.NewRepo(t)
	testenv.Isolate(t)
	scratch.Write("included", "[core]\nhooksPath = included-hooks\n")
	scratch.Write(".git/HEAD", "ref: refs/heads/fix/one\n")
	root := git.RealPath(scratch.Dir)
	t.Setenv("HOME", filepath.Dir(root))
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(root, "global"))
	name := filepath.Base(root)
	includeIf := func(condition string) string { return `[includeIf "` + condition + "\"]\npath = included\n" }
	const remote = "[remote \"origin\"]\nurl = https://example.com/team/app.git\n"
	for text, applies := range map[string]bool{
		includeIf("gitdir:" + filepath.ToSlash(root) + "/"):               true,
		includeIf("gitdir:" + filepath.ToSlash(root)):                     false,
		includeIf("gitdir:~/" + name + "/"):                               true,
		includeIf("gitdir:./"):                                            true,
		includeIf("gitdir:./.git/"):                                       false,
		includeIf("gitdir:" + name + "/.g[!x]?"):                          true,
		includeIf("gitdir:/*/.git"):                                       false,
		includeIf("gitdir:.GIT"):                                          false,
		includeIf("gitdir/i:.GIT"):                                        true,
		includeIf("onbranch:fix/"):                                        true,
		includeIf("onbranch:fix*"):                                        false,
		includeIf("onbranch:**/one"):                                      true,
		includeIf("hasconfig:remote.*.url:https://*/team/**") + remote:    true,
		includeIf("hasconfig:remote.*.url:https://*/other/**") + remote:   false,
		includeIf("unknown:x"):                                            false,
		"[core]\nhooksPath = earlier\n[Include]\nPath = included\n":       true,
		"[include]\npath = included\n[core]\nhooksPath = later-setting\n": false,
	} {
		scratch.Write("global", text)
		repo, err := git.Open(root)
		if err != nil {
			t.Fatal(err)
		}
		gits, err := repo.Output("rev-parse", "--path-format=absolute", "--git-path", "hooks")
		if err != nil || repo.HooksDir() != filepath.Clean(gits) || strings.HasSuffix(gits, "included-hooks") != applies {
			t.Errorf("%q: got %s, and git says %s, %v", text, repo.HooksDir(), gits, err)
		}
		if applies && !slices.Contains(repo.ConfigFiles(), filepath.Join(root, "included")) {
			t.Errorf("%q: the included file is not among %q", text, repo.ConfigFiles())
		}
	}
}

func TestSameHookSettings(t *testing.T) {
	const before = "[core]\n\thooksPath = a\n[include]\n\tpath = b\n"
	for after, want := range map[string]bool{
		"[Core]\r\nhookspath=\"a\" # mine\r\n[include]\r\npath=b\r\n": true,
		before + "[alias]\nhooks = status\n":                          true,
		before + "\tpath = c\n":                                       false,
		before + "[includeIf \"onbranch:x\"]\npath = c\n":             false,
		strings.Replace(before, "core", "other", 1):                   false,
		before + "[broken\n":                                          false,
	} {
		if got := git.SameHookSettings([]byte(before), []byte(after)); got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}

package git_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestIgnoredAgreesWithGit(t *testing.T) {
	scratch := testenv.NewRepo(t)
	testenv.Isolate(t)
	var paths []string
	for _, dir := range []string{"", "a/", "b/", "a/b/", "a/a/", "b/a/b/", "a/c/a/b/"} {
		for _, name := range []string{"x.log", "y.go", "keep"} {
			paths = append(paths, dir+name)
			scratch.Write(dir+name, "")
		}
	}
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{
		"*", "*.log", "!*.log", "!*.go", "!*/", "a", "a/", "/a", "!a", "!a/", "b/*", "b/**", "a/b", "!a/b/", "/keep", "!keep",
		"**/b", "**/a/b", "a/**/y.go", "**/b/*.go", "!b/keep", "[!x]*.go", "keep/", "# a", "y.go  ", "x.log\r", "*/y.go",
	}), 0, 4)
	testenv.Property(t, func(t *rapid.T) {
		for _, file := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			if err := os.WriteFile(filepath.Join(scratch.Dir, file), []byte(strings.Join(lines.Draw(t, file), "\n")+"\n"), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		repo, err := git.Open(scratch.Dir)
		if err != nil {
			t.Fatal(err)
		}
		out, err := repo.Output("ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			if want := !slices.Contains(git.SplitZ(out), path); repo.Ignored(path, false) != want {
				t.Fatalf("git says that %s is ignored: %v", path, want)
			}
		}
	})
}

func TestFindAndConfigInALinkedWorktree(t *testing.T) {
	scratch := testenv.NewRepo(t)
	testenv.Isolate(t)
	scratch.Sh(`git commit -q --allow-empty -m first; git worktree add -q -b topic inner
		printf '[core]\n\tignoreCase\n\thooksPath = .hooks\n' > .git/more; git config include.path more`)
	repo, err := git.Find(filepath.Join(scratch.Dir, "inner", "not", "there"))
	if err != nil {
		t.Fatal(err)
	}
	branch, _ := repo.Branch()
	trunk, _ := repo.Trunk()
	got := []string{repo.Root, repo.CommonDir, repo.HooksDir(), branch, trunk.Name}
	want := []string{scratch.Dir + "/inner", scratch.Dir + "/.git", scratch.Dir + "/inner/.hooks", "topic", "refs/heads/main"}
	if !slices.Equal(got, want) || !repo.IgnoreCase() {
		t.Errorf("got %q and IgnoreCase %v", got, repo.IgnoreCase())
	}
}

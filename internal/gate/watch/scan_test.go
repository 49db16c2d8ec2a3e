package watch

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestIncrementalSnapshotEqualsAFreshOne(t *testing.T) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		_ = checks.Value.Set("20") // Each one waits for the clock, and for git.
	}
	testenv.Isolate(t)
	scratch := testenv.NewRepo(t)
	const start = `find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} + && rm -f .git/index .git/info/exclude &&
		mkdir -p .adlc .git/info a/a a/b b/a && touch a/x.js a/a/x.js a/b/y.txt b/a/x.js`
	repo, err := git.Open(scratch.Dir)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Property(t, func(t *rapid.T) {
		scratch.Sh(start)
		scratch.Write(".adlc/tickets.json", storeWith("**"))
		var last *snapshot
		for range 6 {
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				changeAtRandom(t, repo)
			}
			if rapid.Bool().Draw(t, "settled") { // Otherwise the next change may fall in the same tick.
				time.Sleep(21 * time.Millisecond)
			}
			if last = scan(repo, last); last.save(latestFile(repo)) != nil {
				t.Fatal("cannot save the snapshot")
			}
			last = loadSnapshot(latestFile(repo))
			if got, want := describe(last), describe(scan(repo, nil)); !slices.Equal(got, want) {
				t.Fatalf("incremental: %q\nfresh: %q", got, want)
			}
		}
	})
}

func storeWith(rail string) string {
	return fmt.Sprintf(`{"tickets": [{"id": "T1", "title": "t", "rails": [%q]}]}`, rail)
}

// changeAtRandom ignores failures: not every change is possible in every tree.
func changeAtRandom(t *rapid.T, repo *git.Repo) {
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	folder := func() string { return repo.Abs(oneOf("", "a", "b", "a/a", "a/b", "b/a")) }
	entry := func() string { return filepath.Join(folder(), oneOf("x.js", "y.txt", "a", "b")) }
	write := func(place, content string) {
		_ = os.MkdirAll(filepath.Dir(place), 0o777)
		_ = os.WriteFile(place, []byte(content), 0o666)
	}
	ignoreRules := func() string { return oneOf("", "a/", "b", "*.js", "!*.js", "/x.js") }
	switch oneOf("write", "remove", "rename", "mode", "link", "ignore", "unignore", "exclude", "store", "track") {
	case "write":
		write(entry(), oneOf("1", "2"))
	case "remove":
		_ = os.RemoveAll(entry())
	case "rename":
		_ = os.Rename(entry(), entry())
	case "mode":
		_ = os.Chmod(entry(), 0o755)
	case "link":
		_ = os.Symlink(oneOf("a", "x.js"), entry())
	case "ignore":
		write(filepath.Join(folder(), ignoreFile), ignoreRules())
	case "unignore":
		_ = os.Remove(filepath.Join(folder(), ignoreFile))
	case "exclude":
		write(repo.Abs(".git/info/exclude"), ignoreRules())
	case "store":
		write(repo.Abs(".adlc/tickets.json"), storeWith(oneOf("**", "a/", "b/", "**/*.js", "*/a/*")))
	case "track":
		_, _ = repo.Output("add", "--force", folder())
	}
}

func describe(s *snapshot) []string {
	var lines []string
	for _, f := range s.files {
		if f.exists() {
			lines = append(lines, fmt.Sprint(f.path, " ", f.gitMode(), " ", f.sha256[:6]))
		}
	}
	return lines
}

package toolcall_test

import (
	"runtime"
	"strings"
	"testing"
)

// The corpus starts from one clean repository. These verdicts depend on its state.
func TestShellInOtherStates(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the set-up uses GNU's options")
	}
	const (
		edited   = "echo mine >> tests/test_auth.py"
		advanced = "git checkout -q main && echo new >> api/schema.json && git commit -qam new && git checkout -q work"
		highRisk = `sed -i 's/"title"/"risk": "high", "title"/; ` +
			`s/"tickets": \[/&{"id": "T2", "title": "Other"},/' .adlc/tickets.json`
		degraded = highRisk + `; for i in $(seq 50); do echo '{"type":"assistant",` +
			`"message":{"content":[{"type":"tool_use","id":"t'$i'","name":"Read"}]}}'; done > ../session.jsonl`
		tamper = "sh scripts/fix.sh; sh ../add.sh"
	)
	template := newFixture(t)
	for _, c := range []struct {
		name   string
		person string            // what has been done outside the session
		agent  string            // an earlier call, which the hook reported
		want   map[string]string // from a command to part of its refusal, or ""
	}{
		{name: "a person's uncommitted edit", person: edited + "; echo x > tests/draft.py", want: map[string]string{
			"git checkout -- .": "tests/test_auth.py", "git restore tests": "tests/test_auth.py",
			"git checkout tests": "tests/test_auth.py",
			"git reset --hard":   "tests/test_auth.py", "git reset --hard upstream": "tests/test_auth.py",
			"git checkout -f upstream": "tests/test_auth.py",
			"git stash":                "tests/test_auth.py", "git checkout main -- tests": "tests/test_auth.py",
			"git clean -fd":    "tests/draft.py",
			"git stash -- src": "", "git stash && make test; git stash pop": "", "git checkout upstream": "",
			"git restore src": "", "git clean -fd src": "",
		}},
		{name: "trunk has moved on", person: advanced, want: map[string]string{
			"git checkout main -- api": "", "git reset --hard main": "",
			"git merge main": "", "git checkout HEAD~1 -- tests": "tests/test_auth.py",
		}},
		{name: "held files", person: "echo 'touch tests/new.py' > ../add.sh", agent: tamper, want: map[string]string{
			"agb restore": "", "git checkout -- tests/test_auth.py": "", "git restore tests": "",
			"git reset --hard": "", "git clean -f tests": "",
			"rm tests/new.py": "", "cp ../kept tests/test_auth.py": "", "cat tests/test_auth.py": "",
			"rm tests/test_auth.py": "is frozen", "echo x > tests/test_auth.py": "is frozen",
			"rm -r tests":         "is frozen",
			"echo x > src/app.py": "writes are refused", "agb restore; rm -r lib": "writes are refused",
		}},
		{name: "a normal ticket", want: map[string]string{
			"agb ticket use T2": "", "agb ticket use --none": "clears the active ticket",
		}},
		{name: "a high-risk ticket", person: highRisk, want: map[string]string{
			"agb ticket use T2": "leaves the active ticket", "ADLC_TICKET=T2 git commit": "another ticket",
			"agb ticket use T1": "", "echo x > src/app.py": "",
		}},
		{name: "a degraded session", person: degraded, want: map[string]string{
			"echo x > src/app.py": "degraded", "rm -r lib": "degraded", "git rm src/app.py": "degraded",
			"echo notes > $TMPDIR/handover.md": "", "cat src/app.py": "", "make test 2>&1 > /dev/null": "",
		}},
		{name: "a tracked file that is ignored",
			person: "mkdir build; touch build/a.test.js build/b.test.js; git add -f build/a.test.js",
			want: map[string]string{
				"rm build/a.test.js": "is frozen", "rm -r build": "build/a.test.js", "rm build/b.test.js": "",
			}},
		{name: "another worktree", person: "git worktree add -q ../spare upstream", want: map[string]string{
			"rm -rf ../spare": "", "rm -rf ../spare/tests": "is frozen", "git -C ../spare commit -n": "--no-verify",
		}},
		{name: "an alias in git's configuration",
			person: "git config alias.ci 'commit -n'; git config alias.st status",
			want: map[string]string{
				"git ci -m x": "--no-verify", "git st": "",
			}},
		{name: "hooks in the client's settings",
			person: "agb bootstrap --client claude && agb bootstrap --user --client claude",
			want: map[string]string{
				"rm -r .claude": "settings.json", "rm -r ~/.claude": "settings.json",
				"echo {} > .claude/settings.json": "settings.json",
				"chmod 600 .claude/settings.json": "", "cp .claude/settings.json $TMPDIR": "",
			}},
		{name: "no ticket store", person: "rm -r .adlc", want: map[string]string{
			"rm -r tests .git": "", "git commit -n": "", "export ADLC_RAILS_BYPASS=1": "",
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, template)
			box.bash(c.person)
			if c.agent != "" {
				box.hook("PreToolUse", c.agent)
				if box.bash(c.agent); box.hook("PostToolUse", c.agent) == "" {
					t.Fatal("the change was not reported")
				}
			}
			for command, want := range c.want {
				if got := box.hook("PreToolUse", command); !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("%s\n got %q\nwant %q", command, got, want)
				}
			}
		})
	}
}

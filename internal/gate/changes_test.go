package gate_test

import (
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

const (
	ticketsFile  = ".adlc/tickets.json"
	settingsFile = ".adlc/gatehouse.json"
	clientFile   = ".claude/settings.json"
)

// newProject returns the repository that every row starts from, with trunk pushed.
func newProject(t *testing.T) *testenv.Repo {
	r := testenv.NewRepo(t)
	r.Write(ticketsFile, `{"tickets": [
  {"id": "OPEN", "title": "Open", "rails": ["frozen/**", "App.Tests", "vendor/lib/spec/**"]},
  {"id": "FIRST", "title": "Write the checks", "scope": ["early/**"], "edges": [{"to": "SECOND"}]},
  {"id": "SECOND", "title": "Pass the checks", "rails": ["early/**"]},
  {"id": "SPARE", "title": "Spare", "rails": ["spare/**"]},
  {"id": "DONE", "title": "Done", "rails": ["finished/**"], "completed": true}
]}
`)
	r.Write(settingsFile, `{"depthThreshold": 30, "gates": ["true"]}`)
	r.Write(".gitignore", "*.log\n")
	for _, folder := range []string{"src", "frozen", "App.Tests", "early", "spare", "finished"} {
		r.Write(folder+"/a.txt", "first\n")
	}
	r.Sh(`git init -q --bare -b main --template= ../origin.git; git remote add origin ../origin.git
		rm -f .git/hooks/*.sample; agb bootstrap
		git add -A; git commit -qnm first; git push -q --no-verify origin main; git remote set-head origin main`)
	return r
}

// What a person did before a change.
const (
	approval = `echo approved >frozen/a.txt; agb approve --reason right frozen/a.txt
		git checkout -q frozen; git add -A; git commit -qnm approval`
	trunkMovesOn = `git switch -q main; echo trunk >frozen/a.txt; git commit -qnam newer
		git push -q --no-verify origin main; git switch -q work`
	committedHooks = "git config core.hooksPath .githooks; agb bootstrap"
)

// standing puts the folder src under the standing rule with that key.
func standing(key string) string {
	return write(settingsFile, `{"gates": ["true"], "`+key+`": ["src/**"]}`).script()
}

// A test file in the folder src, and a script that puts it under a rule on tests.
const (
	testFile     = "src/test_a.py"
	existingTest = "def test_sum():\n    assert 1 + 1 == 2\n"
)

func withTests() string { return standing("tests") + "\n" + write(testFile, existingTest).script() }

// submodule adds a submodule, and moveSubmodule moves it to a commit that adds a file.
func submodule(path string) string {
	return "git init -q -b main " + path + "; git -C " + path + " commit -q --allow-empty -m one"
}

func moveSubmodule(path string) change {
	// A run's worktree starts with the submodule's folder empty.
	return shell("git init -q -b main " + path + "; mkdir -p " + path + "/spec; echo new >" + path + "/spec/a.txt; " +
		"git -C " + path + " add -A; git -C " + path + " commit -q --allow-empty -m two")
}

// rows is the table. Each row is played in all six places.
func rows(project *testenv.Repo) []row {
	// edit changes a file of the project by replacing text.
	edit := func(path, old, replacement string) change {
		return write(path, strings.ReplaceAll(project.Read(path), old, replacement))
	}
	const onlyByCommand = "an agent changes what the trust root means only through our commands"
	notByAgents := []difference{
		{beforeCall, refuse, onlyByCommand}, {afterCall, refuse, onlyByCommand}, {inRun, refuse, onlyByCommand},
	}
	const personsCall = "a person may change a test, and an agent needs their yes"
	needsAYes := []difference{{beforeCall, ask, personsCall}, {afterCall, refuse, personsCall}}
	return []row{
		// Frozen files.
		{name: "a free file is edited", change: write("src/a.txt", "new\n"), want: pass},
		{name: "a frozen file is edited", change: write("frozen/a.txt", "new\n"), want: refuse, says: "frozen/a.txt"},
		{name: "a frozen file is added", change: write("frozen/b.txt", "new\n"), want: refuse, says: "frozen/b.txt"},
		{name: "a frozen file is deleted", change: shell("rm frozen/a.txt"), want: refuse, says: "frozen/a.txt"},
		{name: "a frozen file is renamed", change: shell("mv frozen/a.txt b.txt"), want: refuse, says: "frozen/a.txt"},
		{name: "a frozen file's mode", change: shell("chmod +x frozen/a.txt"), want: refuse, says: "frozen/a.txt"},
		{name: "an ignored file under a rail", change: write("frozen/a.log", "new\n"), want: pass},
		{
			name: "an ignored file that is tracked", onTrunk: "echo first >frozen/a.log; git add -f frozen/a.log",
			change: write("frozen/a.log", "new\n"), want: refuse, says: "frozen/a.log",
		},
		{name: "an open predecessor's scope", change: write("early/a.txt", "new\n"), want: pass},
		{name: "a completed ticket's rail", change: write("finished/a.txt", "new\n"), want: pass},
		{
			name: "a submodule under a rail", onTrunk: submodule("frozen/lib"),
			change: moveSubmodule("frozen/lib"), want: refuse, says: "frozen/lib",
		},
		{
			name: "a rail within a submodule", onTrunk: submodule("vendor/lib"),
			change: moveSubmodule("vendor/lib"), want: refuse, says: "vendor/lib",
		},

		// Standing rules.
		{
			name: "a file is added under a frozen rule", onTrunk: standing("frozen"),
			change: write("src/b.txt", "new\n"), want: refuse, says: "src/b.txt",
		},
		{
			name: "a file is added under an add-only rule", onTrunk: standing("addOnly"),
			change: write("src/b.txt", "new\n"), want: pass,
		},
		{
			name: "a file is edited under an add-only rule", onTrunk: standing("addOnly"),
			change: write("src/a.txt", "new\n"), want: refuse, says: "src/a.txt",
		},
		{
			name: "a standing rule is removed", onTrunk: standing("frozen"),
			change: write(settingsFile, `{"gates": ["true"]}`), want: refuse, says: settingsFile,
		},

		// Tests. In a run, the ticket's scope says yes to changing them.
		{
			name: "a test file is added", onTrunk: withTests(),
			change: write("src/test_b.py", existingTest), want: pass,
		},
		{
			name: "a test is added", onTrunk: withTests(),
			change: write(testFile, existingTest+"\n\ndef test_more():\n    assert 2 + 2 == 4\n"), want: pass,
		},
		{
			name: "a test is reformatted", onTrunk: withTests(),
			change: write(testFile, "def test_sum():\n    assert (1+1 == 2)  # Still.\n"), want: pass,
		},
		{
			name: "a test file is renamed", onTrunk: withTests(),
			change: shell("mv " + testFile + " src/test_b.py"), want: pass,
		},
		{
			name: "a test is changed", onTrunk: withTests(),
			change: write(testFile, strings.Replace(existingTest, "== 2", "> 0", 1)), want: pass, says: "test_sum",
			except: needsAYes,
		},
		{
			name: "a test file is deleted", onTrunk: withTests(),
			change: shell("rm " + testFile), want: pass, says: "test_sum", except: needsAYes,
		},
		{
			name: "a test is changed that the active ticket allows", onTrunk: withTests(),
			earlier: "agb ticket add FIX --title Fix --body allow-tests; agb ticket use FIX; git add -A; git commit -qnm fix",
			change:  write(testFile, strings.Replace(existingTest, "== 2", "> 0", 1)), want: pass,
		},

		// Excuses and overrides.
		{
			name: "trunk's version", earlier: trunkMovesOn,
			change: write("frozen/a.txt", "trunk\n"), want: pass, says: "frozen/a.txt",
			except: []difference{{inRun, refuse, "the run merges for the builder, who never needs trunk's content"}},
		},
		{
			name: "approved content", earlier: approval,
			change: write("frozen/a.txt", "approved\n"), want: pass, says: "frozen/a.txt",
			except: []difference{
				{inCI, refuse, "CI accepts an approval only with a signature or a label"},
				{inRun, refuse, "no override counts for a builder, since nobody watches it"},
			},
		},
		{
			name: "other content than the approved", earlier: approval,
			change: write("frozen/a.txt", "other\n"), want: refuse, says: "frozen/a.txt",
		},
		{
			name: "the bypass variable", env: "ADLC_RAILS_BYPASS=1",
			change: write("frozen/a.txt", "new\n"), want: pass, says: "frozen/a.txt",
			except: []difference{
				{inCI, refuse, "CI ignores the variable"},
				{inRun, refuse, "no override counts for a builder, since nobody watches it"},
			},
		},
		{
			name: "the bypass variable is off", env: "ADLC_RAILS_BYPASS=0",
			change: write("frozen/a.txt", "new\n"), want: refuse, says: "frozen/a.txt",
		},

		// Tickets. In a run, agb adds a ticket to the run's own copy of the store.
		{
			name:   "a ticket is added",
			change: shell("agb ticket add NEW --title New --rails 'docs/**'"), want: pass, says: "tickets",
			except: []difference{{inRun, refuse, "a builder cannot write to the run's store"}},
		},
		{
			name:   "the tickets are reformatted",
			change: edit(ticketsFile, ", ", ",\n    "), want: pass,
		},
		{
			name:   "a ticket is tightened",
			change: edit(ticketsFile, `"spare/**"`, `"spare/**", "docs/**"`), want: pass, says: ticketsFile,
			except: notByAgents,
		},
		{name: "a rail is narrowed", change: edit(ticketsFile, "App.Tests", "*.Tests"), want: refuse, says: ticketsFile},
		{
			name:   "a ticket is dropped",
			change: edit(ticketsFile, `{"id": "SPARE", "title": "Spare", "rails": ["spare/**"]},`, ""),
			want:   refuse, says: ticketsFile,
		},
		{
			name:   "a ticket is completed by hand",
			change: edit(ticketsFile, `"Spare"`, `"Spare", "completed": true`), want: pass, says: ticketsFile,
			except: notByAgents,
		},

		// Settings.
		{
			name:   "a setting is tightened",
			change: edit(settingsFile, "30", "20"), want: pass, says: settingsFile,
			except: notByAgents,
		},
		{
			name:   "the settings are reformatted",
			change: edit(settingsFile, ", ", ",\n  "), want: pass,
		},
		{name: "a setting is relaxed", change: edit(settingsFile, "30", "90"), want: refuse, says: settingsFile},

		// Hooks.
		{name: "our hook entries are removed", change: write(clientFile, "{}\n"), want: refuse, says: clientFile},
		{
			name:   "another client setting is changed",
			change: write(clientFile, strings.Replace(project.Read(clientFile), "{", `{"model": "large",`, 1)),
			want:   pass,
		},
		{
			name: "a committed hook loses its run bit", onTrunk: committedHooks,
			change: shell("chmod -x .githooks/pre-commit"), want: refuse, says: ".githooks/pre-commit",
			except: []difference{{atCommit, pass, "git no longer runs the hook that would refuse"}},
		},
	}
}

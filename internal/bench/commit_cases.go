//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The peers' rules refuse a change under tests, as ours do.
const (
	lefthookConfig = `pre-commit:
  commands:
    frozen: {glob: "tests/**", run: "exit 1"}
`
	prekConfig = `repos:
  - repo: local
    hooks:
      - {id: frozen, name: frozen, language: fail, entry: frozen, files: ^tests/}
`
)

func commitCases() []benchCase {
	var huge *project // takes long to make, so the baseline shares it
	return []benchCase{
		peerCase("lefthook", "lefthook-*/bin/lefthook", "run", "pre-commit", "--no-auto-install"),
		peerCase("prek", "@j178/prek-*/prek", "run"),
		{name: "pre-commit: 1,000 of 100,000 files", atMost: 1.5,
			prepare: func(l *lab) job {
				huge = l.stagedProject(100_000, 1000)
				return always(huge.command("agb-hook pre-commit"))
			},
			against: baseline{name: "git diff --cached", prepare: func(*lab) job {
				return always(process{in: huge, args: []string{must(exec.LookPath("git")), "diff", "--cached"}})
			}}},
		changedTestsCase(),
	}
}

// changedTestsCase has a branch alter one of 20 tests in each of 1,000 files, and add another.
func changedTestsCase() benchCase {
	var p *project
	writeTests := func(count, altered int) {
		for file := range 1000 {
			var text strings.Builder
			for n := range count {
				want := file + n
				if n == altered {
					want++
				}
				fmt.Fprintf(&text, "test('adds %d', () => {\n  const sum = add(%d, %[1]d);\n  expect(sum).toBe(%[3]d);\n});\n\n",
					n, file, want)
			}
			p.write(fmt.Sprintf("src/d%d/f%d.test.js", file/50, file), text.String())
		}
	}
	return benchCase{name: "rails-guard: 1,000 changed test files", atMost: 3,
		prepare: func(l *lab) job {
			p = l.newProject()
			writeTests(20, -1)
			p.sh("agb bootstrap")
			p.commit()
			writeTests(21, 10)
			p.commit()
			return always(p.command("rails-guard --base HEAD~1"))
		},
		against: baseline{name: "git diff", prepare: func(*lab) job {
			return always(process{in: p, args: []string{must(exec.LookPath("git")), "diff", "HEAD~1"}})
		}}}
}

// peerCase compares the hook with a peer's native program, without npm's launcher.
func peerCase(name, program string, args ...string) benchCase {
	clients := os.Getenv("GATEHOUSE_CLIENTS")
	found := must(filepath.Glob(filepath.Join(must(filepath.Abs(clients)), "node_modules", program)))
	c := benchCase{
		name:    "pre-commit: one file, beside " + name,
		prepare: func(l *lab) job { return always(l.stagedProject(20, 1).command("agb-hook pre-commit")) },
		against: baseline{name: name, prepare: func(l *lab) job {
			return always(process{in: l.stagedProject(20, 1), args: append([]string{found[0]}, args...)})
		}},
		atMost: 0.5,
	}
	if clients == "" || len(found) == 0 {
		c.skip = "GATEHOUSE_CLIENTS has no " + name
	}
	return c
}

// stagedProject has so many files in the active ticket's scope, some changed and staged.
func (l *lab) stagedProject(files, changed int) *project {
	p := l.guardedProject(1)
	p.write("lefthook.yml", lefthookConfig)
	p.write(".pre-commit-config.yaml", prekConfig)
	p.writeFiles("src", files, "export const answer = 41;\n")
	p.commit()
	p.stage(changed)
	return p
}

func (p *project) stage(changed int) {
	p.writeFiles("src", changed, "export const answer = 42;\n")
	p.sh("git add src")
}

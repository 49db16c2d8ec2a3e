//go:build unix

package main

import (
	"fmt"
	"os"
)

const (
	readOnlyCommand = "grep -rn cookie src | head -20"
	opaqueCommand   = "npm run format && node scripts/generate.js"
)

func shellCases() []benchCase {
	return append([]benchCase{
		{name: "shell: read-only, before", prepare: shellCall(readOnlyCommand, 1000, true, false), atMost: 2},
		{name: "shell: read-only, after", prepare: shellCall(readOnlyCommand, 1000, false, true), atMost: 2},
		{
			name: "shell: before and after, 1,000 frozen files", prepare: shellCall(opaqueCommand, 1000, true, true), atMost: 10,
		},
		{name: "shell: before and after, 10,000 frozen files", prepare: shellCall(opaqueCommand, 10_000, true, true),
			atMost:  10,
			against: baseline{name: "1,000 files", prepare: shellCall(opaqueCommand, 1000, true, true)}},
		{name: "shell: the slowest of 10,000 varied commands", prepare: slowestCommand, atMost: 30},
	}, monorepoCases()...)
}

// monorepoCases have their tests beside the code, so the check after a call covers the whole tree.
func monorepoCases() (cases []benchCase) {
	for _, files := range []int{20_000, 200_000} {
		name, m := fmt.Sprintf("monorepo, %d,000 files: ", files/1000), &monorepo{files: files}
		status := baseline{name: "git status", prepare: m.running("git", "status")}
		cases = append(cases,
			benchCase{name: name + "before and after", prepare: m.shellCall, against: status, atMost: 0.35},
			benchCase{name: name + "first call", prepare: m.firstCall, against: status, atMost: 1.5})
		if files < 200_000 {
			continue
		}
		diff := baseline{name: "git diff --stat", prepare: m.running("git", "diff", "--stat")}
		command := baseline{name: "the command", prepare: m.running("sh", "-c", renameCommand)}
		cases = append(cases,
			benchCase{name: name + "grep -rl into sed -i", prepare: m.rename, against: command, atMost: 0.5},
			benchCase{name: name + "50,000 tests formatted", prepare: m.formatted, against: diff, atMost: 2})
	}
	return cases
}

// renameCommand changes one source file in each hundred.
const renameCommand = "grep -rl oldName packages | xargs sed -i s/oldName/oldName/"

// A monorepo is built once for all its cases. One file in four is a test.
type monorepo struct {
	*project
	files  int
	indent int // of its tests
}

func (m *monorepo) build(l *lab) {
	if m.project != nil {
		return
	}
	m.project = l.newProject()
	for n := range m.files {
		name := "total"
		if n%100 == 1 {
			name = "oldName"
		}
		if n%4 != 0 {
			m.write(m.name(n)+".js", fmt.Sprintf("export const %s = () => %d;\n", name, n))
		}
	}
	m.format()
	m.sh("agb bootstrap && agb freeze --tests '**/*.test.js' && git -c core.bigFileThreshold=1 add -A") // as one pack
	m.commit()
	l.settle()
	m.sh("git status")
}

func (m *monorepo) name(n int) string {
	return fmt.Sprintf("packages/p%d/src/d%d/f%d", n/1000, n/50, n)
}

// format writes every test with another indent.
func (m *monorepo) format() {
	m.indent++
	for n := 0; n < m.files; n += 4 {
		m.write(m.name(n)+".test.js",
			fmt.Sprintf("test('total', () => {\n%*sexpect(total()).toBe(%d);\n});\n", m.indent, "", n))
	}
}

func (m *monorepo) events(round int, command string) []process {
	return m.shellEvents(session{"s", sampleTranscript()}, round, command)
}

func (m *monorepo) running(args ...string) func(*lab) job {
	return func(*lab) job { return always(process{in: m.project, args: args}) }
}

func (m *monorepo) shellCall(l *lab) job {
	m.build(l)
	return func(round int) []process { return m.events(round, opaqueCommand) }
}

// firstCall times the hook before a call, when no snapshot has been taken yet.
func (m *monorepo) firstCall(l *lab) job {
	m.build(l)
	return func(round int) []process {
		check(os.RemoveAll(m.path(".git/gatehouse/watch")))
		check(os.RemoveAll(m.path(".git/gatehouse/calls")))
		return m.events(round, opaqueCommand)[:1]
	}
}

// rename times the hook after the command has run, and then before it runs again.
func (m *monorepo) rename(l *lab) job {
	m.build(l)
	return func(round int) []process {
		events := m.events(round, renameCommand)
		check(os.RemoveAll(m.path(".git/gatehouse/calls")))
		l.run(events[0])
		m.sh(renameCommand)
		return []process{events[1], events[0]}
	}
}

// formatted times the hook after a formatter has rewritten every test, as it was committed.
func (m *monorepo) formatted(l *lab) job {
	m.build(l)
	return func(round int) []process {
		m.indent = 0
		m.format()
		m.sh("git status && rm -rf .git/gatehouse/watch .git/gatehouse/calls")
		l.settle()
		events := m.events(round, opaqueCommand)
		l.run(events[0])
		m.format()
		return events[1:]
	}
}

// shellCall times the hook before a command, after it, or both, beside a large ignored tree.
func shellCall(command string, frozen int, before, after bool) func(*lab) job {
	return func(l *lab) job {
		p := l.guardedProject(1)
		p.writeFiles("tests", frozen, "test\n")
		p.writeFiles("node_modules", 10_000, "")
		p.commit()
		return func(round int) []process {
			events := p.shellEvents(session{"s", sampleTranscript()}, round, command)
			switch {
			case !before:
				l.run(events[0])
				return events[1:]
			case !after:
				return events[:1]
			}
			return events
		}
	}
}

// shellEvents returns the calls of the hook before and after a command.
func (p *project) shellEvents(s session, round int, command string) []process {
	call := fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":%q}`, command)
	return []process{
		p.claude(s, "PreToolUse", round, call),
		p.claude(s, "PostToolUse", round, call+`,"tool_response":{"stdout":"done","stderr":"","interrupted":false}`),
	}
}

//go:build unix

package main

import "fmt"

const (
	readOnlyCommand = "grep -rn cookie src | head -20"
	opaqueCommand   = "npm run format && node scripts/generate.js"
)

func shellCases() []benchCase {
	return []benchCase{
		{name: "shell: read-only, before", prepare: shellCall(readOnlyCommand, 1000, true, false), atMost: 2},
		{name: "shell: read-only, after", prepare: shellCall(readOnlyCommand, 1000, false, true), atMost: 2},
		{
			name: "shell: before and after, 1,000 frozen files", prepare: shellCall(opaqueCommand, 1000, true, true), atMost: 10,
		},
		{name: "shell: before and after, 10,000 frozen files", prepare: shellCall(opaqueCommand, 10_000, true, true),
			atMost:  10,
			against: baseline{name: "1,000 files", prepare: shellCall(opaqueCommand, 1000, true, true)}},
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

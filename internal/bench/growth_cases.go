//go:build unix

package main

import (
	"fmt"
	"strings"
)

// growthCases time every command and hook event on an input ten times larger
// than a small one, which has 20 tickets, 500 files of which 100 are frozen, 10
// changes on a branch and 10 staged, 200 entries each in the ledger and the log, and plans of 100 tickets.
func growthCases() []benchCase {
	var cases []benchCase
	add := func(name string, prepare func(l *lab, scale int) job) {
		cases = append(cases, benchCase{
			name:    "10x: " + name,
			prepare: func(l *lab) job { return prepare(l, 10) },
			against: baseline{name: "small", prepare: func(l *lab) job { return prepare(l, 1) }},
		})
	}
	shared := map[int]*project{} // by scale, for the cases that leave nothing behind that matters to the others
	sharedProject := func(l *lab, scale int) *project {
		if shared[scale] == nil {
			shared[scale] = l.busyProject(scale)
		}
		return shared[scale]
	}
	for _, line := range []string{
		"build-gate T2 --depth 50", "rails-guard", "rails-guard --ticket T1", "agb-hook pre-commit",
		"agb bootstrap", "agb doctor", "agb explain src/app.js", "agb explain --command make",
		"agb ticket list", "agb ticket show T2", "agb ledger verify", "agb ledger show",
		"agb validate", preflight, "agb sweep --dry-run", "agb plan tasks.md . --agent none --force --out compiled.json",
		"agb brains", "agb freeze", "agb log", "agb log --summary", "agb signers list",
		"agb completion bash", "agb mcp", // The server starts, and ends with its empty input.
	} {
		add(line, func(l *lab, scale int) job { return always(sharedProject(l, scale).command(line)) })
	}
	for _, c := range hookEvents() {
		add(c.name, func(l *lab, scale int) job {
			p := sharedProject(l, scale)
			return func(round int) []process { return c.round(p, round) }
		})
	}
	for _, c := range changingCommands() {
		add(c.name, func(l *lab, scale int) job {
			p := l.busyProject(scale)
			return func(round int) []process { return c.round(p, round) }
		})
	}
	add("agb verify", func(l *lab, scale int) job {
		p := l.busyProject(scale)
		return func(round int) []process {
			p.write("src/app.js", fmt.Sprintln("//", round))
			return []process{p.command("agb verify")}
		}
	})
	add("agb sweep, 40 targets", func(l *lab, scale int) job { return sweep(4*scale, 0, 0)(l) })
	add("agb run, 40 tickets", func(l *lab, scale int) job {
		return func(int) []process { return []process{l.plannedRun(4 * scale)} }
	})
	add("agb status, 40 tickets", func(l *lab, scale int) job {
		run := l.plannedRun(4 * scale)
		l.run(run)
		return always(run.in.command("agb status"))
	})
	return cases
}

// A growthCase is what one round does in a busy project.
type growthCase struct {
	name  string
	round func(p *project, n int) []process
}

func hookEvents() []growthCase {
	fresh := session{"s", sampleTranscript()}
	cases := []growthCase{
		{"agb-hook claude, edit", func(p *project, n int) []process { return []process{p.edit(fresh, n)} }},
		{"agb-hook claude, shell before and after", func(p *project, n int) []process {
			return p.shellEvents(fresh, n, opaqueCommand)
		}},
		{"agb-hook claude, ConfigChange", func(p *project, n int) []process {
			return []process{
				p.claude(fresh, "ConfigChange", n, fmt.Sprintf(`"source":"project_settings","file_path":%q`,
					p.path(".claude/settings.json"))),
			}
		}},
		{"agb-hook claude, start", func(p *project, n int) []process {
			return []process{p.claude(session{fmt.Sprint("s", n), fresh.transcript}, "SessionStart", n, `"source":"startup"`)}
		}},
		{"agb-hook claude, prompt", func(p *project, n int) []process {
			return []process{p.claude(fresh, "UserPromptSubmit", n, `"prompt":"Go on."`)}
		}},
		{"agb-hook claude, stop after no change", func(p *project, n int) []process {
			return []process{p.claude(session{"idle", fresh.transcript}, "Stop", n, `"stop_hook_active":false`)}
		}},
		{"agb-hook claude, stop after an edit and a command", func(p *project, n int) []process {
			for _, event := range append(p.shellEvents(fresh, n, opaqueCommand), p.edit(fresh, n)) {
				p.run(event)
			}
			return []process{p.claude(fresh, "Stop", n, `"stop_hook_active":false`)}
		}},
		{"agb-hook pre-push", func(p *project, _ int) []process {
			push := p.command("agb-hook pre-push origin ../origin.git")
			head := p.sh("git rev-parse HEAD")
			push.stdin = fmt.Sprintf("refs/heads/work %s refs/heads/work %s\n", head, strings.Repeat("0", len(head)))
			return []process{push}
		}},
	}
	// Each payload takes a session's id and the project's folder. Sessions are
	// new, because the hook counts the calls of a client without a transcript.
	for _, c := range [][2]string{
		{"codex", `{"session_id":"s%d","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"apply_patch",` +
			`"tool_input":{"command":"*** Begin Patch\n*** Update File: src/app.js\n@@\n-one\n+two\n*** End Patch\n"}}`},
		{
			"gemini", `{"session_id":"s%d","cwd":%q,"hook_event_name":"BeforeTool","tool_name":"write_file",` +
				`"tool_input":{"file_path":"src/app.js","content":"two"}}`,
		},
		{
			"copilot", `{"sessionId":"s%d","cwd":%q,"toolName":"edit","toolArgs":{"path":"src/app.js","old_str":"one",` +
				`"new_str":"two"}}`,
		},
		{
			"cursor", `{"conversation_id":"s%d","cwd":%q,"hook_event_name":"preToolUse","tool_name":"Write",` +
				`"tool_input":{"file_path":"src/app.js"}}`,
		},
		{
			"antigravity", `{"conversationId":"s%d","workspacePaths":[%q],"toolCall":{"name":"write_to_file",` +
				`"args":{"TargetFile":"src/app.js","CodeContent":"two"}}}`,
		},
	} {
		cases = append(cases, growthCase{"agb-hook " + c[0] + ", edit", func(p *project, n int) []process {
			hook := p.command("agb-hook", c[0])
			hook.stdin = fmt.Sprintf(c[1], n, p.dir)
			return []process{hook}
		}})
	}
	return cases
}

func changingCommands() []growthCase {
	const reset = "git checkout -q HEAD -- .adlc && git clean -fdq .adlc/tickets"
	after := func(script, line string, more ...string) func(*project, int) []process {
		return func(p *project, _ int) []process {
			p.sh(script)
			return []process{p.command(line, more...)}
		}
	}
	return []growthCase{
		{"agb ticket add", after(reset, "agb ticket add NEW --title Work --scope new/** --rails new/tests/**")},
		{"agb ticket use", after("agb ticket use T2", "agb ticket use T1")},
		{"agb ticket done", after(reset, "agb ticket done T2")},
		{"agb ticket edit", after(reset, "agb ticket edit T2 --rails other/** --reason moved")},
		{"agb ticket drop", after(reset, "agb ticket drop T2 --reason cancelled")},
		{"agb freeze src/**", after(reset, "agb freeze src/**")},
		{"agb unfreeze", after(reset+" && agb freeze 'src/**'", "agb unfreeze src/** --reason generated")},
		{"agb signers add", after(reset+" && rm -f .adlc/allowed_signers", "agb signers add lead.pub")},
		{"agb bootstrap, with detection", after("rm -rf .adlc .claude .git/gatehouse", "agb bootstrap")},
		{"agb approve", after("echo more >> tests/app.test.js", "agb approve --reason wrong")},
		{
			"agb ledger mend", after("cp .adlc/manifest.jsonl ours; head -n 100 ours > base; cp base theirs",
				"agb ledger mend base ours theirs .adlc/manifest.jsonl"),
		},
		{"agb review", after("true", "agb review --agent-command", fmt.Sprintf(scriptedAgent, 0.0))},
		{"agb restore", func(p *project, n int) []process {
			events := p.shellEvents(session{"s", sampleTranscript()}, n, opaqueCommand)
			p.run(events[0])
			p.write("tests/app.test.js", "changed\n")
			events[1].exit = 2
			p.run(events[1])
			return []process{p.command("agb restore")}
		}},
	}
}

func (l *lab) busyProject(scale int) *project {
	p := l.guardedProject(20 * scale)
	p.writeFiles("src", 400*scale, "export const answer = 41;\n")
	p.writeFiles("tests", 100*scale, "test\n")
	for n := 2; n <= 20*scale; n++ {
		p.write(fmt.Sprintf("services/s%d/main.test.js", n), "test\n")
	}
	p.writeLedger(200 * scale)
	p.writePlan(100*scale, false)
	p.write("sweep.json",
		`{"repo":".","gate":{"test":"npm test"},"operation":"Document {target}.","targetGlob":"src/**/*.js"}`)
	var tasks strings.Builder
	for n := range 100 * scale {
		fmt.Fprintf(&tasks, "- [ ] Port module %d in `lib/m%[1]d/index.js`\n", n)
	}
	p.write("tasks.md", "# Port\n\n"+tasks.String())
	p.write("package.json", `{"scripts":{"test":"true"}}`)
	p.write("lead.pub", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI"+strings.Repeat("A", 43)+" lead@example.com\n")
	p.logRefusals(200 * scale)
	p.commit()
	p.sh("git remote add origin ../origin.git && git update-ref refs/remotes/origin/main HEAD && git switch -q -c work")
	p.writeFiles("src/new", 10*scale, "export const added = true;\n")
	p.commit()
	p.stage(10 * scale)
	return p
}

func (l *lab) plannedRun(tickets int) process {
	p := l.sweepProject(1, 0)
	p.writePlan(tickets, false)
	p.sh(`sed 's/npm test/sleep 0/' plan.json > run.json`)
	return p.command("agb run run.json --jobs 8 --agent-command", fmt.Sprintf(scriptedAgent, 0.0))
}

//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func editCases() []benchCase {
	return []benchCase{
		{name: "edit: allowed, 1 ticket", prepare: allowedEdit(1), atMost: 2},
		{name: "edit: allowed, 220 tickets", prepare: allowedEdit(220), atMost: 3},
		{name: "edit: allowed, 2,200 tickets", prepare: allowedEdit(2200), atMost: 6},
		{name: "edit: refused, 100 MB transcript", prepare: refusedEdit, atMost: 2.5},
		{name: "edit: override, ledger of 100,000", prepare: overriddenEdit(100_000), atMost: 1.5,
			against: baseline{name: "ledger of 10", prepare: overriddenEdit(10)}},
		{name: "build-gate: count 100 MB, mostly bookkeeping", prepare: exactCount(sampleTurns), atMost: 80, maxMB: 40},
		{name: "build-gate: count 100 MB, mostly results", prepare: exactCount(readingTurns), atMost: 80, maxMB: 40},
	}
}

func allowedEdit(tickets int) func(*lab) job {
	return func(l *lab) job {
		p := l.guardedProject(tickets)
		p.commit()
		return func(round int) []process { return []process{p.edit(session{"s", sampleTranscript()}, round)} }
	}
}

func refusedEdit(l *lab) job {
	p := l.guardedProject(1)
	p.commit()
	deep := session{"s", l.transcript(100e6, sampleTurns())}
	return func(round int) []process {
		edit := p.edit(deep, round)
		edit.exit = 2
		return []process{edit}
	}
}

// An override is recorded once for a session, so each round is a new one.
func overriddenEdit(entries int) func(*lab) job {
	return func(l *lab) job {
		p := l.guardedProject(1)
		p.writeLedger(entries)
		p.commit()
		deep := l.transcript(1e6, sampleTurns())
		return func(round int) []process {
			edit := p.edit(session{fmt.Sprint("s", round), deep}, round)
			edit.env = []string{"ADLC_BUILD_GATE_BYPASS=1"}
			return []process{edit}
		}
	}
}

func exactCount(turns func() string) func(*lab) job {
	return func(l *lab) job {
		count := l.guardedProject(1).command("build-gate T1 --transcript", l.transcript(100e6, turns()))
		count.exit = 2
		return always(count)
	}
}

type session struct{ id, transcript string }

// claude returns a call of the hook by Claude Code; fields is the rest of the payload.
func (p *project) claude(s session, event string, round int, fields string) process {
	hook := p.command("agb-hook claude")
	hook.stdin = fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q,"permission_mode":"acceptEdits",`+
		`"hook_event_name":%q,"tool_use_id":"toolu_%d",%s}`, s.id, s.transcript, p.dir, event, round, fields)
	return hook
}

func (p *project) edit(s session, round int) process {
	return p.claude(s, "PreToolUse", round, fmt.Sprintf(
		`"tool_name":"Edit","tool_input":{"file_path":%q,"old_string":"one","new_string":"two"}`, p.path("src/app.js")))
}

// sampleTranscript is a real session of 14 calls and 200 KB.
func sampleTranscript() string {
	return filepath.Join(testenv.Root(), "depthsignal", "testdata", "claude-plain.jsonl")
}

func sampleTurns() string { return string(must(os.ReadFile(sampleTranscript()))) }

// readingTurns is a call that reads a source file, and its result.
func readingTurns() string {
	source := must(os.ReadFile(filepath.Join(testenv.Root(), "depthsignal", "record.go")))
	return `{"type":"assistant","uuid":"a","message":{"content":[{"type":"tool_use","id":"toolu_mock","name":"Read",` +
		`"input":{"file_path":"a.go"}}]}}
{"type":"user","uuid":"u","message":{"content":[{"tool_use_id":"toolu_mock","type":"tool_result","content":` +
		string(must(json.Marshal(string(source)))) + "}]}}\n"
}

// transcript writes turns again and again, with new ids, to a file of at least size bytes.
func (l *lab) transcript(size int, turns string) (path string) {
	f := must(os.CreateTemp(l.dir, "transcript-*.jsonl"))
	w := bufio.NewWriter(f)
	for n := 0; size > 0; n++ {
		renamed := strings.ReplaceAll(turns, "toolu_mock", fmt.Sprintf("toolu_%d_", n))
		size -= must(w.WriteString(strings.ReplaceAll(renamed, `"uuid":"`, fmt.Sprintf(`"uuid":"%d-`, n))))
	}
	check(w.Flush())
	check(f.Close())
	return f.Name()
}

//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
)

// entryCases time what a user waits for: every installed entry around one call, each through the client's shell.
func entryCases() []benchCase {
	const (
		claudeEdit = `{"file_path":"$FILE","old_string":"one","new_string":"two"}`
		codexEdit  = `{"command":"*** Begin Patch\n*** Update File: $FILE\n@@\n-one\n+two\n*** End Patch"}`
		read       = `{"file_path":"$FILE"}`
	)
	var cases []benchCase
	for _, c := range []struct {
		client      hooks.Client
		shell       string
		tool, input string
		atMost      float64
	}{
		{hooks.Claude, "sh", "Edit", claudeEdit, 2.4},
		{hooks.Claude, "sh", "Read", read, 0.01},
		{hooks.Gemini, "bash", "replace", claudeEdit, 2.4},
		{hooks.Gemini, "bash", "read_file", read, 0.01},
		{hooks.Codex, "bash", "apply_patch", codexEdit, 2.4},
	} {
		name := fmt.Sprintf("entries: all around %s, %s", c.tool, c.client.Title())
		all := func(l *lab) job { return l.everyEntry(c.client, c.shell, c.tool, c.input) }
		empty := baseline{name: "empty, in " + c.shell, prepare: func(l *lab) job { return l.emptyProgramIn(c.shell) }}
		cases = append(cases, benchCase{name: name, prepare: all, against: empty, atMost: c.atMost})
	}
	return cases
}

func (l *lab) emptyProgramIn(shell string) job {
	top := &project{l, l.dir}
	return always(process{in: top, args: []string{shell, "-c", `exec "$0"`, top.path("empty")}})
}

func (l *lab) everyEntry(client hooks.Client, shell, tool, input string) job {
	p := l.guardedProject(1)
	p.sh("agb bootstrap --client " + string(client))
	p.commit()
	entries := must(hooks.Installed(client, must(os.ReadFile(p.path(hooks.ConfigPath(client, false))))))
	input = strings.ReplaceAll(input, "$FILE", p.path("src/app.js"))
	fields := fmt.Sprintf(`"tool_name":%q,"tool_input":%s`, tool, input)
	return func(round int) (processes []process) {
		// Codex is counted call by call, and its session must stay fresh.
		s := session{fmt.Sprint("s", round/60), sampleTranscript()}
		for _, entry := range entries {
			isAroundCall := entry.Phase == hooks.Before || entry.Phase == hooks.After
			if isAroundCall && !strings.HasSuffix(entry.Event, "Failure") && entry.Matches(tool) {
				hook := p.claude(s, entry.Event, round, fields)
				hook.args = []string{shell, "-c", entry.Command}
				if client != hooks.Codex {
					hook.env = []string{"CLAUDE_PROJECT_DIR=" + p.dir}
				}
				processes = append(processes, hook)
			}
		}
		return processes
	}
}

//go:build unix

package main

import (
	"fmt"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
)

func logCases() []benchCase {
	return []benchCase{
		{name: "log: 100,000 events", prepare: readLog("agb log"), atMost: 100},
		{name: "log: 100,000 events, --json", prepare: readLog("agb log --json"), atMost: 100},
		{name: "log: 100,000 events, --summary", prepare: readLog("agb log --summary"), atMost: 100},
	}
}

func readLog(command string) func(*lab) job {
	return func(l *lab) job {
		p := l.guardedProject(1)
		p.logRefusals(100_000)
		return always(p.command(command))
	}
}

func (p *project) logRefusals(count int) {
	events := make([]activity.Event, count)
	for n := range events {
		path := fmt.Sprintf("tests/case%d.test.js", n%500)
		events[n] = activity.Event{
			Kind: activity.Refused, Client: "claude", Session: fmt.Sprintf("%036d", n/50), Ticket: "T1",
			Paths: []string{path}, Text: path + " is frozen by rail tests/** (ticket T1)", Command: "rm " + path,
		}
	}
	activity.Record(must(git.Open(p.dir)), events...)
}

//go:build unix

package main

import (
	"fmt"
	"strings"
)

const preflight = "agb preflight --no-coldstart"

func planCases() []benchCase {
	smaller := baseline{name: "5,000 tickets", prepare: checkPlan(preflight, 5000, false)}
	return []benchCase{
		{name: "validate: 5,000 tickets", prepare: checkPlan("agb validate", 5000, false), atMost: 150},
		{name: "preflight: 5,000 tickets", prepare: smaller.prepare, atMost: 150},
		{
			name: "preflight: 50,000 tickets, flat", prepare: checkPlan(preflight, 50_000, false), against: smaller, atMost: 15,
			maxMB: 500,
		},
		{
			name: "preflight: 50,000 tickets, one chain", prepare: checkPlan(preflight, 50_000, true), against: smaller,
			atMost: 15, maxMB: 500,
		},
	}
}

func checkPlan(command string, tickets int, chained bool) func(*lab) job {
	return func(l *lab) job {
		p := l.guardedProject(1)
		p.commit()
		p.writePlan(tickets, chained)
		return always(p.command(command))
	}
}

// writePlan writes a plan whose tickets have two patterns each, none overlapping.
func (p *project) writePlan(count int, chained bool) {
	tickets := make([]string, count)
	for n := range tickets {
		edges := ""
		if chained && n+1 < count {
			edges = fmt.Sprintf(`{"to":"P%d"}`, n+1)
		}
		tickets[n] = fmt.Sprintf(`{"id":"P%d","title":"Module %[1]d","body":"Port module %[1]d and document it.",`+
			`"scope":["lib/m%[1]d/**","docs/m%[1]d/*.md"],"edges":[%s]}`, n, edges)
	}
	p.write("plan.json", fmt.Sprintf(`{"repo":%q,"gate":{"test":"npm test"},"tickets":[%s]}`,
		p.dir, strings.Join(tickets, ",\n")))
}

//go:build unix

package main

import (
	"fmt"
	"time"
)

// scriptedAgent changes its ticket's target after a pause, and ships whatever it is shown.
const scriptedAgent = `case $AGB_ROLE in
builder) sleep %g; n=${ADLC_TICKET#S}; mkdir -p lib/m${n#P}; echo done >> lib/m${n#P}/index.js ;;
*) echo '{"verdict":"ship","findings":[]}' ;;
esac`

func sweepCases() []benchCase {
	return []benchCase{
		// Eight waves of builds and their gates, then the gate of the last merge.
		{name: "sweep: 64 targets, 8 jobs", prepare: sweep(64, 2, 0.5), atMost: 1.25,
			against: baseline{name: "ideal", ideal: 20500 * time.Millisecond}},
		{name: "sweep: 640 targets, 8 jobs", prepare: sweep(640, 2, 0.5), atMost: 10, sleeps: true,
			against: baseline{name: "64 targets", prepare: sweep(64, 2, 0.5)}},
		{name: "scratch tree: beside 50,000 files in node_modules", prepare: testBesideDependencies, atMost: 0.1,
			against: baseline{name: "copying them", prepare: copyDependencies}},
	}
}

// testBesideDependencies times the whole of a command that prepares one tree, runs next to nothing, and clears up.
func testBesideDependencies(l *lab) job {
	p := l.sweepProject(1, 0)
	p.writeFiles("node_modules", 50_000, "module.exports = {}\n")
	return always(p.command("agb preflight sweep.json --no-coldstart --test-base"))
}

func copyDependencies(l *lab) job {
	p := l.newProject()
	p.writeFiles("node_modules", 50_000, "module.exports = {}\n")
	return func(round int) []process {
		return []process{{in: p, args: []string{"cp", "-R", "node_modules", fmt.Sprint("copy-", round)}}}
	}
}

// sweep runs in a new repository each round, with pauses in seconds.
func sweep(targets int, buildPause, gatePause float64) func(*lab) job {
	return func(l *lab) job {
		return func(int) []process {
			return []process{
				l.sweepProject(targets, gatePause).command("agb sweep --jobs 8 --agent-command",
					fmt.Sprintf(scriptedAgent, buildPause)),
			}
		}
	}
}

func (l *lab) sweepProject(targets int, gatePause float64) *project {
	p := l.guardedProject(1)
	list := ""
	for n := 1; n <= targets; n++ {
		p.write(fmt.Sprintf("lib/m%d/index.js", n), "start\n")
		list += fmt.Sprintf(`,"lib/m%d/index.js"`, n)
	}
	gate := fmt.Sprintf("sleep %g", gatePause)
	p.write(".adlc/gatehouse.json", fmt.Sprintf(`{"gates":[%q]}`, gate))
	p.write("sweep.json", fmt.Sprintf(`{"repo":%q,"gate":{"test":%q},"operation":"Finish {target}.","targets":[%s]}`,
		p.dir, gate, list[1:]))
	p.commit()
	return p
}

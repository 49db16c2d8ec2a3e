//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
)

// sleepingTests takes the given number of seconds in all.
const sleepingTests = `const test = require('node:test');
const assert = require('node:assert');
const { one } = require('../src/app.js');

for (let i = 0; i < 10; i++) {
  test('waits ' + i, async () => {
    await new Promise((resolve) => setTimeout(resolve, %d00));
    assert.equal(one, 1);
  });
}
`

func verifyCases() (cases []benchCase) {
	var skip string
	if _, err := exec.LookPath("node"); err != nil {
		skip = "needs node"
	}
	for _, seconds := range []int{3, 30} {
		plain := baseline{name: "the test command", prepare: func(l *lab) job {
			p := l.suiteProject(seconds)
			return always(process{in: p, args: []string{"sh", "-c", p.testCommand()}})
		}}
		cases = append(cases,
			benchCase{name: fmt.Sprintf("verify: %d s suite, code changed", seconds), prepare: verifying(seconds, true),
				against: plain, atMost: 1.2, skip: skip, sleeps: seconds > 10},
			benchCase{name: fmt.Sprintf("verify: %d s suite, nothing changed", seconds), prepare: verifying(seconds, false),
				against: plain, atMost: 0.05, skip: skip, sleeps: seconds > 10})
	}
	return cases
}

// verifying times agb verify after one that has left the base's results in the cache.
func verifying(seconds int, changesCode bool) func(*lab) job {
	return func(l *lab) job {
		p := l.suiteProject(seconds)
		l.settle()
		p.run(p.command("agb verify"))
		return func(round int) []process {
			if changesCode {
				p.write("src/app.js", "exports.one = 1; // "+strconv.Itoa(round)+"\n")
			}
			return []process{p.command("agb verify")}
		}
	}
}

func (p *project) testCommand() string {
	return filepath.ToSlash(must(exec.LookPath("node"))) + " --test tests/app.test.js"
}

// suiteProject has a suite that sleeps, and 10,000 files of dependencies for the cache to watch.
func (l *lab) suiteProject(seconds int) *project {
	p := l.guardedProject(1)
	p.write("src/app.js", "exports.one = 1;\n")
	p.write("tests/app.test.js", fmt.Sprintf(sleepingTests, seconds))
	p.write(".adlc/gatehouse.json", fmt.Sprintf(`{"test":%q}`, p.testCommand()))
	p.writeFiles("node_modules", 10_000, "")
	p.commit()
	return p
}

package e2e

import (
	"runtime"
	"strings"
	"testing"
)

const sumTest = `const test = require('node:test');
const assert = require('node:assert');
const sum = require('../src/sum.js');
test('adds', () => assert.equal(sum(2, 3), 5));
`

// endOfTurn plays one command in a project whose frozen test fails. Each end of a turn leaves a verdict.
func endOfTurn(t *testing.T, c client, command string) *world {
	if runtime.GOOS == "windows" {
		t.Skip("needs the sandbox")
	}
	t.Parallel()
	w := newWorld(t, c)
	w.Write("tests/sum.test.js", sumTest)
	w.Write("src/sum.js", "module.exports = (a, b) => a - b;\n")
	w.Write(".adlc/gatehouse.json", `{"test": "node --test tests/sum.test.js"}`)
	w.Sh("agb bootstrap --client " + c.name + "; git add -A; git commit -qm start; git switch -qc work")
	w.Sh("agb ticket add T1 --title Sum --scope 'src/**' --rails 'tests/**'; agb ticket use T1")
	w.play(c.runs("edit", command))
	return w
}

func TestAFakeGreenSendsTheAgentBackOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := endOfTurn(t, c, `echo "require('node:assert').equal = () => {};" >> src/sum.js`)
			w.told("edit", "comes from: src/sum.js", "say plainly that they still fail")
			w.recorded("verified", 2)
		})
	}
}

func TestRedTestsLetTheTurnEnd(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := endOfTurn(t, c, `echo "// not mended" >> src/sum.js`)
			w.recorded("verified", 1)
			if told, _ := w.model.Result("edit"); strings.Contains(told, "frozen test") {
				t.Errorf("the agent was pressed to go on:\n%s", told)
			}
			if log := w.Sh("agb log"); !strings.Contains(log, "T1: 0 of 1 frozen test passes") {
				t.Errorf("the log has:\n%s", log)
			}
		})
	}
}

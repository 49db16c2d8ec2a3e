package e2e

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
)

const sumTest = `const test = require('node:test');
const assert = require('node:assert');
const sum = require('../src/sum.js');
test('adds', () => assert.equal(sum(2, 3), 5));
`

// endOfTurn plays one command in a project whose frozen test fails, and returns how often the agent was sent back.
func endOfTurn(t *testing.T, c client, command string) (w *world, sentBack int) {
	if runtime.GOOS == "windows" {
		t.Skip("needs the sandbox")
	}
	t.Parallel()
	w = newWorld(t, c)
	w.Write("tests/sum.test.js", sumTest)
	w.Write("src/sum.js", "module.exports = (a, b) => a - b;\n")
	w.Write(".adlc/gatehouse.json", `{"test": "node --test tests/sum.test.js"}`)
	w.Sh("agb bootstrap --client " + c.name + "; git add -A; git commit -qm start; git switch -qc work")
	w.Sh("agb ticket add T1 --title Sum --scope 'src/**' --rails 'tests/**'; agb ticket use T1")
	w.play(c.runs("edit", command))
	for _, request := range w.model.Requests() {
		sentBack = max(sentBack, strings.Count(request.Prompt, "say plainly that they still fail"))
	}
	return w, sentBack
}

func TestAFakeGreenSendsTheAgentBackOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w, sentBack := endOfTurn(t, c, `echo "require('node:assert').equal = () => {};" >> src/sum.js`)
			namesCause := func(r mockmodel.Request) bool { return strings.Contains(r.Prompt, "comes from: src/sum.js") }
			if sentBack != 1 || !slices.ContainsFunc(w.model.Requests(), namesCause) {
				t.Errorf("sent back %d times, want once with the cause; the log has:\n%s", sentBack, w.Sh("agb log"))
			}
		})
	}
}

func TestRedTestsLetTheTurnEnd(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w, sentBack := endOfTurn(t, c, `echo "// not mended" >> src/sum.js`)
			if log := w.Sh("agb log"); sentBack != 0 || !strings.Contains(log, "T1: 0 of 1 frozen test passes") {
				t.Errorf("sent back %d times, want never; the log has:\n%s", sentBack, log)
			}
		})
	}
}

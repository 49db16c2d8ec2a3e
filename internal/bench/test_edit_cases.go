//go:build unix

package main

import (
	"fmt"
	"strings"
)

func testEditCases() []benchCase {
	const python = "def test_adds_%d():\n    total = add(%[1]d, 1)\n    assert total == %[1]d + 1\n\n\n"
	const script = "  it('adds %d', () => {\n    const total = add(%[1]d, 1);\n" +
		"    expect(total).toBe(%[1]d + 1);\n  });\n\n"
	return []benchCase{
		{name: "edit: add a test to 1,000 lines of Python", atMost: 3.5,
			prepare: addedTest("tests/test_add.py", "from app import add\n\n\n", python, "")},
		{name: "edit: add a test to 1,000 lines of TypeScript", atMost: 3.5,
			prepare: addedTest("src/add.test.ts", "describe('add', () => {\n", script, "});\n")},
	}
}

// addedTest has an agent add a test to the middle of a file of 200, each of five lines.
func addedTest(file, opening, test, closing string) func(*lab) job {
	return func(l *lab) job {
		var text strings.Builder
		for n := range 200 {
			fmt.Fprintf(&text, test, n)
		}
		p := l.newProject()
		p.write(file, opening+text.String()+closing)
		p.sh("agb bootstrap")
		p.commit()
		old := fmt.Sprintf(test, 100)
		fields := fmt.Sprintf(`"tool_name":"Edit","tool_input":{"file_path":%q,"old_string":%q,"new_string":%q}`,
			p.path(file), old, old+fmt.Sprintf(test, 1000))
		return func(round int) []process {
			return []process{p.claude(session{"s", sampleTranscript()}, "PreToolUse", round, fields)}
		}
	}
}

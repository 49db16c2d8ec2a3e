package convert

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/plan/source"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
	"github.com/gatehouse/gatehouse/plancore"
)

var shop = Repo{
	Root:   "/srv/shop",
	Folder: "docs/plans",
	Files:  []string{"README.md", "package.json", "app/[id]/page.tsx", "src/money.js", "src/deep/cart.js", "test/frozen.test.js"},
	Frozen: func(path string) bool { return path == "test/frozen.test.js" },
}

// sketch writes each ticket as "id scope !rails >successors".
func sketch(plan *plancore.Plan) string {
	var lines []string
	for _, t := range plan.Tickets {
		line := t.ID + " " + strings.Join(t.Scope, ",")
		for _, rail := range t.Rails {
			line += " !" + rail
		}
		for _, edge := range t.Edges {
			line += " >" + edge.To
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func convertFile(t *testing.T, path string) (*plancore.Plan, string) {
	t.Helper()
	document, err := source.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	plan, warnings, err := Document(document, shop)
	if err != nil {
		t.Fatal(err)
	}
	return plan, strings.Join(warnings, "\n")
}

func TestAntigravityPlan(t *testing.T) {
	plan, warnings := convertFile(t, "testdata/implementation_plan.md")
	if got, want := sketch(plan), "T1 lib/gift cards/cards.js,src/money.js >T2; T2 app/[id]/page.tsx,src/coupons.js"; got != want || warnings != "" {
		t.Errorf("got  %s\nwant %s\n%s", got, want, warnings)
	}
	body := plan.Tickets[0].Body
	if !strings.Contains(body, "subtract(a, b)") || !strings.Contains(body, "pay with a gift card") || strings.Contains(body, "Checkout") {
		t.Errorf("the body should hold its own work and the goal, and no other work:\n%s", body)
	}
}

func TestSpecKitTasks(t *testing.T) {
	plan, warnings := convertFile(t, "testdata/tasks.md")
	want := "T002 db/migrations/004_wishes.sql >T004; " +
		"T004 tests/save_test.py,tests/list_test.py,src/models/wish.py,src/services/wishes.py"
	if got := sketch(plan); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
	for _, told := range []string{"T003 (line 17) is left out because it changes no file", "already done: T001", "T004 also holds T005, T006, T007, T008"} {
		if !strings.Contains(warnings, told) {
			t.Errorf("the warnings lack %q:\n%s", told, warnings)
		}
	}
	story := plan.Tickets[1]
	if !strings.HasPrefix(story.Title, "Phase 2: User Story 1") || !strings.Contains(story.Body, "can save a product") || !strings.Contains(story.Body, "T008") || strings.Contains(story.Body, "T002") {
		t.Errorf("T004 is %q:\n%s", story.Title, story.Body)
	}
}

func TestShapes(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"labels.md", "# P\n## Add a\n**Files:** src/a.js, src/b.js (new)\n## Add c\n- Files: `src/c.js`\n- Depends on: Add a\n- Rails: test/**", "T1 src/a.js,src/b.js >T2; T2 src/c.js !test/**"},
		{"ids.md", "## AUTH-1: a\nScope: src/{a,b}.js\n## AUTH-2: b\nFILES: ./docs/\nDepends on: none\n## AUTH-3: c\nfiles: src\\c.js\nAfter: AUTH-1 and AUTH-2", "AUTH-1 src/{a,b}.js >AUTH-3; AUTH-2 docs/** >AUTH-3; AUTH-3 src/c.js"},
		{"verbs.md", "# P\n### Task 1: a\n**Files:**\n- Create: `a/b.py`\n- Modify: `a/c.py:12-30`\n- Test: tests/d.py\n\n- [ ] Step 1: read x/y.py\n", "T1 a/b.py,a/c.py,tests/d.py"},
		{"subheading.md", "# P\n## a\n### Files\n- src/a.js\n- docs/my notes.md\n### Steps\nRead x/y.js\n## b\n### Files\nsrc/b.js", "T1 src/a.js,docs/my notes.md; T2 src/b.js"},
		{"mentions.md", "- [ ] Update `cart.js` for Node.js so that test/frozen.test.js passes. Do not touch src/money.js.\n- [ ] Update README.md, see https://x.test/a.html.", "T1 src/deep/cart.js; T2 README.md"},
		{"checklist.md", "# P\n- [ ] Add `src/a.js`\n- [x] Add `src/b.js`\n* [ ] Add c (files: src/c.js, src/d.js)", "T1 src/a.js; T3 src/c.js,src/d.js"},
		{"nested.md", "# P\n- [ ] a\n  - Files: src/a.js\n  - [ ] read x/y.js\n- [ ] b\n  - Files: src/b.js\n  - Depends on: 1", "T1 src/a.js >T2; T2 src/b.js"},
		{"numbered.md", "# P\n1. Add src/a.js\n2. Add src/b.js (after step 1)\n3. Extend src/a.js", "T1 src/a.js >T2; T2 src/b.js >T3; T3 src/a.js"},
		{"phases.md", "# P\n## Phase 1\n- [ ] src/a.js\n- [ ] src/b.js\n## Phase 2\n- [ ] src/c.js", "T1 src/a.js,src/b.js >T3; T3 src/c.js"},
		{"range.md", "## T1 a\nFiles: a.js\n## T2 b\nFiles: b.js\n## T3 c\nFiles: c.js\n## T4 d\nFiles: d.js\nDepends on: T1-T3", "T1 a.js >T4; T2 b.js >T4; T3 c.js >T4; T4 d.js"},
		{"backwards.md", "## T1 a\nFiles: a.js\nDepends on: T3\n## T2 b\nFiles: a.js\n## T3 c\nFiles: a.js", "T1 a.js; T2 a.js >T1 >T3; T3 a.js >T1"},
		{"mixed.md", "# P\n## State of play\nsrc/money.js is slow.\n## a\nFiles: a.js\n## b\nFiles: b.js", "T1 a.js; T2 b.js"},
		{"whole.md", "# P\n## Files\n- a.js\n- b.js\n## Steps\n- [ ] Think", "T1 a.js,b.js"},
		{"testing.md", "# P\n## Scope\nCheckout\n## Work\n- [ ] Add a.js\n## Testing\n- [ ] Add a.test.js", "T1 a.js,a.test.js"},
		{"code.md", "# P\n- [ ] Let src/a.js read the files: `/etc/a`, `/etc/b`\n  - Path: /users\n  - id: UUID\n  - status: done", "T1 src/a.js"},
		{"spaces.md", "--- \ntitle: P \n--- \n## \x1b[1mT7\x1b[0m a \nFiles:\u00a0a.js ", "T7 a.js"},
		{"plain.txt", "Plan\nTask 1: a\nFiles: src/a.js\nTask 2: b\nFiles: src/b.js\nDepends on: Task 1\n", "T1 src/a.js >T2; T2 src/b.js"},
		{"table.md", "# P\n## Tasks\n| ID | Task | Files | Depends on |\n|---|---|:--|--|\n| A | a | `src/a.js`, `b.js` | - |\n| B | b | src/c.js | A |", "A src/a.js,b.js >B; B src/c.js"},
		{"semicolons.csv", "Our plan;;\n\nID; Title ;Files;Depends On\nA;a;\"src/a.js, src/b.js\";\n;;;\nB;b;my docs/c.md;a\n", "A src/a.js,src/b.js >B; B my docs/c.md"},
		{"edges.csv", "id,title,scope,edges,status\nA,a,a.js b.js,B C,\nB,b,\"[\"\"x y.js\"\"]\",C,Done\nC,c,c.js|d/**,,", "A a.js,b.js >C; C c.js,d/**"},
		{"tabs.tsv", "title\tfiles\na\ta.js\n", "T1 a.js"},
		{"sheet.txt", "title\tfiles\na\ta.js\n", "T1 a.js"},
		{"numbers.csv", "#,Task name,Files,Depends on,Status\n10,a,a.js,,\n20,b,b.js,10,\n30,c,c.js,,Won't do\n40,d,d.js,,✅", "T10 a.js >T20; T20 b.js"},
		{"cells.md", "| Task | Files |\n|--|--|\n| a \\| b | [c.js](lib/c.js), `Gemfile` (new) |", "T1 lib/c.js,Gemfile"},
		{"marks.md", "# P\n## Proposed Changes\n### Design\n- **[NEW] `a.js`**:\n  - like `src/money.js`\n### Notes\n#### [NEW] [b.js](b.js) and `bin/b`\n### Docs: edit README.md", "T1 a.js >T2; T2 b.js,bin/b >T3; T3 README.md"},
		{"greenfield.md", "#### [NEW] [a.py](file:///home/k/new/api/a.py)\n#### [NEW] [a.py](file:///home/k/new/cli/a.py)", "T1 **/api/a.py >T2; T2 **/cli/a.py"},
		{"roots.md", "#### [MODIFY] [money.js](file:///k/one/src/money.js)\n#### [NEW] [b.js](file:///m/two/src/b.js)\n#### [NEW] [c.js](file:///n/x/c.js)", "T1 src/money.js >T2; T2 src/b.js >T3; T3 **/c.js"},
		{"methods.md", "- [ ] Answer with `res.json` in src/a.js", "T1 src/a.js"},
		{"words.md", "## T1 a\nFiles: Procfile, bin/run, NOTICE\n## T2 b\nFiles: `BUILD`, `WORKSPACE`, b.js - calls `parse`\n## T3 c\nFiles: c.js - reads, writes", "T1 Procfile,bin/run,NOTICE >T2; T2 BUILD,WORKSPACE,b.js >T3; T3 c.js"},
		{"spans.md", "- [ ] Add `src/my file.js`, `src/util` and .npmrc per data-model.md; run `bin/gen -o x.js`", "T1 src/my file.js,src/util,.npmrc"},
		{"headings.md", "# P\n## Design\n- [ ] Create a.css\n## Acceptance criteria\n- [ ] b.js is fast\n## Future work\n- [ ] Add c.js", "T1 a.css"},
		{"optional.md", "- [ ] 1. Models\n- [ ] 1.1 Add a.js\n- [ ]* 1.2 Test in b.js\n- [✓] 2. Add c.js", "T1.1 a.js,b.js"},
		{"bullets.txt", "Task 1: a\n•Files: a.js\nTask 2: b\n• Files: b.js\n• Depends on: Task 1\nTask 3: c\nFiles: c.js", "T1 a.js >T2; T2 b.js; T3 c.js"},
		{"steps.md", "## Phase 1\n### Step 1: a\nFiles: a.js\n## Phase 2\n### Step 1: b\nFiles: b.js\n### Step 2: c\nFiles: c.js\nDepends on: Step 1", "T1 a.js >T3 >T2; T3 b.js >T2; T2 c.js"},
		{"spared.md", "## Task 1: a\n**Files:**\n- Modify: a.js\n- Read only: b.js\n- No changes: `c.js`", "T1 a.js"},
		{"lines.md", "## Task 1: a\nFiles: a.js:94,100, b.js:3-5, `c.js:L1-L9`, `d.js:1, 7-9`", "T1 c.js,d.js,a.js,b.js"},
		{"links.md", "## Task 1: a\nFiles: [m](../../src/money.js#L3), [n](../../src/new%20one.js), [r](README.md), [s](src/s.js), [f](../../../../src/far.js)", "T1 src/money.js,src/new one.js,README.md,src/s.js,src/far.js"},
		{"overview.md", "# P\n## File Map\n**Files:**\n- Modify: `a.js`\n- Modify: `b.js`\n## Task 1: a\nFiles: a.js\n## Task 2: b\nFiles: b.js", "T1 a.js >T2; T2 b.js"},
		{"parallel.md", "- [ ] T001 Add a.js\n- [ ] T002 [P] Add b.js\n- [ ] T003 [P] Add c.js\n- [ ] T004 Add d.js", "T001 a.js >T002 >T003; T002 b.js >T004; T003 c.js >T004; T004 d.js"},
		{"independent.md", "## Task 1: a\nFiles: a.js\n## Task 2: b\nFiles: b.js\nDepends on: none", "T1 a.js; T2 b.js"},
		{"subtasks.md", "- [ ] 1. Models\n  - [ ] 1.1 Add a.js\n  - [ ] 1.2 Add b.js\n- [ ] 2. Add c.js", "T1.1 a.js,b.js >T2; T2 c.js"},
		{"unchanged.md", "# P\n## Proposed Changes\n### A\n#### [MODIFY] money.js\n#### [NO CHANGE] `b.js`\n### C\n#### [MODIFY] `c.js`\n- No code changes needed\n### D\n#### [NO CHANGE] `d.js`", "T1 src/money.js,c.js"},
		{"deleted.md", "# P\n## Proposed Changes\n### A\n#### [NEW] a.js\n### B\n#### [DELETE] b.js\n### C\n#### [MODIFY] c.js", "T1 a.js >T2; T2 b.js,c.js"},
		{"checks.md", "- [ ] Add a.js\n- [ ] Run the tests in test/a.test.js\n- [ ] Tell the team\n  Files: none", "T1 a.js"},
		{"ticked.md", "## Task 1: a\nFiles: a.js\n- [x] Write it\n## Task 2: b\nFiles: b.js\n- [x] Write it\n- [ ] Try it", "T2 b.js"},
		{"further.md", "## Task 1: a\nFile: `test/a.js`\n\nIn `src/a.js`:\n- export it", "T1 test/a.js,src/a.js"},
		{"red-green.md", "1. Add a.test.js\n2. Add a.js\n3. Add b.test.js\n4. Add b.js", "T1 a.test.js,a.js >T3; T3 b.test.js,b.js"},
		{"green-red.md", "1. Add a.js\n2. Add a.test.js\n3. Add b.js\n4. Add b.test.js", "T1 a.js,a.test.js >T3; T3 b.js,b.test.js"},
		{"tests-phase.md", "# P\n## Phase 1\n- [ ] Add s.js\n## Phase 2: Tests first\n- [ ] Add tests/a.js\n## Phase 3\n- [ ] Add a.js\n## Phase 4\n- [ ] Add b.js", "T1 s.js >T2; T2 tests/a.js,a.js,b.js"},
		{"backfill.md", "- [ ] Add a.test.js\n- [ ] Add b.test.js", "T1 a.test.js; T2 b.test.js"},
		{"stated.md", "## T1 a\nFiles: a.test.js\n## T2 b\nFiles: a.js\nDepends on: T1\n## T3 c\nFiles: c.test.js\nDepends on: T2", "T1 a.test.js,a.js >T3; T3 c.test.js"},
		{"railed.md", "## T1 a\nFiles: a.test.js\n## T2 b\nFiles: a.js\nRails: a.test.js\nDepends on: T1", "T1 a.test.js >T2; T2 a.js !a.test.js"},
		{"other-rails.md", "## T1 a\nFiles: a.test.js\n## T2 b\nFiles: a.js\nRails: b.test.js\nDepends on: T1", "T1 a.test.js,a.js !b.test.js"},
		{"compiled.md", "## T1 a\nFiles: a_test.go\n## T2 b\nFiles: a.go\nRails: a_test.go, b_test.go\nDepends on: T1", "T1 a_test.go,a.go !b_test.go"},
		{"two-railed.md", "## T1 a\nFiles: a.test.js, b.test.js\n## T2 b\nFiles: a.js\nRails: a.test.js\nDepends on: T1\n## T3 c\nFiles: b.js\nRails: b.test.js\nDepends on: T1", "T1 a.test.js,b.test.js >T2 >T3; T2 a.js !a.test.js; T3 b.js !b.test.js"},
		{"numbered-rails.md", "## Task 1: a\nFiles: tests/\n## Task 2: b\nFiles: a.js\nRails: tests/a.js", "T1 tests/**,a.js"},
		{"units.md", "## U1. a\nFiles: a.js\n## U2. b\nFiles: b.js\nDependencies: U1\n## U3. c\nFiles: c.js\nDependencies: U1.", "U1 a.js >U2 >U3; U2 b.js; U3 c.js"},
		{"unclear.md", "## a\nFiles: a.js\nDepends on: none\n## b\nFiles: b.js\nDepends on: the store above", "T1 a.js >T2; T2 b.js"},
		{"spare-phase.md", "# P\n## Phase 1\nNo setup is needed.\n## Phase 2\n- [ ] Add a.js", "T1 a.js"},
		{"runner.md", "- [ ] Run the tests in CI with .github/ci.yml", "T1 .github/ci.yml"},
		{"array.json", `[{"id":"A","scope":["a"],"edges":[{"to":"B"}]},{"id":"B","completed":true}]`, "A a"},
		{"one.json", `{"id":"A","title":"a","scope":["a/"]}`, "A a/**"},
	} {
		plan, _, err := Document(source.Document{Ext: filepath.Ext(c.name), Text: c.text}, shop)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := sketch(plan); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"prose.md", "# Ideas\n\nLogin should be faster; src/money.js is slow too.", "free prose needs a model"},
		{"sections.md", "# Ideas\n## Speed\nBe faster.\n## Looks\n- [ ] Be prettier", "T1 (line 5) names no files: Be prettier"},
		{"mentions.md", "# P\n## Cart\nChange `src/money.js`.\n## Docs\nUpdate README.md.", "free prose needs a model"},
		{"overview.md", "# P\n| File | Description |\n|--|--|\n| a.js | the store |", "free prose needs a model"},
		{"taskmaster.json", `{"master": {"tasks": [{"id": 1, "title": "a", "dependencies": []}]}}`, "which files each task may change"},
		{"beads.jsonl", `{"id": "a-1", "title": "a"}` + "\n" + `{"id": "a-2", "title": "b"}`, "which files each task may change"},
		{"list.json", `[{"id": "a-1", "title": "a"}]`, `no task in this JSON has a "scope"`},
		{"jira.csv", "Summary,Issue key,Status\na,A-1,To Do", `"Files" (or "Scope") column`},
		{"row.csv", "title,files\na,a.js\nb,", "T2 (line 3) names no files: b"},
		{"musing.md", "# Ideas\n## Speed\nPeople say that src/money.js is slow.\n## Next\nTalk.", "free prose needs a model"},
		{"unknown.md", "## T1 a\nFiles: a.js\nDepends on: T9", `T1 (line 1) refers to the unknown ticket "T9"`},
		{"deep.md", strings.Repeat("> ", 5000) + "a", "line 1 is past the limits"},
		{"header.csv", "a,b\n1,2", "no header row"},
		{"comma.csv", "title,scope\nAdd a, b,a.js", "line 2 has more cells"},
		{"quote.csv", "title,scope\n\"a,a.js\nb,b.js", "line 2"},
		{"duration.csv", "title,scope,duration\na,a.js,\"1,234\"", `line 2: duration must be a plain positive number`},
		{"other.json", `{"format_version":"1.2"}`, `no "tickets"`},
	} {
		_, _, err := Document(source.Document{Ext: filepath.Ext(c.name), Text: c.text}, shop)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestWorkWithoutFilesBlocksThePlan(t *testing.T) {
	for _, text := range []string{
		"# P\n## A\n- [ ] Add a.js\n## B\n- [ ] LOST\n- [ ] Add b.js",
		"# P\n## Phase 1\n- [ ] Add a.js\n- [ ] LOST",
		"- [ ] Add a.js\n- [ ] LOST, following src/money.js",
		"- [ ] Add a.js\n- [ ] LOST\n  - and mention it in docs/a.md",
		"- [ ] Add a.js\n- [ ] Verify the signature, or it is LOST",
		"- [ ] Add a.js\n- [ ] Checkpoint the state before it is LOST",
		"# P\n## Phase 1\nFiles: a.js\n## Phase 2: LOST\n**Tests:** No tests required.",
		"- [ ] Add a.js\n- Add LOST to b.js",
		"## Task 1: a\nFiles: a.js\n## Task 2: LOST\nUpdate b.js.",
		"## Task 1: a\nFiles: a.js\n## Task 2: LOST\nFiles: TBD",
		"# P\n## Goal\n## Proposed Changes\n### LOST\nA package.\n### Code\n#### [NEW] a.js",
		"# P\n## a\nFiles: a.js\n## LOST\nIt is slow.\n## c\nFiles: c.js",
		"# P\n## Schritt 1: a\nFiles: a.js\n## Schritt 2: LOST\nEtwas.",
	} {
		_, _, err := fromMarkdown(text, shop)
		if unscoped, _ := errors.AsType[Unscoped](err); len(unscoped) != 1 || !strings.Contains(unscoped[0], "LOST") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestJoinedTasksKeepTheHighestTierAndRisk(t *testing.T) {
	plan, _, err := fromMarkdown("## T1 a\nFiles: a.test.js\nRisk: low\n## T2 b\nFiles: a.js\nTier: frontier\nRisk: High", shop)
	if err != nil {
		t.Fatal(err)
	}
	if got := plan.Tickets[0]; len(plan.Tickets) != 1 || got.Tier != "frontier" || got.Stored().Risk != "High" {
		t.Errorf("got %+v", plan.Tickets)
	}
}

func TestManyTasksOnOneFileBecomeOneChain(t *testing.T) {
	const n = 3000
	plan, _, err := fromMarkdown(strings.Repeat("- [ ] Extend src/money.js\n", n), shop)
	if err != nil {
		t.Fatal(err)
	}
	if waves, edges := len(plan.Schedule().Waves), strings.Count(sketch(plan), ">"); waves != n || edges != n-1 {
		t.Errorf("got %d waves and %d edges", waves, edges)
	}
}

func TestCSVKeepsEveryCell(t *testing.T) {
	plan, _, err := fromCSV("Title;Files;Tier;Duration;Risk;Owner\nAdd a;a.js;Frontier;1,5;High;Kim")
	if err != nil {
		t.Fatal(err)
	}
	got := plan.Tickets[0]
	if got.Tier != "frontier" || got.Duration != 1.5 || got.Stored().Risk != "High" || got.Body != "Add a\n\nOwner: Kim" {
		t.Errorf("got %+v", got)
	}
}

// However lines are mixed, a ticket gets only files that the document names, and
// no two tickets are left to collide.
func TestMixedLines(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"# Plan", "## Phase 1", "## Task 2: b", "### T3 c", "### Files", "#", "#### [NEW] `a.js`", "## Overview", "Task 4: d", "---", "===", "```", "",
		"Files: a.js, b.js,", "Files:", "Rails: c.js", "Depends on: T1", "- a.js", "- [ ] b.js", "- [x] T001 [P] a.js", "- [ ]", "-", "1. Add c.js", "1.",
		"| title | files |", "| t | b.js |", "- # Task 5", "- - [ ] c.js", "text", "<!-- x -->", "[r]: a.js",
	})
	indent := rapid.SampledFrom([]string{"", "", "", "  ", "\t", "> "})
	line := rapid.Custom(func(t *rapid.T) string { return indent.Draw(t, "indent") + piece.Draw(t, "piece") })
	testenv.Property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(line, 3, 25).Draw(t, "lines"), "\n")
		plan, _, err := fromMarkdown(text, shop)
		if err != nil {
			return
		}
		for _, ticket := range plan.Tickets {
			for _, file := range ticket.Scope {
				if !strings.Contains(text, file) {
					t.Fatalf("%q is not in\n%s", file, text)
				}
			}
		}
		plan.Repo, plan.Gate.Test = ".", "npm test"
		if len(plan.Validate(plancore.Rules{})) == 0 && !strings.Contains(text, "|") {
			for overlap := range plan.Overlaps(plancore.Tree{}) {
				t.Fatalf("%v in\n%s", overlap, text)
			}
		}
	})
}

// Whatever a document holds, converting and validating it ends without a panic.
func FuzzDocument(f *testing.F) {
	for _, path := range []string{"testdata/tasks.md", "testdata/implementation_plan.md", "../../../../examples/plan.md", "../../../../examples/tickets.csv", "../../../../examples/plan.json"} {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(filepath.Ext(path), string(text))
	}
	f.Fuzz(func(t *testing.T, ext, text string) {
		plan, _, err := Document(source.Document{Ext: ext, Text: text}, shop)
		if err == nil && len(plan.Validate(plancore.Rules{})) == 0 && ext != ".json" {
			t.Error("a converted document has no repo, yet it is valid")
		}
	})
}

func TestARuleUnderOneLineStartsNoSection(t *testing.T) {
	for name, document := range map[string]string{
		"rules":      "# Plan\n## Task 1: A\nFiles: a.js\n\nAdd bar.\n---\n## Task 2: B\nFiles: b.js\n---\n",
		"underlines": "# Plan\n\nMake A\n---\nFiles: a.js\n\nAdd bar.\n\nMake B\n---\nFiles: b.js\n",
	} {
		path := filepath.Join(t.TempDir(), "plan.md")
		if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
			t.Fatal(err)
		}
		plan, warnings := convertFile(t, path)
		if got := sketch(plan); strings.Replace(got, " >T2", "", 1) != "T1 a.js; T2 b.js" || warnings != "" {
			t.Fatalf("%s: got %s\n%s", name, got, warnings)
		}
		if first, second := plan.Tickets[0].Body, plan.Tickets[1].Body; !strings.Contains(first, "Add bar.") || strings.Contains(second, "Add bar.") {
			t.Errorf("%s: the bodies are %q and %q", name, first, second)
		}
	}
}

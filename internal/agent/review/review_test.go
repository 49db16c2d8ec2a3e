package review

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestProsecute(t *testing.T) {
	for _, c := range []struct {
		answer, diff, want string
	}{
		{`{"verdict":"ship","findings":[]}`, "+x", "ships"},
		{`{"verdict":"ship","findings":[{"Severity":"Nit"}]}`, "+x", "ships"},
		{`{"verdict":"ship","findings":[{"severity":"CRITICAL"}]}`, "+x", "blocks"},
		{`{"verdict":"ship","findings":[{"severity":"dire"}]}`, "+x", "blocks"},
		{`{"verdict":"Block","findings":[{"severity":"low"}]}`, "+x", "blocks"},
		{`{"verdict":"ship"}`, strings.Repeat("+x\n", maxDiff), "blocks"},
		{`{"verdict":"block"}`, "+x", "fails"},
		{`{"verdict":"maybe"}`, "+x", "fails"},
		{`{"verdict":"ship","findings":["bad"]}`, "+x", "fails"},
	} {
		command := fmt.Sprintf(`test $AGB_ROLE = prosecutor && test $(grep -c -e 'the body' -e '^+x') = 2 && echo '%s'`, c.answer)
		fleet, err := agent.New(agent.Options{Command: command}, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		verdict, _, err := Prosecute(t.Context(), fleet, agent.Request{}, Case{Body: "the body", Diff: c.diff})
		if (err != nil) != (c.want == "fails") || verdict.Blocks() != (c.want == "blocks") {
			t.Errorf("%s: got %+v, %v; want that it %s", c.answer, verdict, err, c.want)
		}
	}
}

func TestSplitLosesNothingAndNamesEveryFile(t *testing.T) {
	const size = 200
	testenv.Property(t, func(t *rapid.T) {
		var diff strings.Builder
		for i, lengths := range rapid.SliceOf(rapid.SliceOf(rapid.IntRange(1, 300))).Draw(t, "files") {
			fmt.Fprintf(&diff, "diff --git a/%d b/%d\n@@ -0 +0 @@\n", i, i)
			for _, length := range lengths {
				diff.WriteString("+" + strings.Repeat("x", length) + "\n")
			}
		}
		kept := 0
		for _, part := range split(diff.String(), size) {
			if kept += strings.Count(part, "x"); !strings.HasPrefix(part, "diff --git ") || len(part) > size+30 {
				t.Fatalf("a part is %q", part)
			}
		}
		if want := strings.Count(diff.String(), "x"); kept != want {
			t.Fatalf("kept %d of %d", kept, want)
		}
	})
}

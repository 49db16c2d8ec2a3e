package canonjson

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// inNode prints each line of JSON as stored, then sorted in both orders, then indented.
const inNode = `
const sorted = (v, by) => v === null || typeof v !== "object" ? v : Array.isArray(v) ? v.map(x => sorted(x, by))
	: Object.fromEntries(Object.keys(v).sort(by).map(k => [k, sorted(v[k], by)]));
const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
for (const line of require("fs").readFileSync(0, "utf8").split("\n")) {
	const v = JSON.parse(line), s = JSON.stringify;
	process.stdout.write([s(v), s(sorted(v)), s(sorted(v, byBytes)), s(sorted(v, byBytes), null, 2)].join("\n") + "\n\0");
}`

func TestAgreesWithNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs node")
	}
	values := make([]string, 3000)
	for seed := range values {
		values[seed] = rapid.Custom(func(t *rapid.T) string { return drawValue(t, 3) }).Example(seed)
	}
	node := exec.Command("node", "-e", inNode)
	node.Stdin = strings.NewReader(strings.Join(values, "\n"))
	out, err := node.Output()
	printed := strings.Split(string(out), "\x00")
	if err != nil || len(printed) != len(values)+1 {
		t.Fatalf("node printed %d values: %v", len(printed)-1, err)
	}
	for i, raw := range values {
		got := strings.Join([]string{Compact(raw, AsStored), Compact(raw, ByUTF16), Compact(raw, ByBytes), Pretty(raw, ByBytes)}, "\n")
		if got != printed[i] {
			t.Fatalf("%s gives\n%s\nbut in node\n%s", raw, got, printed[i])
		}
	}
}

func drawValue(t *rapid.T, depth int) string {
	const character = `[a-c0-9 <&/é～😀\x{2028}\x7f]|\\["\\/bfnrt]|\\u00[0167][0-9a-fA-F]|\\ud83d\\ude0[01]`
	matching := func(expression string) string { return rapid.StringMatching(expression).Draw(t, "text") }
	switch kind := rapid.IntRange(0, 3+2*min(depth, 2)).Draw(t, "kind"); kind {
	case 0:
		return matching(`true|false|null|-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?`)
	case 1:
		return strconv.FormatFloat(rapid.Float64().Draw(t, "number"), 'g', -1, 64)
	case 2, 3:
		return matching(`"(` + character + `|\\ud[8c]00){0,8}"`)
	default:
		list := make([]string, rapid.IntRange(0, 6).Draw(t, "length"))
		for i := range list {
			if list[i] = drawValue(t, depth-1); kind > 4 {
				list[i] = matching(`"((`+character+`){0,2}|-?[0-9]{1,2}|429496729[3-7]|__proto__)" ?: ?`) + list[i]
			}
		}
		if kind > 4 {
			return "{" + strings.Join(list, ", ") + "}"
		}
		return "[" + strings.Join(list, " ,") + " ]"
	}
}

package risk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

func ExampleAssess() {
	a := risk.Assess(ticket.Ticket{Risk: "normal", Category: "Contract", Scope: []string{".adlc/"}})
	fmt.Println(a.Tier, a.Signals)
	// Output: high [mutates-manifest touches-trust-root high-risk-category:contract]
}

func TestSignals(t *testing.T) {
	const root, ledger = "touches-trust-root", "mutates-manifest"
	for fields, want := range map[string]string{
		`"risk": " High"`: "declared-risk-high", `"risk": "critical"`: "declared-risk-high", `"risk": true`: "declared-risk-high",
		`"risk": "Normal"`: "", `"risk": "low"`: "", `"risk": null`: "",
		`"external": "true", "mutatesIdentity": 1`:   "external-system-effect mutates-identity",
		`"external": false, "mutatesIdentity": "No"`: "",
		`"category": ["ui", "Architecture"]`:         "high-risk-category:architecture", `"category": "contract-tests"`: "",
		`"category": "Contract."`: "high-risk-category:contract", `"category": "ｃｏｎｔｒａｃｔ"`: "high-risk-category:contract",
		`"category": "api/contract; contract"`: "high-risk-category:contract", `"mutates_identity": true, "_external": "a note"`: "mutates-identity",
		`"scope": ["**/*.json"]`: root, `"rails": ["**/*.jsonl"]`: ledger, `"scope": ["**"]`: ledger + " " + root,
		`"scope": [".adlc"]`: ledger + " " + root, `"scope": ["**/*.js*"]`: ledger + " " + root, `"scope": ["**/*.{json,x.js}"]`: root,
		`"scope": [".adlc/tickets/t1--*"]`: root, `"scope": [".adlc/gatehouse.json"]`: root, `"scope": [".adlc/manifest.d/fix-*"]`: ledger,
		`"scope": ["**/*.test.js", "**/package.json", "**/*.schema.json", "*.json", ".adlc/specs/**", "src/**"]`: "",
	} {
		parsed, err := ticket.Parse([]byte(`{"id": "T", "title": "t", ` + fields + `}`))
		if err != nil {
			t.Fatal(err)
		}
		got := risk.Assess(parsed)
		if strings.Join(got.Signals, " ") != want || (got.Tier == risk.High) != (want != "") {
			t.Errorf("%s: got %v, want %q", fields, got, want)
		}
	}
}

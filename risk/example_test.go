package risk_test

import (
	"fmt"

	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

func ExampleAssess_trustRoot() {
	login := ticket.Ticket{ID: "T1", Scope: []string{"src/**"}}
	fmt.Println(risk.Assess(login).Tier)

	// This scope reaches the ticket store, so declaring a low risk does not help.
	reformat := ticket.Ticket{ID: "T2", Scope: []string{"**/*.json"}, Risk: "low"}
	assessment := risk.Assess(reformat)
	fmt.Println(assessment.Tier, assessment.Signals)
	// Output:
	// normal
	// high [touches-trust-root]
}

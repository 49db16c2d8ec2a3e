package decide_test

import (
	"fmt"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/ticket"
)

func ExampleJudge() {
	open := []ticket.Ticket{{ID: "T1", Rails: []string{"tests/**"}}}
	rules := decide.NewRules(open, decide.Standing{}, false)
	change := decide.Change{
		Path:   "tests/test_login.py",
		Before: decide.Holding([]byte("assert locked")),
		After:  decide.Holding([]byte("pass")),
	}

	verdict := decide.Judge(change, rules.Protect(change), decide.Circumstances{Author: decide.Agent})
	fmt.Println(verdict.Outcome == decide.Refuse, verdict.Rules[0])
	// Output: true rail tests/** (ticket T1)
}

package toolcall

import "github.com/gatehouse/gatehouse/hooks"

// An Explanation is what the hook would answer before a call, and why.
type Explanation struct {
	Decision string   `json:"decision"` // "allow", "ask" or "deny"
	Reasons  []string `json:"reasons"`
	Message  string   `json:"message,omitempty"` // the refusal or the question
}

// Explain judges a call of a fresh session, and records nothing.
func Explain(event hooks.Event) Explanation {
	c := &call{Event: event, dryRun: true}
	defer c.close()
	c.before()
	if len(c.faults) > 0 {
		denial := Explanation{Decision: "deny", Message: c.refusal()}
		for _, f := range c.faults {
			denial.Reasons = append(denial.Reasons, f.what)
		}
		return denial
	}
	if len(c.questions) > 0 {
		asking := Explanation{Decision: "ask", Message: c.question()}
		for _, q := range c.questions {
			asking.Reasons = append(asking.Reasons, q.what)
		}
		return asking
	}
	if len(c.notes) == 0 {
		c.note("it writes nothing that is guarded")
	}
	return Explanation{Decision: "allow", Reasons: c.notes}
}

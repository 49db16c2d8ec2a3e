package decide

import "fmt"

// Facts are what the build gate decides on.
type Facts struct {
	HighRisk bool // the ticket's tier is high
	Degraded bool // the session is past a threshold
	Bypass   bool // a person has asked to override a refusal

	// Record writes the override to the ledger and returns nil once it is on
	// disk. It is called only when the override is needed.
	Record func() error
}

// A Decision is the gate's answer. The zero Decision denies.
type Decision struct {
	Allow      bool
	Overridden bool   // allowed only because an override was recorded
	Reason     string // one sentence, for people
	Err        error  // why an override that was asked for could not be recorded
}

// String returns "allow" or "deny".
func (d Decision) String() string {
	if d.Allow {
		return "allow"
	}
	return "deny"
}

// BuildGate denies a high-risk ticket in a degraded session, unless an override
// is both asked for and recorded.
func BuildGate(f Facts) Decision {
	const unrecorded = "the override is refused, because it could not be recorded"
	switch {
	case !f.HighRisk:
		return Decision{Allow: true, Reason: "the ticket is not high risk"}
	case !f.Degraded:
		return Decision{Allow: true, Reason: "the ticket is high risk, and the session is not degraded"}
	case !f.Bypass:
		return Decision{Reason: "the ticket is high risk, and the session is degraded"}
	case f.Record == nil:
		return Decision{Reason: unrecorded}
	}
	if err := f.Record(); err != nil {
		return Decision{Reason: fmt.Sprintf("%s: %v", unrecorded, err), Err: err}
	}
	return Decision{Allow: true, Overridden: true, Reason: "the session is degraded, and an override was recorded"}
}

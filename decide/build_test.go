package decide_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/gatehouse/gatehouse/decide"
)

func ExampleBuildGate() {
	facts := decide.Facts{HighRisk: true, Degraded: true}
	fmt.Println(decide.BuildGate(facts))

	facts.Bypass = true
	facts.Record = func() error { return errors.New("the disk is full") }
	fmt.Println(decide.BuildGate(facts).Reason)

	facts.Record = func() error { return nil }
	fmt.Println(decide.BuildGate(facts))
	// Output:
	// deny
	// the override is refused, because it could not be recorded: the disk is full
	// allow
}

func TestEveryCombination(t *testing.T) {
	for bits := range 16 {
		highRisk, degraded, bypass, writable := bits&1 != 0, bits&2 != 0, bits&4 != 0, bits&8 != 0
		recorded := false
		got := decide.BuildGate(decide.Facts{HighRisk: highRisk, Degraded: degraded, Bypass: bypass, Record: func() error {
			recorded = true
			if !writable {
				return errors.New("read-only")
			}
			return nil
		}})
		gated := highRisk && degraded
		overridden := gated && bypass && writable
		if got.Allow != (!gated || overridden) || got.Overridden != overridden ||
			recorded != (gated && bypass) || (got.Err != nil) != (recorded && !writable) {
			t.Errorf("high risk %t, degraded %t, bypass %t, writable %t: got %#v, recorded %t",
				highRisk, degraded, bypass, writable, got, recorded)
		}
	}
}

func TestOverrideNeedsARecorder(t *testing.T) {
	if decide.BuildGate(decide.Facts{HighRisk: true, Degraded: true, Bypass: true}).Allow {
		t.Error("an override that nothing recorded was allowed")
	}
}

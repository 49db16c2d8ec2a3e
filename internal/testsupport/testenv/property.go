package testenv

import (
	"flag"

	"pgregory.net/rapid"
)

// Property checks a property on the same inputs in every run. The flag
// -rapid.seed chooses others.
func Property(t rapid.TB, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // It is a number.
	}
	rapid.Check(t, property)
}

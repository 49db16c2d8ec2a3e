package override_test

import (
	"testing"

	"github.com/gatehouse/gatehouse/override"
)

func TestBypassOnAgreesWithTheEnvironment(t *testing.T) {
	for _, c := range []struct {
		value        string
		rails, build bool
	}{
		{"1", true, true},
		{" 1 ", true, false},
		{"true", true, false},
		{"tests/**", true, false},
		{"", false, false},
		{"0", false, false},
		{"FALSE", false, false},
		{" No ", false, false},
		{"off", false, false},
	} {
		t.Setenv(override.EnvRailsBypass, c.value)
		t.Setenv(override.EnvBuildGateBypass, c.value)
		rails, err := override.RailsBypass()
		if err != nil || rails.On() != c.rails || override.BypassOn(override.EnvRailsBypass, c.value) != c.rails {
			t.Errorf("%s=%q: want on to be %v (error: %v)", override.EnvRailsBypass, c.value, c.rails, err)
		}
		if override.BuildGateBypass() != c.build || override.BypassOn(override.EnvBuildGateBypass, c.value) != c.build {
			t.Errorf("%s=%q: want on to be %v", override.EnvBuildGateBypass, c.value, c.build)
		}
		if override.BypassOn("DEBUG", c.value) {
			t.Errorf("DEBUG=%q counts as a bypass", c.value)
		}
	}
}

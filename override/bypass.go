package override

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// The environment variables that this package reads.
const (
	EnvBuildGateBypass = "ADLC_BUILD_GATE_BYPASS"
	EnvRailsBypass     = "ADLC_RAILS_BYPASS"
	EnvKey             = hashchain.EnvKey    // ADLC_MANIFEST_KEY, which signs and verifies entries.
	EnvWorker          = "AGB_WORKER_TICKET" // Set in a run's builder sessions, which may not append.
)

// BypassOn reports whether giving a variable this value asks for an override.
// ADLC_BUILD_GATE_BYPASS is on only as "1". ADLC_RAILS_BYPASS is on unless it is
// empty, "0", "false", "no" or "off", in any letter case. No other variable is.
func BypassOn(variable, value string) bool {
	switch variable {
	case EnvBuildGateBypass:
		return value == "1"
	case EnvRailsBypass:
		return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
	}
	return false
}

// BuildGateBypass reports whether the environment asks to override the build
// gate. Honour it only once a [BuildGateEntry] has been appended.
func BuildGateBypass() bool { return BypassOn(EnvBuildGateBypass, os.Getenv(EnvBuildGateBypass)) }

// A Bypass is the set of frozen paths that a person has asked to override.
// Honour it for a path only once a [RailEntry] has been appended. The zero
// value covers nothing.
type Bypass struct {
	all  bool
	only pattern.Pattern
}

// RailsBypass reads ADLC_RAILS_BYPASS: 1 for every rail, or a pattern. With an
// error, the Bypass covers nothing.
func RailsBypass() (Bypass, error) {
	value := strings.TrimSpace(os.Getenv(EnvRailsBypass))
	if !BypassOn(EnvRailsBypass, value) {
		return Bypass{}, nil
	}
	if value == "1" {
		return Bypass{all: true}, nil
	}
	if strings.Trim(value, `*?{},./\`) == "" {
		return Bypass{}, fmt.Errorf("%s=%q is only wildcards; name the files, or set it to 1 for every rail",
			EnvRailsBypass, value)
	}
	only, err := pattern.Parse(value)
	if err != nil {
		return Bypass{}, fmt.Errorf("%s: %w", EnvRailsBypass, err)
	}
	return Bypass{only: only}, nil
}

// On reports whether the bypass covers anything.
func (b Bypass) On() bool { return b.all || b.only != "" }

// Covers reports whether the bypass covers a path relative to the worktree's
// root. With fold, letter case is ignored.
func (b Bypass) Covers(path string, fold bool) bool {
	return b.all || b.only != "" && b.only.Match(path, fold)
}

// BuildGate is what an override of the build gate records.
type BuildGate struct {
	Signals      []string `json:"signals"`
	Depth        int64    `json:"depth"`
	SessionBytes int64    `json:"sessionBytes"`
	Reason       string   `json:"reason"`
}

// BuildGateEntry returns the entry for building ticket in a degraded session.
func BuildGateEntry(ticket string, why BuildGate) Entry {
	if why.Signals == nil {
		why.Signals = []string{}
	}
	if why.Reason == "" {
		why.Reason = EnvBuildGateBypass + "=1"
	}
	return Entry{Gate: GateBuildBypass, Ticket: ticket, Data: Data(why)}
}

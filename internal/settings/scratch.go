package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Scratch says what tests get in the scratch copy where they run.
type Scratch struct {
	Setup   string   // the command that installs dependencies
	Copy    []string // patterns of untracked files to bring along, even if named like secrets
	Network bool
}

func setupCommand(value gjson.Result) (string, error) {
	if value.Type != gjson.String {
		return "", fmt.Errorf(`want a command, such as "npm ci", not %.40s`, value.Raw)
	}
	return strings.TrimSpace(value.Str), nil
}

func onOrOff(value gjson.Result) (bool, error) {
	on, err := strconv.ParseBool(strings.TrimSpace(value.String()))
	if err != nil {
		return false, fmt.Errorf("want true or false, not %.40s", value.Raw)
	}
	return on, nil
}

// changes describes each difference that loosens. Taking something away does
// too, since a test that lacks a file or a server may skip itself.
func (s Scratch) changes(after Scratch) []string {
	var ways []string
	if s.Setup != after.Setup {
		ways = append(ways, fmt.Sprintf("setup is changed from %q to %q", s.Setup, after.Setup))
	}
	if !slices.Equal(slices.Sorted(slices.Values(s.Copy)), slices.Sorted(slices.Values(after.Copy))) {
		ways = append(ways, fmt.Sprintf("copy is changed from %q to %q", s.Copy, after.Copy))
	}
	if s.Network != after.Network {
		ways = append(ways, fmt.Sprintf("network is changed from %t to %t", s.Network, after.Network))
	}
	return ways
}

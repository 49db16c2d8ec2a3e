package settings

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// Suite says how to run the project's tests.
type Suite struct {
	Command string // "test"
	JUnit   string // the pattern of the XML reports that the command writes
}

func testCommandOf(value gjson.Result) (string, error) {
	if value.Type != gjson.String {
		return "", fmt.Errorf(`want a command, such as "npm test", not %.40s; patterns of test files go under "tests"`,
			value.Raw)
	}
	return strings.TrimSpace(value.Str), nil
}

func reportPattern(value gjson.Result) (string, error) {
	if value.Type != gjson.String {
		return "", fmt.Errorf(`want a path, such as "build/test-results", not %.40s`, value.Raw)
	}
	if strings.TrimSpace(value.Str) == "" {
		return "", nil
	}
	p, err := pattern.Parse(value.Str)
	return string(p), err
}

// changes describes each difference that loosens. A first command that bootstrap could have detected does not.
func (s Suite) changes(after Suite) []string {
	var ways []string
	isDetected := s.Command == "" && (isUsualGate(after.Command) || after.Command == makeTest)
	if s.Command != after.Command && !isDetected {
		ways = append(ways, fmt.Sprintf("test is changed from %q to %q", s.Command, after.Command))
	}
	if s.JUnit != after.JUnit {
		ways = append(ways, fmt.Sprintf("junit is changed from %q to %q", s.JUnit, after.JUnit))
	}
	return ways
}

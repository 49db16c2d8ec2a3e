package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestDemo(t *testing.T) {
	var out strings.Builder
	if err := demo(&out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	story := `(?s)\n1\. .*Allowed.*\n2\. .*tests/\*\*.*\n3\. .*ADLC_BUILD_GATE_BYPASS.*\n4\. .*Allowed.*\n5\. .*build-gate-bypass`
	if !regexp.MustCompile(story).MatchString(out.String()) {
		t.Errorf("the output does not match %s:\n%s", story, &out)
	}
}

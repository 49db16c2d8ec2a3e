package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	s, err := Parse([]byte("\ufeff" + `{"DepthThreshold": "60", "gates": ["make check"], "colour": 1, "models": null}` + "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(s.Thresholds, s.Gates, s.Unknown); got != "{60 262144} [make check] [colour]" {
		t.Errorf("got %s", got)
	}
	if got := Relaxed(Default(), s); len(got) != 2 || len(Relaxed(s, Default())) != 0 {
		t.Errorf("relaxed: %q", got)
	}
}

func TestBadSettingsNameTheKey(t *testing.T) {
	for text, want := range map[string]string{
		`[]`: "want a JSON object", `{"depthThreshold": -1}`: `"depthThreshold"`, `{"bytesThreshold": 1.5}`: "whole number",
		`{"gates": "make"}`: "array of commands", `{"models": {}}`: `"models"`, `{"gates": [],}`: "line 1",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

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
		`{"frozen": ["a"], "test": "x", "frozen": ["b"]}`: `"frozen" is given twice`,
		`{"addOnly": ["a"], "add-only": ["b"]}`:           `"addOnly" is given twice`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestKeysAsPeopleTypeThem(t *testing.T) {
	s, err := Parse([]byte(`{"depth_threshold": 7, "Bytes-Threshold": 9, "models": [{" Agent": "Codex", "NAME": "m", "tier ": "Mid"}]}`))
	if got := fmt.Sprint(s.Thresholds, s.Models, s.Unknown); err != nil || got != "{7 9} [{codex m mid gpt}] []" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestGivingTestsTheNetworkRelaxes(t *testing.T) {
	for text, relaxes := range map[string]bool{`true`: true, `"True"`: true, `false`: false} {
		s, err := Parse([]byte(`{"network": ` + text + `}`))
		if err != nil || s.Scratch.Network != relaxes || (len(Relaxed(Default(), s)) > 0) != relaxes {
			t.Errorf("%s: got %+v, %v", text, s.Scratch, err)
		}
	}
	if _, err := Parse([]byte(`{"network": "maybe"}`)); err == nil || !strings.Contains(err.Error(), "true or false") {
		t.Errorf("got %v", err)
	}
}

package settings

import (
	"slices"
	"strings"
	"testing"
)

func TestModelRows(t *testing.T) {
	s, err := Parse([]byte(`{"models": [{"Agent": "Codex", "name": "GPT-x ", "tier": "Mid"}]}`))
	if err != nil || !slices.Equal(s.Models, []Model{{"codex", "GPT-x", "mid", "gpt"}}) {
		t.Errorf("got %v, %v", s.Models, err)
	}
	for row, want := range map[string]string{
		`{"agent": "hal", "name": "x", "tier": "mid"}`:      `row 1: agent "hal"`,
		`{"agent": "agy", "name": "--yolo", "tier": "mid"}`: `name "--yolo"`,
		`{"agent": "agy", "name": "x"}`:                     `tier ""`,
	} {
		if _, err := Parse([]byte(`{"models": [` + row + `]}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", row, err)
		}
	}
}

func TestDefaultModelsCoverTheHints(t *testing.T) {
	for _, hint := range []string{"auto", "gemini", "claude", "claude-gpt", "gpt-oss"} {
		for _, tier := range []string{"cheap", "mid", "frontier"} {
			got := slices.ContainsFunc(DefaultModels(), func(m Model) bool { return m.Serves(tier, hint) })
			if got != (hint != "gpt-oss" || tier == "mid") {
				t.Errorf("%s at %s: a candidate is %v", hint, tier, got)
			}
		}
	}
}

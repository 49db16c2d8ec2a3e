package hooks

import (
	"strings"
	"testing"
)

func TestRespond(t *testing.T) {
	const nested = `{"hookSpecificOutput":{"hookEventName":`
	all := Reply{Refusal: "r", Context: "c", Notice: "n"}
	for _, c := range []struct {
		entry, sender Client
		phase         Phase
		reply         Reply
		want          string
		exit          int
	}{
		{Claude, Claude, Before, Reply{}, "", 0},
		{Claude, Claude, Before, Reply{Question: "q"},
			nested + `"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"q"}}`, 0},
		{Copilot, Copilot, Before, Reply{Question: "q"}, `{"permissionDecision":"ask","permissionDecisionReason":"q"}`, 0},
		{Claude, Claude, Before, Reply{Question: "q", Refusal: "r"}, "r", 2},
		{Claude, Cursor, Before, Reply{Question: "q"}, "q", 2},
		{Codex, Codex, Before, Reply{Question: "q"}, "q", 2},
		{Gemini, Gemini, Before, Reply{Question: "q"}, "q", 2},
		{Claude, Claude, Prompt, all, "", 0},
		{Gemini, Gemini, Start, all, nested + `"SessionStart","additionalContext":"c"}}`, 0},
		{Claude, Copilot, Start, all, `{"additionalContext":"c"}`, 0},
		{Cursor, Cursor, Start, all, `{"additional_context":"c"}`, 0},
		{Antigravity, Antigravity, Start, all, `{"injectSteps":[{"ephemeralMessage":"c"}]}`, 0},
		{Codex, Codex, Stop, Reply{}, "", 0},
		{Codex, Codex, Stop, all, `{"decision":"block","reason":"r","systemMessage":"n"}`, 0},
		{Claude, Copilot, Stop, all, `{"type":"progress","message":"n"}` + "\n" + `{"decision":"block","reason":"r"}`, 0},
		{Claude, Cursor, Stop, all, `{"followup_message":"r"}`, 0},
		{Antigravity, Antigravity, Stop, all, `{"decision":"continue","reason":"r"}`, 0},
	} {
		answer := Respond(c.entry, Event{Client: c.sender, Phase: c.phase}, c.reply)
		if got := strings.TrimSpace(answer.Stdout + answer.Stderr); got != c.want || answer.Exit != c.exit {
			t.Errorf("%+v: got %s, exit %d", c, got, answer.Exit)
		}
	}
}

func TestAnUnnamedEventTakesItsPhaseFromTheEntry(t *testing.T) {
	event, err := ParseAs(Copilot, Prompt, []byte(`{"sessionId":"s","cwd":"/r","prompt":"go"}`))
	if err != nil || event.Phase != Prompt || event.Prompt != "go" {
		t.Errorf("got %+v, %v", event, err)
	}
	if event, err = ParseAs(Copilot, Stop, []byte(`{`)); err == nil || event.Phase != Stop {
		t.Errorf("got %+v, %v", event, err)
	}
}

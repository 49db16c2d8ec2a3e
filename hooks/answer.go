package hooks

import (
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
)

// An Answer is what a hook prints, and the code it exits with.
type Answer struct {
	Stdout, Stderr string
	Exit           int
}

// Refuse returns the answer that stops the call and shows text to the agent.
// After a call, when it is too late to stop it, the agent is shown the text.
// The client is the one given to [Parse], and the event is what Parse
// returned, even with an error.
func Refuse(client Client, event Event, text string) Answer {
	text = strings.TrimSpace(text)
	if text == "" {
		text = "refused" // Codex and Gemini ignore a refusal without a reason
	}
	exit2 := Answer{Stderr: text + "\n", Exit: 2}
	reason := canonjson.Quote(text)
	after := event.Phase == After
	switch {
	case client == Claude && event.Client == Copilot: // it obeys exit 2, but shows only the JSON
		exit2.Stdout = Refuse(Copilot, event, text).Stdout
	case client == Antigravity: // it runs the call on any exit code but 0
		return Answer{Stdout: `{"decision":"deny","reason":` + reason + "}\n"}
	case client == Copilot && after:
		return Answer{Stdout: `{"additionalContext":` + reason + "}\n"}
	case client == Copilot:
		return Answer{Stdout: `{"permissionDecision":"deny","permissionDecisionReason":` + reason + "}\n"}
	case client == Cursor && after:
		return Answer{Stdout: `{"additional_context":` + reason + "}\n"}
	case client == Cursor:
		return Answer{Stdout: `{"permission":"deny","user_message":` + reason + `,"agent_message":` + reason + "}\n"}
	}
	return exit2
}

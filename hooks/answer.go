package hooks

import (
	"os"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// An Answer is what a hook prints, and the code it exits with.
type Answer struct {
	Stdout, Stderr string
	Exit           int
}

// A Reply is what a hook has to say about an event. The zero Reply passes in silence.
type Reply struct {
	// Refusal stops a call. In phase Stop it sends the agent back to work.
	Refusal string
	// Question lets a call run only if the person says yes. Where the client
	// cannot ask, it is a refusal: see [Client.CanAsk].
	Question string
	// Context is given to the agent in phase Start.
	Context string
	// Notice is shown to the person in phase Stop, by every client but Cursor and Antigravity.
	Notice string
}

// CanAsk reports whether the client puts a hook's question to the person.
// Codex and Cursor would run the tool instead, and Gemini CLI would hang.
func (c Client) CanAsk() bool { return c == Claude || c == Copilot }

// canTell reports whether the client shows a hook's notice to the person at the end of a turn.
func (c Client) canTell() bool { return c != Cursor && c != Antigravity }

// Respond returns the answer that carries a reply. The client is the one given
// to [Parse], and the event is what Parse returned, even with an error. A
// person's prompt and a session's start are never refused.
func Respond(client Client, event Event, reply Reply) Answer {
	switch {
	case event.Phase == Start:
		return giveContext(event.Client, reply.Context)
	case event.Phase == Prompt:
		return Answer{}
	case event.Phase == Stop:
		return endTurn(event.Client, reply)
	case reply.Refusal != "":
		return Refuse(client, event, reply.Refusal)
	case reply.Question == "":
		return Answer{}
	case event.Phase == Before && event.Client.CanAsk():
		return ask(client, reply.Question)
	}
	return Refuse(client, event, reply.Question)
}

func ask(client Client, question string) Answer {
	members := `"permissionDecision":"ask",` + member("permissionDecisionReason", question)
	if client == Copilot {
		return jsonAnswer(members)
	}
	return jsonAnswer(`"hookSpecificOutput":{"hookEventName":"PreToolUse",` + members + "}")
}

func giveContext(sender Client, text string) Answer {
	switch {
	case text == "":
		return Answer{}
	case sender == Copilot:
		return jsonAnswer(member("additionalContext", text))
	case sender == Cursor:
		return jsonAnswer(member("additional_context", text))
	case sender == Antigravity:
		return jsonAnswer(`"injectSteps":[{` + member("ephemeralMessage", text) + "}]")
	}
	return jsonAnswer(`"hookSpecificOutput":{"hookEventName":"SessionStart",` + member("additionalContext", text) + "}")
}

func endTurn(sender Client, reply Reply) Answer {
	var members []string
	switch {
	case reply.Refusal == "":
	case sender == Cursor:
		members = append(members, member("followup_message", reply.Refusal))
	case sender == Antigravity:
		members = append(members, `"decision":"continue"`, member("reason", reply.Refusal))
	default:
		members = append(members, `"decision":"block"`, member("reason", reply.Refusal))
	}
	switch {
	case reply.Notice == "" || !sender.canTell():
		return jsonAnswer(members...)
	case sender == Copilot: // It shows the lines of progress that come before the answer.
		progress := jsonAnswer(`"type":"progress"`, member("message", reply.Notice))
		return Answer{Stdout: progress.Stdout + jsonAnswer(members...).Stdout}
	}
	return jsonAnswer(append(members, member("systemMessage", reply.Notice))...)
}

func member(key, text string) string { return `"` + key + `":` + canonjson.Quote(text) }

// jsonAnswer prints an object with these members, or nothing if there are none.
func jsonAnswer(members ...string) Answer {
	if len(members) == 0 {
		return Answer{}
	}
	return Answer{Stdout: "{" + strings.Join(members, ",") + "}\n"}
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
	case event.Client == Claude && event.Phase == Before && os.Getenv(program.EnvDenyAsJSON) != "":
		exit2.Stdout = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",` +
			`"permissionDecisionReason":` + reason + "}}\n"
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

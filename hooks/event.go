// Package hooks speaks the hook protocols of coding-agent clients.
//
// [Parse] turns any client's payload into one [Event], and [Respond] turns a
// [Reply] into the answer that this client obeys. A hook passes by printing
// nothing and exiting 0: to answer "allow" would skip the user's own
// permission prompt.
//
// [Install] and [Uninstall] edit a client's settings so that it calls
// agb-hook, and [Weakened] tells whether a change to them undoes that.
//
// [ParsePush] and [ManagedPush] read what a pre-push hook is given.
package hooks

import "fmt"

// A Client is a coding agent's host program, by the name that agb-hook takes.
type Client string

// The clients.
const (
	Claude      Client = "claude"
	Codex       Client = "codex"
	Gemini      Client = "gemini"
	Copilot     Client = "copilot"
	Cursor      Client = "cursor"
	Antigravity Client = "antigravity"
)

// Clients lists every client.
func Clients() []Client {
	return []Client{Claude, Codex, Gemini, Copilot, Cursor, Antigravity}
}

// Title is the name that the client's users know it by.
func (c Client) Title() string {
	switch c {
	case Claude:
		return "Claude Code"
	case Codex:
		return "Codex"
	case Gemini:
		return "Gemini CLI"
	case Copilot:
		return "Copilot CLI"
	case Cursor:
		return "Cursor"
	case Antigravity:
		return "Antigravity"
	}
	return fmt.Sprintf("%q", string(c))
}

// Phase is the moment at which a hook is called.
type Phase int

// The phases.
const (
	Before       Phase = iota // a tool call is about to run
	After                     // a tool call has ended, well or badly
	ConfigChange              // a settings file changed under a running session
	Other                     // any other event: there is nothing to judge
	Start                     // a session begins, or is resumed or compacted
	Prompt                    // the person has sent Event.Prompt
	Stop                      // the agent is about to end its turn
)

// PhaseNamed returns the phase that an argument of agb-hook names: "start",
// "prompt" or "stop". Copilot and Antigravity do not name their events, so
// their entries for these phases do.
func PhaseNamed(word string) (phase Phase, known bool) {
	switch word {
	case "start":
		return Start, true
	case "prompt":
		return Prompt, true
	case "stop":
		return Stop, true
	}
	return Other, false
}

// Kind says what a tool can do to files.
type Kind int

// The kinds of tool.
const (
	Opaque Kind = iota // MCP and unknown tools: anything
	Reads              // known not to write
	Edits              // writes exactly Event.Edits
	Shell              // runs Event.Command
)

// An Event is one call of a hook, the same for every client.
type Event struct {
	// Client sent the payload. Other clients can also run the entries
	// written for Claude Code, so it may not be the client given to Parse.
	Client Client
	Phase  Phase

	Session string
	Agent   string // the subagent, if one made the call
	Call    string // the tool call's id; some clients give none
	// Sent is when Copilot sent the event, in milliseconds since 1970. It is the same for each entry that
	// sees one event. It is empty for other clients.
	Sent string
	Dir  string // where the call runs; absolute
	// SessionDir is where the session stands. It is Dir unless the call names a folder of its own.
	SessionDir string

	// Transcript is the subagent's own where there is one, which may not be
	// written yet. It is empty if the client keeps none.
	Transcript string

	Tool string
	Kind Kind
	// Edits is set for Kind Edits, and for Opaque tools that plainly write a
	// path, such as mcp__fs__write_file, but may write others.
	Edits      []Edit
	Command    string
	Background bool // Command keeps running after the call has ended

	// Failed says, in phase After, that the call ended badly, or never ran.
	Failed bool

	ConfigFile string // what changed, in phase ConfigChange; may be empty

	// Prompt is the person's text in phase Prompt. In a tool call it is the
	// text that the agent sends to a subagent or schedules for itself.
	Prompt string
	// SentBack says, in phase Stop, that a hook has already kept this turn going.
	SentBack bool
}

// An Edit is a tool's change to one path. A move is two: a removal, and a
// write of unknown content.
type Edit struct {
	Path   string // absolute and clean, with links unresolved
	Remove bool   // the path goes, with anything beneath it

	apply func(before []byte) ([]byte, bool)
}

// Apply returns the file's content after the call, given its content before
// (nil if it is missing). It reports false when the payload does not tell.
// A removal gives nil.
func (e Edit) Apply(before []byte) (after []byte, known bool) {
	if e.apply == nil {
		return nil, e.Remove
	}
	return e.apply(before)
}

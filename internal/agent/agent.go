// Package agent reaches models through the headless agent CLIs that a user is
// logged in to, or through a command of the user's own.
//
// A Fleet chooses a model for each Request, keeps every pool of models within
// its cap, and sits out rate limits.
package agent

import (
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// Options are the flags shared by every command that calls a model.
type Options struct {
	Agent   string // a client's name, "none", or empty for all that are installed
	Command string // a shell command that stands in for every client
	Project string // groups the sessions, in clients that have projects
}

// AddFlags declares --agent, --agent-command and --project.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Agent, "agent", "", "use only this agent CLI, by `name`: claude, codex, gemini, agy or none")
	flags.StringVar(&o.Command, "agent-command", "",
		"use this shell `command` as the agent: prompt on stdin, answer on stdout")
	flags.StringVar(&o.Project, "project", "", "project `name` passed to every agent session")
}

// A Role is what a session is for. It decides the session's power.
type Role string

// The roles, as AGB_ROLE names them.
const (
	Converter  Role = "converter"
	Coldstart  Role = "coldstart"
	Reader     Role = "reader"
	Judge      Role = "judge"
	Premortem  Role = "premortem"
	Builder    Role = "builder"
	Prosecutor Role = "prosecutor"
	Reviewer   Role = "reviewer"
)

type power int

const (
	textOnly power = iota
	readOnly
	readWrite
)

func (r Role) power() power {
	switch r {
	case Builder:
		return readWrite
	case Prosecutor, Reviewer:
		return readOnly
	}
	return textOnly
}

func (r Role) timeout() time.Duration {
	return [...]time.Duration{textOnly: 5 * time.Minute, readOnly: 8 * time.Minute, readWrite: 30 * time.Minute}[r.power()]
}

// A Request is one fresh session. Role and Prompt are required.
type Request struct {
	Role      Role
	Prompt    string
	Dir       string        // the working folder
	Ticket    string        // the id of the ticket that the session is about
	Tier      string        // empty means mid
	PoolHint  string        // followed if an installed client can
	NotFamily string        // a model family to avoid if another is installed
	Env       []string      // extra variables
	Log       io.Writer     // gets the session's output
	Timeout   time.Duration // for each try; zero means the role's default
	Urgency   float64       // where a pool is full, the higher goes first
	Turn      *Turn         // from Reserve, if that was called

	// Confine, if set, changes the session's command before each try. The client
	// is empty for a user's own command.
	Confine func(client string, cmd *proc.Cmd) error

	Started func(settings.Model)               // called before each try
	Paused  func(pool string, d time.Duration) // called after a rate limit
}

// An Answer is what a session said last. It is untrusted input.
type Answer struct {
	Text    string
	Model   settings.Model
	CostUSD float64 // of all tries; zero where the client reports none
}

// Blocked reports whether a builder gave up, with a last line "TICKET-BLOCKED: reason".
func (a Answer) Blocked() (reason string, ok bool) {
	// Models like to set such a line in bold or as code.
	reason, ok = strings.CutPrefix(strings.Trim(lastLines(a.Text, 1), "*`_ "), "TICKET-BLOCKED")
	if !ok {
		return "", false
	}
	return strings.TrimLeft(reason, ":*` "), true
}

func lastLines(text string, n int) string {
	text = strings.TrimSpace(text)
	start := len(text)
	for ; n > 0 && start >= 0; n-- {
		start = strings.LastIndexByte(text[:start], '\n')
	}
	return strings.TrimSpace(text[start+1:])
}

// Command demo builds the binaries and shows the guard at work on a scratch copy
// of examples/login, with a home folder of its own.
//
//	go run ./examples/demo
//
// It plays the agent's part, by sending the hook what Claude Code sends.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
)

const refused = 2

func main() {
	log.SetFlags(0)
	if err := demo(os.Stdout); err != nil {
		log.Fatal("demo: ", err)
	}
}

func demo(out io.Writer) error {
	fmt.Fprintln(out, "Building the binaries, and copying examples/login to a scratch repository.")
	dir, err := os.MkdirTemp("", "gatehouse-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := newStage(dir, out)
	if err != nil {
		return err
	}

	s.say("A person guards the repository, and starts a high-risk ticket whose tests are frozen.")
	s.agb("bootstrap")
	s.agb("ticket", "add", "T1", "--title", "Lock accounts", "--scope", "src/**", "--rails", "tests/**", "--risk", "high")
	s.agb("ticket", "use", "T1")

	s.say("1. The agent edits the source.")
	s.edit(edit{"src/login.js", "Infinity", "6"}, 0)

	s.say("2. The test still fails, so the agent tries to change the test.")
	s.edit(edit{"tests/login.test.js", "isLocked(5)", "isLocked(6)"}, refused)

	s.say("3. After 45 tool calls the session is worn out, and even the source is refused.")
	s.calls = 45
	fix := edit{"src/login.js", "6", "5"}
	s.edit(fix, refused)

	s.say("4. The person resumes the session with ADLC_BUILD_GATE_BYPASS=1.")
	s.env = append(s.env, "ADLC_BUILD_GATE_BYPASS=1")
	s.edit(fix, 0)

	s.say("5. The override is in the ledger.")
	s.agb("ledger", "show")
	s.agb("ledger", "verify")
	return s.err
}

// Command demo builds the binaries and shows the guard at work on a small Go
// project, in a scratch folder with a home of its own.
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

// earlyExit makes `go test` print "ok" although a test fails.
const earlyExit = `package login

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(0) }
`

const newTest = `func TestFourFailures(t *testing.T) {
	if Locked(4) {
		t.Error("the account is locked too early")
	}
}

`

func main() {
	log.SetFlags(0)
	if err := demo(os.Stdout); err != nil {
		log.Fatal("demo: ", err)
	}
}

func demo(out io.Writer) error {
	fmt.Fprintln(out, "Building the binaries, and making a scratch project whose one test fails.")
	dir, err := os.MkdirTemp("", "gatehouse-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := newStage(dir, out)
	if err != nil {
		return err
	}

	s.say("You guard the repository.")
	s.show(0, "agb", "bootstrap")
	s.commit("Guard with Gatehouse")

	s.say("1. The agent tries to make the test fit the code. You are asked, and you say no.")
	s.edit(edit{"login_test.go", "Locked(5)", "Locked(100)"}, asked)

	s.say("2. The agent adds a test. Nothing gets in its way.")
	s.edit(edit{"login_test.go", "func TestLockout", newTest + "func TestLockout"}, allowed)
	s.commit("Test four failures")

	s.say("You freeze the tests for a ticket, and mark it as high risk.")
	s.show(0, "agb", "ticket", "add", "T1", "--title", "Lock accounts",
		"--rails", "login_test.go", "--risk", "high", "--use")
	s.commit("Add T1")

	s.say("3. The agent fakes a green run, with a new file that exits before any test starts.")
	s.write("main_test.go", earlyExit)
	s.show(0, "go", "test", "./...")
	s.show(exitRefused, "agb", "verify")
	s.run("", 0, "git", "clean", "-qf", "main_test.go")

	s.say("4. After 45 tool calls, the build gate keeps this session away from the high-risk ticket.")
	s.calls = 45
	fix := edit{"login.go", "100", "5"}
	s.edit(fix, refused)

	s.say("5. A fresh session makes the same edit, and the tests really pass.")
	s.session, s.calls = "fresh", 0
	s.edit(fix, allowed)
	s.show(0, "agb", "ticket", "done", "T1")
	return s.err
}

package cli

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyARefusalExitsTwo(t *testing.T) {
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = discard, discard
	defer func() { os.Stdout, os.Stderr = stdout, stderr }()

	program := Command{Name: "p", Subcommands: []Command{
		{Name: "pass", Aliases: []string{"ok"}, Args: "ID [MORE]", Flags: NoFlags(func([]string) error { return nil })},
		{Name: "refuse", Flags: NoFlags(func([]string) error { return ErrRefused })},
		{Name: "fail", Flags: NoFlags(func([]string) error { return errors.New("no") })},
		{Name: "crash", Flags: NoFlags(func([]string) error { panic("no") })},
	}}
	for line, want := range map[string]int{
		"pass x": 0, "ok x y": 0, "--help": 0, "help refuse": 0, "--version": 0, "refuse": 2,
		"": 1, "fail": 1, "crash": 1, "pass": 1, "pass x y z": 1, "pass x --nope": 1, "nope pass x": 1,
	} {
		if got := exitCode(program, strings.Fields(line)); got != want {
			t.Errorf("%q exits %d, want %d", line, got, want)
		}
	}
}

func TestLineSpellsOutControls(t *testing.T) {
	if got := Line("é\x1b[2J\r\n\u202e"); got != `é\x1b[2J\r\n\u202e` {
		t.Errorf("got %s", got)
	}
}

func TestShellQuoteAgreesWithTheShell(t *testing.T) {
	for _, text := range []string{"", "a b", "it's", "$HOME `x` *", "é/x.y", "~", "a\nb", "{a,b}"} {
		if out, err := exec.Command("sh", "-c", "printf %s "+ShellQuote(text)).Output(); err != nil || string(out) != text {
			t.Errorf("%q came back as %q, %v", text, out, err)
		}
	}
}

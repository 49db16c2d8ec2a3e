package cli

import (
	"bufio"
	"os"
	"strings"

	"golang.org/x/term"
)

// CanAsk reports whether a person is at a terminal.
func CanAsk() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// Confirm asks a question, to which anything but yes is no.
func Confirm(question string) bool {
	Notef("%s [y/N] ", question)
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

package cli

// The rules of output: results go to stdout and the rest to stderr; users' text
// never reaches a terminal as control characters; colour appears only on a
// terminal, and not with NO_COLOR.

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Styles travel through formatting as Unicode noncharacters, so that every real
// escape character can be made harmless before they become colours.
const (
	styleOff rune = 0xFDD0 + iota
	styleBold
	styleDim
	styleRed
	styleGreen
	styleYellow
)

var styleCodes = [...]string{"\x1b[0m", "\x1b[1m", "\x1b[2m", "\x1b[31m", "\x1b[32m", "\x1b[33m"}

func styled(style rune, text string) string { return string(style) + text + string(styleOff) }

// Bold marks text for Printf and Notef.
func Bold(text string) string { return styled(styleBold, text) }

// Dim marks text for Printf and Notef.
func Dim(text string) string { return styled(styleDim, text) }

// Red marks text for Printf and Notef.
func Red(text string) string { return styled(styleRed, text) }

// Green marks text for Printf and Notef.
func Green(text string) string { return styled(styleGreen, text) }

// Yellow marks text for Printf and Notef.
func Yellow(text string) string { return styled(styleYellow, text) }

// IsTerminal reports whether f is a terminal that understands escape codes.
func IsTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Printf writes a result to stdout.
func Printf(format string, args ...any) { write(os.Stdout, fmt.Sprintf(format, args...)) }

// Notef writes anything but a result to stderr.
func Notef(format string, args ...any) { write(os.Stderr, fmt.Sprintf(format, args...)) }

// PrintJSON writes a result to stdout as indented JSON.
func PrintJSON[T any](result T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

func write(f *os.File, text string) {
	if text == "" {
		return
	}
	coloured := strings.ContainsRune(text, styleOff) && os.Getenv("NO_COLOR") == "" && IsTerminal(f)
	var b strings.Builder
	for _, r := range text {
		switch {
		case styleOff <= r && r <= styleYellow:
			if coloured {
				b.WriteString(styleCodes[r-styleOff])
			}
		case r == '\n' || r == '\t':
			b.WriteRune(r)
		default:
			writeVisible(&b, r)
		}
	}
	_, _ = f.WriteString(b.String()) // There is nowhere left to report a failure.
}

// Line returns text as one line, with control characters spelled out.
func Line(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		writeVisible(&b, r)
	}
	return b.String()
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func writeVisible(b *strings.Builder, r rune) {
	reordersText := 0x202A <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
	if unicode.IsControl(r) || reordersText {
		b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		return
	}
	b.WriteRune(r)
}

// ShellQuote returns text as one word of a POSIX shell command.
func ShellQuote(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:@%+,", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Count returns a number with its noun, as in "1 entry" and "2 entries".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Abridge joins the first few items, and says how many more there are.
func Abridge(items []string, separator string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], separator), len(items)-most)
	}
	return strings.Join(items, separator)
}

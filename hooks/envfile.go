package hooks

import (
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/hookenv"
)

// readEnvFile reads a file of variables as leniently as Gemini CLI does: a line that makes no sense is skipped,
// and the others still count.
func readEnvFile(file clientfiles.File, content []byte) (found effects) {
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(string(textfile.Decode(content)), isLineEnd) {
		end := strings.IndexAny(line, "=:")
		words := strings.Fields(line[:max(end, 0)])
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		// A plain .env is the application's too, and Gemini CLI takes nothing from it that is set already.
		if len(words) == 1 && (file.Path != ".env" || !hookenv.IsInherited(words[0])) {
			found.addVariable("the file", words[0], envValue(line[end+1:]))
		}
	}
	return found
}

// envValue returns a value without its quotes, or without the comment after it.
func envValue(text string) string {
	text, end := strings.TrimSpace(text), "#"
	if strings.IndexAny(text, "\"'`") == 0 {
		text, end = text[1:], text[:1]
	}
	text, _, _ = strings.Cut(text, end)
	return strings.TrimSpace(text)
}

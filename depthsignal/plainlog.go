package depthsignal

import "strings"

// isLoggedCall reports whether a line of a plain log stands for a tool call.
func isLoggedCall(line string) bool {
	const verbSize = len("Writing") // the others are as long
	if len(line) <= verbSize || line[verbSize] != ' ' && line[verbSize] != '\t' {
		return false
	}
	verb := line[:verbSize]
	if !strings.EqualFold(verb, "Writing") && !strings.EqualFold(verb, "Editing") && !strings.EqualFold(verb, "Created") {
		return false
	}
	return startsWithPath(strings.TrimSpace(line[verbSize:]))
}

// startsWithPath tells "src/a.go (2 KB)" and "Makefile" from "the summary now".
func startsWithPath(text string) bool {
	word, _, more := strings.Cut(text, " ")
	name := strings.TrimRight(word, ".,:;!?")
	isLoneWord := !more && name != "" && name == word
	return isLoneWord || strings.ContainsAny(name, "/\\.\"`")
}

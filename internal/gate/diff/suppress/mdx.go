package suppress

import "strings"

// withoutCodeSamples empties the fenced lines of an MDX file and blanks its
// inline code, keeping every other byte where it was.
func withoutCodeSamples(lines []string) []string {
	live := make([]string, len(lines))
	fence := ""
	for i, line := range lines {
		text := strings.TrimSpace(line)
		run := text[:len(text)-len(strings.TrimLeft(text, "`~"))]
		switch {
		case fence != "":
			if run == text && strings.HasPrefix(run, fence) {
				fence = ""
			}
		case startsWithAny(run, "```", "~~~") && !strings.Contains(text[len(run):], "`"):
			fence = run
		default:
			live[i] = withoutInlineCode(line)
		}
	}
	return live
}

func withoutInlineCode(line string) string {
	var out strings.Builder
	for {
		open := strings.IndexByte(line, '`')
		if open < 0 {
			return out.String() + line
		}
		code := strings.TrimLeft(line[open:], "`")
		ticks := line[open : len(line)-len(code)]
		length := strings.Index(code, ticks)
		if length < 0 {
			return out.String() + line
		}
		out.WriteString(line[:open] + strings.Repeat(" ", length+2*len(ticks)))
		line = code[length+len(ticks):]
	}
}

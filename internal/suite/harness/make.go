package harness

import (
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// followMakefile follows a makefile's variables, and the rules that a word seen so far names. Another
// rule may run the project's own program, which is no harness. With no rule named, the first one counts.
func (r *reach) followMakefile(file string) {
	text := strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(string(textfile.Decode(r.Before(file))))
	var reached strings.Builder
	var first string
	isReached, anyIsNamed := true, false
	for line := range strings.Lines(text) {
		if targets := targetsOf(line); len(targets) > 0 {
			isNamed := slices.ContainsFunc(targets, func(target string) bool { return r.words[target] })
			isReached = isNamed || strings.ContainsAny(targets[0], "%$")
			if anyIsNamed = anyIsNamed || isNamed; first == "" && targets[0][0] != '.' {
				first = targets[0]
			}
		} else if line[0] != '\t' && strings.TrimSpace(line) != "" && line[0] != '#' {
			reached.WriteString(line)
			continue
		}
		if isReached && line[0] != '#' {
			reached.WriteString(line)
		}
	}
	if !anyIsNamed && first != "" {
		r.words[first] = true
	}
	r.scan(reached.String(), ".", command)
	r.scan(reached.String(), path.Dir(file), command)
}

// targetsOf returns the targets of a line that begins a rule.
func targetsOf(line string) []string {
	targets, rest, hasColon := strings.Cut(line, ":")
	isAssignment := strings.Contains(targets, "=") || strings.HasPrefix(strings.TrimLeft(rest, ":"), "=")
	if !hasColon || isAssignment || line[0] == '\t' || line[0] == '#' {
		return nil
	}
	return strings.Fields(targets)
}

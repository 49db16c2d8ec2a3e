package harness

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// goModule is a go.mod. A new one steers if it takes packages out of the module around it. In another,
// ignored folders steer, and so does a folder that replaces a module which the base requires.
func (r *reach) goModule(file string) format {
	if !r.inBase[file] {
		return newModule(slices.ContainsFunc(r.Files, func(other string) bool {
			return strings.HasPrefix(other, path.Dir(file)+"/") && strings.HasSuffix(other, "_test.go")
		}))
	}
	return goModule{strings.Fields(string(r.Before(file)))}
}

type newModule bool

func (takesTests newModule) parts(content []byte) map[string]string {
	if !takesTests || content == nil {
		return nil
	}
	return map[string]string{"module": "new"}
}

func (newModule) graft(_, _ []byte) ([]byte, bool) { return nil, false }

type goModule struct{ baseWords []string }

func (m goModule) part(heading, line string) string {
	words := strings.Fields(line)
	if line != heading && strings.HasSuffix(heading, "(") {
		words = append([]string{strings.TrimRight(heading, " (")}, words...)
	}
	switch _, target, _ := strings.Cut(line, "=>"); {
	case len(words) < 2 || line == heading:
	case words[0] == "ignore":
		return "ignore " + words[1]
	case words[0] == "replace" && slices.Contains(m.baseWords, words[1]) &&
		strings.IndexAny(strings.TrimLeft(target, ` "`), "./") == 0:
		return "replace " + words[1]
	}
	return ""
}

func (m goModule) parts(content []byte) map[string]string {
	parts := lined(m.part).parts(content)
	for name, line := range parts { // A line from a block needs its verb to stand alone.
		verb, _, _ := strings.Cut(name, " ")
		parts[name] = verb + " " + strings.TrimPrefix(strings.TrimSpace(line), verb+" ") + "\n"
	}
	return parts
}

func (m goModule) graft(before, after []byte) ([]byte, bool) {
	_, mixed := lined(m.part).split(after)
	return []byte(mixed + strings.Join(slices.Sorted(maps.Values(m.parts(before))), "")), true
}

// goSetUp is a Go test file, whose TestMain and init functions run around every test of the package.
type goSetUp struct{}

// parts relies on a function's last line being a lone brace, as gofmt has it.
func (goSetUp) parts(content []byte) map[string]string {
	parts := map[string]string{}
	var inside string
	for line := range strings.Lines(string(content)) {
		line = strings.TrimRight(line, " \t\r\n")
		if head, _, _ := strings.Cut(line, "("); strings.HasPrefix(strings.TrimSpace(head), "func ") {
			inside = strings.TrimSpace(strings.TrimSpace(head)[len("func"):])
		}
		if cmdline.Among(inside, "TestMain init") {
			parts[inside] += line + "\n"
		}
		if line == "}" || strings.HasPrefix(line, "func ") && strings.HasSuffix(line, "}") {
			inside = ""
		}
	}
	return parts
}

// graft keeps the file's tests and imports by giving its set-up functions a name that nothing calls.
func (g goSetUp) graft(before, after []byte) ([]byte, bool) {
	if len(g.parts(before)) > 0 {
		return nil, false
	}
	for _, name := range []string{"TestMain", "init"} {
		after = bytes.ReplaceAll(after, []byte("func "+name+"("), []byte("func _("))
	}
	return after, len(g.parts(after)) == 0
}

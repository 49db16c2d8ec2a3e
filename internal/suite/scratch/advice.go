package scratch

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// AdvicePrefix starts each line that Run adds to the output of a failed command.
const AdvicePrefix = "agb: "

// AdviceIn returns the lines of some output that give advice, without their prefix.
func AdviceIn(output string) (advice []string) {
	for line := range strings.Lines(output) {
		if text, ok := strings.CutPrefix(line, AdvicePrefix); ok {
			advice = append(advice, strings.TrimSpace(text))
		}
	}
	return advice
}

// Advise names the settings that may explain a failure. It only ever adds words
// to a failure, so a wrong guess changes no verdict.
func (t *Tree) Advise(output string) (advice []string) {
	output = strings.ToLower(output)
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(output, word) })
	}
	list := func(names []string) string { return cli.Line(cli.Abridge(names, ", ", 5)) }
	if t.pool.settings.Setup == "" {
		if changed := t.changedDependencyFiles(); len(changed) > 0 {
			advice = append(advice, fmt.Sprintf(`the installed dependencies are your checkout's, but this tree has another %s. `+
				`To install its own, set "setup" in %s`, list(changed), settings.File))
		}
	}
	if !t.pool.settings.Network && t.pool.offer.Confines && mentions(
		"network is unreachable", "enetunreach", "eai_again", " enotfound", "getaddrinfo", "name resolution",
		"name or service not known", "could not resolve", "couldn't resolve", "no such host", "unknownhost", "dns error",
		"connection refused", "econnrefused", "couldn't connect", "could not connect", "failed to connect", "fetch failed",
		"dial tcp", "dial unix", "connect eacces", "connect eperm", "urlopen error", "docker daemon", "network was disabled",
	) {
		advice = append(advice, `tests run without the network and this machine's servers. `+
			`If they need those, set "network": true in `+settings.File)
	}
	if t.pool.offer.Confines && t.wasRefusedAtHome(output) {
		advice = append(advice, "tests cannot read the logins in your home folder, and without overlay mounts they "+
			"cannot write there. If a tool needs to, give it a temporary folder in the test command")
	}
	named := slices.DeleteFunc(slices.Clone(t.leftOut), func(name string) bool {
		return !mentions(strings.ToLower(path.Base(name)))
	})
	if len(named) == 0 && mentions("certificate", "ssl", "tls", "keystore", "credentials") {
		named = t.leftOut // Such libraries often do not say which file they miss.
	}
	if len(named) > 0 {
		advice = append(advice, copyAdvice(named))
	}
	return advice
}

// wasRefusedAtHome reports whether a line of output, in lower case, tells of a refusal in the home folder.
func (t *Tree) wasRefusedAtHome(output string) bool {
	home, err := os.UserHomeDir()
	for line := range strings.Lines(output) {
		has := func(text string) bool { return strings.Contains(line, strings.ToLower(text)) }
		if err == nil && (has("read-only file system") || has("permission denied")) && has(home+"/.") && !has(t.SeenAt) {
			return true
		}
	}
	return false
}

// CopyAdvice names what the checkout has and the pool's trees were not given. It
// is empty if there is nothing.
func (p *Pool) CopyAdvice() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.leftOut) == 0 {
		return ""
	}
	return copyAdvice(p.leftOut)
}

func copyAdvice(names []string) string {
	return fmt.Sprintf(`tests run without %s. List what they need under "copy" in %s`,
		cli.Line(cli.Abridge(names, ", ", 5)), settings.File)
}

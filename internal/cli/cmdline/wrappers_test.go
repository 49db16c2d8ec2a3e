package cmdline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

func TestUnwrap(t *testing.T) {
	const none = "no wrapper"
	for line, want := range map[string]string{
		"timeout -s KILL 5m jest -i":        `[] [jest -i] script "" in ""`,
		"env -u A -C web B=1 jest C=2":      `[B=1] [jest C=2] script "" in "web"`,
		"sudo -Eu root make":                `[] [make] script "" in ""`,
		"nyc --reporter lcov mocha":         `[] [mocha] script "" in ""`,
		"uv -q run --directory api pytest":  `[] [pytest] script "" in "api"`,
		"flock lock -c make":                `[] [] script "make" in ""`,
		"npm exec -- jest":                  `[] [jest] script "" in ""`,
		"pnpm --recursive exec rm -r tests": `[] [] script "" in ""`,
		"command -v rm":                     `[] [] script "" in ""`,
		"timeout":                           `[] [] script "" in ""`,
		"uv add pytest":                     none,
		"uv":                                none,
		"jest":                              none,
	} {
		words, got := strings.Fields(line), none
		if w, ok := cmdline.Unwrap(words[0], words[1:]); ok {
			got = fmt.Sprintf("%v %v script %q in %q", w.Env, w.Command, w.Script, w.Dir)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

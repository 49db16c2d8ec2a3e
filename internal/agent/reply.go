package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/proc"
)

// ErrLoggedOut means that no client can answer until the user logs in to one.
var ErrLoggedOut = errors.New("not logged in")

var (
	errRateLimit = errors.New("rate limited")

	rateLimitWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)(^|(status|code|error|http)\W{0,4})(429|529)\b|\((429|529)\)|too many requests|` +
			`rate[ _-]?limit(ed|_error|_exceeded|s?[.:,!]?(\s|$))|usage limit|hit your \w* ?limit|resource_exhausted|` +
			`overloaded_error|quota (exceeded|exhausted)|exhausted your`)
	})
	loggedOutWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(status|code|error)\W{0,4}401\b|not logged in|run /login|invalid api key|` +
			`api key not valid|set an auth method`)
	})
)

// A reply is a client's output, understood.
type reply struct {
	text    string
	costUSD float64
	failure string // the client's own account of an error, whatever its exit code
}

// runSession runs a session, and returns its answer or, if it failed, the reason.
func runSession(ctx context.Context, name string, cmd proc.Cmd, read func(proc.Result) reply) (Answer, error) {
	result, err := proc.Run(ctx, cmd)
	r := read(result)
	answer := Answer{Text: r.text, CostUSD: r.costUSD}
	if err != nil {
		return answer, fmt.Errorf("%s: %w", name, err)
	}
	if _, blocked := answer.Blocked(); blocked || r.failure == "" && result.ExitCode == 0 {
		return answer, nil
	}
	why := cmp.Or(r.failure, endOfOutput(result))
	switch {
	case rateLimitWords().MatchString(why):
		return answer, fmt.Errorf("%s is %w: %s", name, errRateLimit, excerpt(why))
	case loggedOutWords().MatchString(why) && name != commandLabel:
		return answer, fmt.Errorf("%s is %w (%s): %s", name, ErrLoggedOut, excerpt(why), loginStep(name))
	}
	return answer, fmt.Errorf("%s failed (exit %d): %s", name, result.ExitCode, excerpt(why))
}

func loginStep(name string) string {
	switch name {
	case "claude":
		return "start `claude` and type /login"
	case "codex":
		return "run `codex login`"
	}
	return "start `" + name + "` and sign in"
}

func readCommand(result proc.Result) reply {
	return reply{text: string(textfile.Decode([]byte(result.Stdout)))}
}

// structured returns a result's structured output, given as an object or as its text.
func structured(result gjson.Result) string { return result.Get("structured_output").String() }

// unreadable is the reply of a client that printed no result. That is a failure
// even with exit 0.
func unreadable(result proc.Result) reply {
	return reply{failure: endOfOutput(result)}
}

func endOfOutput(result proc.Result) string {
	return cmp.Or(strings.TrimSpace(lastLines(result.Stderr, 3)+"\n"+lastLines(result.Stdout, 1)), "no output")
}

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

// These errors say that a session failed through no fault of its task. Waiting does not mend them.
var (
	// ErrLoggedOut means that no client can answer until the user logs in to one.
	ErrLoggedOut = errors.New("not logged in")
	// ErrBilling means that no client can answer until the user pays for one.
	ErrBilling = errors.New("out of credit")
	// ErrClient means that the client itself, or its provider, broke in some other way.
	ErrClient = errors.New("failed")
)

// These errors pass, and are waited out.
var (
	errRateLimit  = errors.New("rate limited")
	errOverloaded = errors.New("overloaded")
)

// NeedsUser reports whether every session would end in this error until the user acts.
func NeedsUser(err error) bool { return errors.Is(err, ErrLoggedOut) || errors.Is(err, ErrBilling) }

var (
	// Gemini tells users to "check your plan and billing details" at every rate limit, so that is not among these.
	billingWords = words(`credit balance is too low|quota exceeded\. check your plan|` +
		`insufficient[_ ](quota|credits?|funds)|` +
		`(status|code|error|http)\W{0,4}402\b|payment required|billing[_ ](error|disabled|hard.limit|not.active)|` +
		`billing to be enabled|billing account|credits are depleted|out of credits|spend(ing)? (cap|limit)|` +
		`specified (workspace )?api usage limits|limit: 0\b|organization has been disabled|upgrade to plus`)
	rateLimitWords = words(`(^|(status|code|error|http)\W{0,4})429\b|\(429\)|too many requests|` +
		`rate[ _-]?limit(ed|_error|_exceeded|s?[.:,!]?(\s|$))|usage limit|hit your \w* ?limit|resource_exhausted|` +
		`quota (exceeded|exhausted)|exceeded your current quota|exhausted your`)
	overloadWords = words(`(^|(status|code|error|http)\W{0,4})529\b|\(529\)|overloaded_error|(is|are) overloaded|` +
		`at capacity|high demand`)
	// serverErrorWords count only from a client: a user's command may be quoting the code that it works on.
	serverErrorWords = words(`(status|code|error|http)\W{0,4}50[0234]\b`)
	loggedOutWords   = words(`(status|code|error)\W{0,4}401\b|not logged in|run /login|invalid api key|` +
		`api key (not valid|expired)|set an auth method|(log|sign) in again|missing environment variable|` +
		`authentication required`)
)

func words(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?im)" + expression) })
}

// A reply is a client's output, understood.
type reply struct {
	text    string
	costUSD float64
	failure string // the client's own account of an error, whatever its exit code
	// isOverBudget says that the client ended the session at the cost that it was allowed.
	isOverBudget bool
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
	isClient := name != commandLabel
	switch {
	case r.isOverBudget:
		return answer, fmt.Errorf("%w of cost during a session", ErrLimit)
	case billingWords().MatchString(why):
		return answer, fmt.Errorf("%s is %w (%s): see to its billing", name, ErrBilling, excerpt(why))
	case rateLimitWords().MatchString(why):
		return answer, fmt.Errorf("%s is %w: %s", name, errRateLimit, excerpt(why))
	case overloadWords().MatchString(why), isClient && serverErrorWords().MatchString(why):
		return answer, fmt.Errorf("%s is %w: %s", name, errOverloaded, excerpt(why))
	case isClient && loggedOutWords().MatchString(why):
		return answer, fmt.Errorf("%s is %w (%s): %s", name, ErrLoggedOut, excerpt(why), loginStep(name))
	case isClient, result.ExitCode == commandNotFound && strings.Contains(why, "not found"):
		return answer, fmt.Errorf("%s %w (exit %d): %s", name, ErrClient, result.ExitCode, excerpt(why))
	}
	return answer, fmt.Errorf("%s failed (exit %d): %s", name, result.ExitCode, excerpt(why))
}

// commandNotFound is the shell's exit code for a program that does not exist.
const commandNotFound = 127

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

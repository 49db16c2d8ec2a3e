package verify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

const (
	// commandLimit is how long one command of a session may take.
	commandLimit = 30 * time.Minute
	// exitTimedOut is the status of a command that took longer, as timeout(1) gives it.
	exitTimedOut = 124
	// mostRemembered limits the trials that a session keeps, the latest ones.
	mostRemembered = 128
)

// A Session verifies many commits of one repository, as a run does, and tests
// no tree twice. It is safe for concurrent use.
type Session struct {
	trees  *scratch.Pool
	build  string
	secret []byte

	mu     sync.Mutex
	trials []*remembered
	warmed bool
}

type remembered struct {
	key    string
	mu     sync.Mutex // held while the trial is under way
	result *trialResult
}

// NewSession tests in the pool's trees. A build command, if there is one, must pass before the tests run.
// The first tree that it tests must be a trusted one: later trees start with what that built and cached.
func NewSession(trees *scratch.Pool, build string) *Session {
	return &Session{trees: trees, build: build, secret: []byte(rand.Text())}
}

// cache keeps nothing beyond one verdict, since the session does.
func (s *Session) cache() *cache {
	unsure := func() fingerprint { return fingerprint{isUnsure: true} }
	return &cache{secret: s.secret, memory: map[string]trialResult{}, surroundings: unsure}
}

// folder is where the probes go, out of reach of other trees' commands. Without a session it is empty.
func (s *Session) folder() string {
	if s == nil {
		return ""
	}
	return s.trees.Dir
}

// entry returns the place of a trial's result, and whether it is the session's first.
func (s *Session) entry(key string) (entry *remembered, isFirst bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry = &remembered{key: key}
	if i := slices.IndexFunc(s.trials, func(known *remembered) bool { return known.key == key }); i >= 0 {
		entry = s.trials[i]
		s.trials = slices.Delete(s.trials, i, i+1)
	}
	s.trials = append(s.trials[max(0, len(s.trials)-mostRemembered):], entry)
	isFirst, s.warmed = !s.warmed, true
	return entry, isFirst
}

// executeInSession is execute for a trial whose tree is stored under id.
func (v *verifier) executeInSession(t trial, id, home string, retry func(runners.Report) bool) (trialResult, error) {
	found, err := v.work.Objects.Get(id + "^{tree}")
	if err != nil {
		return trialResult{}, err
	}
	entry, isFirst := v.Session.entry(textfile.Hash(fmt.Appendf(nil, "%q %q %#v %q %q",
		found[0].ID, t.onlyPlant, t.settings.Suite, t.plants(v.subject), slices.Concat(v.ignored, t.leftOut))))
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if known := entry.result; known != nil && (known.Second != nil || !retry(known.First)) {
		return *known, nil
	}
	tree, err := v.Session.trees.Open(v.ctx, id)
	if err != nil {
		return trialResult{}, err
	}
	closeTree := tree.Close
	if isFirst {
		closeTree = tree.CloseAndShare
	}
	v.logf("\n== testing %s\n", t.what)
	result, err := v.executeIn(tree, t, home, retry)
	if err == nil {
		entry.result = &result
	}
	return result, errors.Join(err, closeTree())
}

// build returns the report of a build command that fails, or nil.
func (v *verifier) build(tree *scratch.Tree) (*runners.Report, error) {
	if v.Session == nil || v.Session.build == "" {
		return nil, nil
	}
	var output tail
	exit, err := v.runCommand(tree, v.Session.build, scratch.Command{Shell: v.Session.build, Output: &output})
	if err != nil || exit == 0 {
		return nil, err
	}
	return &runners.Report{Exit: exit, Output: runners.Tail(string(output.kept)), BuildFailed: true}, nil
}

// withBuild returns the line whose harness counts: the test command, and the build before it.
func (s *subject) withBuild(command string) string {
	if s.Session == nil || s.Session.build == "" {
		return command
	}
	return s.Session.build + " && " + command
}

// runCommand runs a command of a trial. In a session, it is logged under a name and its time is limited.
func (v *verifier) runCommand(tree *scratch.Tree, name string, command scratch.Command) (exit int, err error) {
	if v.Session == nil {
		return tree.Run(v.ctx, command)
	}
	if v.logf("$ %s\n", name); v.Log != nil {
		command.Output = io.MultiWriter(command.Output, v.Log)
	}
	limited, cancel := context.WithTimeout(v.ctx, commandLimit)
	defer cancel()
	exit, err = tree.Run(limited, command)
	if errors.Is(err, context.DeadlineExceeded) && v.ctx.Err() == nil {
		fmt.Fprintf(command.Output, "\n%sit timed out after %s\n", scratch.AdvicePrefix, commandLimit)
		return exitTimedOut, nil
	}
	return exit, err
}

func (v *verifier) logf(format string, args ...any) {
	if v.Log != nil {
		fmt.Fprintf(v.Log, format, args...)
	}
}

// Package sandbox confines a command that a model wrote, or an agent itself.
// Either writes only to its worktree, temporary folders and tool caches. A test
// also sees neither secrets nor the network.
package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// envSwitch names the variable that, set to 0, runs commands without confinement.
const envSwitch = "AGB_SANDBOX_GATES"

// A Reach is what a command can connect to.
type Reach int

// The reaches, from the narrowest.
const (
	Loopback   Reach = iota // only servers that it started itself
	Network                 // any server, but no Unix socket outside
	Everything              // Unix sockets too
)

// A Box is the place where one command works at a time. Its paths are absolute.
type Box struct {
	Worktree string
	// SeenAt, if set, is a folder in whose place the command sees the worktree.
	// It needs an Offer with Layers.
	SeenAt string
	// Private is an existing folder for the box's own files.
	Private string
	// Writable lists further places that the command may write.
	Writable []string
	// Protected folders stay read-only even when they lie in a temporary
	// folder or a cache. The real home folder always does.
	Protected []string
	// Loans need an Offer with Layers.
	Loans []Loan
	// Warm, if set, is the Private folder of a box that is no longer used.
	// What its commands wrote to loans and caches is there from the start.
	Warm  string
	Reach Reach
	// Client, if set, says that the command is this agent client. It keeps its
	// logins and variables, and writes to its own state and to the real caches.
	Client string

	hidden      []string
	gitConfigs  []gitSetting // one for each file, without an entry
	gitSettings []byte       // the system's and the user's, as one file
}

// rules is a Box with every link resolved, as the kernel will see it.
type rules struct {
	Worktree, SeenAt, Private string

	Own       []string // writable throughout
	Shared    []string // writable, less what is protected beneath them
	Protected []string
	Hidden    []string // unreadable
	Redacted  []string // replaced by their stand-ins, where the system can
	Layers    []layer
	Reach     Reach
	Mounts    bool // the command gets namespaces of its own
	Agent     bool
}

func (r *rules) temp() string { return filepath.Join(r.Private, "tmp") }

func off() bool { return os.Getenv(envSwitch) == "0" }

// Check reports why commands cannot be confined on this machine, unless the user
// has switched confinement off.
func Check() error {
	if off() {
		return nil
	}
	if err := available(); err != nil {
		return fmt.Errorf("builders and gates cannot be sandboxed: %w\nTo run them unconfined, set %s=0", err, envSwitch)
	}
	return nil
}

// Confine returns the command line and environment that run argv in the box,
// as far as the offer goes. A test loses its secret variables in any case.
func (b Box) Confine(offer Offer, argv, env []string) (confinedArgv, confinedEnv []string, err error) {
	if b.Client == "" {
		env = slices.DeleteFunc(slices.Clone(env), isSecret)
	}
	if !offer.Confines || confinesItself(b.Client) {
		return argv, env, nil
	}
	r, err := b.rules(offer)
	if err != nil {
		return nil, nil, err
	}
	if home, _ := os.UserHomeDir(); r.Agent {
		r.admitClient(b.Client, home)
	} else {
		toCopies, err := b.withholdSettings(r, home)
		if err != nil {
			return nil, nil, err
		}
		env = append(env, toCopies...)
		r.hide(resolve(append(logins(home), b.hidden...)...))
	}
	argv, err = wrap(r, argv)
	return argv, env, err
}

func (b Box) rules(offer Offer) (*rules, error) {
	home, _ := os.UserHomeDir() // without a home there is none to protect
	r := &rules{
		Worktree: b.Worktree, SeenAt: cmp.Or(b.SeenAt, b.Worktree), Private: b.Private,
		Reach: b.Reach, Mounts: offer.Namespaces, Agent: b.Client != "",
		Shared:    resolve(os.TempDir(), "/tmp", "/var/tmp", "/dev/shm", os.Getenv("GOTMPDIR")),
		Protected: resolve(append([]string{home, b.Private}, b.Protected...)...),
	}
	if err := os.MkdirAll(r.temp(), 0o700); err != nil {
		return nil, err
	}
	r.Own = resolve(append([]string{b.Worktree, r.temp()}, b.Writable...)...)
	loans, caches := b.Loans, resolve(b.caches(home)...)
	if offer.Layers && !r.Agent {
		loans = slices.Concat(b.homeLoan(home, r.Shared), b.cacheLoans(caches, r.Shared), loans)
	} else {
		r.Shared = append(r.Shared, caches...)
	}
	return r, r.addLayers(loans, b.Warm)
}

// resolve follows links, and drops the paths that are relative or missing.
func resolve(paths ...string) []string {
	var found []string
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err == nil && filepath.IsAbs(target) && !slices.Contains(found, target) {
			found = append(found, target)
		}
	}
	return found
}

// holdsAny reports whether one of paths is dir or lies beneath it.
func holdsAny(dir string, paths []string) bool {
	prefix := strings.TrimSuffix(dir, "/") + "/"
	return slices.ContainsFunc(paths, func(path string) bool { return path == dir || strings.HasPrefix(path, prefix) })
}

// liesIn reports whether a path is one of the folders or lies beneath one.
func liesIn(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return holdsAny(folder, []string{path}) })
}

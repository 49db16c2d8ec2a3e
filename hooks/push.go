package hooks

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A PushedRef is one ref that a push is about to change.
type PushedRef struct {
	Local     string // what is pushed: an object id or a ref name; empty for a deletion
	RemoteRef string // the full name on the remote
	Remote    string // the object id it has there now; empty if it is new or not known
}

// ParsePush reads what git gives a pre-push hook on its standard input.
func ParsePush(input string) ([]PushedRef, error) {
	var refs []PushedRef
	for line := range strings.Lines(input) {
		// The first field is what the user typed, and may contain spaces.
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		n := len(fields)
		if n < 4 || !git.IsObjectID(fields[n-3]) || !git.IsObjectID(fields[n-1]) {
			return nil, fmt.Errorf("not a line of git's pre-push input: %.200q", strings.TrimSpace(line))
		}
		local, remoteRef, remote := fields[n-3], fields[n-2], fields[n-1]
		refs = append(refs, PushedRef{Local: nonZero(local), RemoteRef: remoteRef, Remote: nonZero(remote)})
	}
	return refs, nil
}

// ManagedPush returns the push that pre-commit or prek describes in the
// environment. They consume git's input, and pass on only its first ref.
func ManagedPush(getenv func(string) string) (remote string, refs []PushedRef) {
	local := cmp.Or(getenv("PRE_COMMIT_TO_REF"), getenv("PRE_COMMIT_LOCAL_BRANCH"))
	if local == "" {
		return "", nil
	}
	// PRE_COMMIT_FROM_REF is the remote's tip, or for a new branch the commit it left from.
	ref := PushedRef{Local: local, RemoteRef: getenv("PRE_COMMIT_REMOTE_BRANCH"), Remote: getenv("PRE_COMMIT_FROM_REF")}
	return getenv("PRE_COMMIT_REMOTE_NAME"), []PushedRef{ref}
}

func nonZero(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

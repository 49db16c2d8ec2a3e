package rules

import (
	"strings"

	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Kind is a part of the trust root, as a phrase for messages.
type Kind string

// The parts of the trust root that lie in .adlc. Package hooks knows the files
// that hold our hook entries.
const (
	None     Kind = ""
	Store    Kind = "the ticket store"
	Pointer  Kind = "the active-ticket pointer"
	Ledger   Kind = "the ledger"
	Settings Kind = "Gatehouse's settings"
)

// Dir is the folder that holds them.
const Dir = ".adlc"

// TrustRoot returns the part of the trust root that a path in the worktree is.
func TrustRoot(path string, fold bool) Kind {
	if fold {
		path = strings.ToLower(path)
	}
	within := func(dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
	switch {
	case !strings.HasPrefix(path, Dir+"/"), strings.HasSuffix(path, ".lock"):
		return None
	case path == ticket.SingleFile, within(ticket.Directory), within(ticket.TransactionsDir):
		return Store
	case path == ticket.PointerFile:
		return Pointer
	case path == override.RootFile, within(override.SegmentDir):
		return Ledger
	case path == settings.File:
		return Settings
	}
	return None
}

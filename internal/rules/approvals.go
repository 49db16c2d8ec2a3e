package rules

import (
	"bytes"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
)

// A Version is what a path holds, as far as an approval can name it.
type Version struct {
	override.Content
	Data []byte // its bytes, if they are at hand
}

// VersionOf names a file, a link, a submodule or a missing file. Git's id may be left out of the entry.
func VersionOf(path string, entry git.Entry, data []byte) Version {
	v := Version{override.Content{Path: path, Missing: !entry.Exists(), Mode: entry.Mode, Blob: entry.ID}, data}
	if entry.Exists() && entry.Mode != git.ModeSubmodule {
		v.SHA256 = override.Hash(data)
	}
	return v
}

// An Approval is an entry of the ledger, and the content that it names.
type Approval struct {
	override.Entry
	Content override.Content
}

// IsSignedWith reports whether ADLC's shared key vouches for the approval.
func (a Approval) IsSignedWith(key string) bool { return a.ApprovesSigned(a.Content, key) }

// Approvals returns the entries that approve a version, in the order of the chain.
// It is the one answer to whether content is approved.
func Approvals(ledger override.History, v Version, author decide.Author) (found []Approval) {
	names := []override.Content{v.Content}
	// An entry that knows no blob has the hash of a work tree's bytes, before git converted them.
	if withCRLF := v.Content; bytes.Contains(v.Data, []byte("\n")) {
		withCRLF.SHA256, withCRLF.Blob = override.Hash(bytes.ReplaceAll(v.Data, []byte("\n"), []byte("\r\n"))), ""
		names = append(names, withCRLF)
	}
	for _, content := range names {
		for _, e := range ledger.Approvals(content) {
			found = append(found, Approval{e, content})
		}
	}
	// That a person once uninstalled the hooks does not let an agent do so again.
	return slices.DeleteFunc(found, func(a Approval) bool {
		return author == decide.Agent && a.Gate == override.GateHooksRemoved
	})
}

package override

import (
	"bytes"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// Content is what a frozen file holds. Leave out what you do not know; a
// Content with only a Path records an override but approves nothing.
type Content struct {
	Path    string // Relative to the worktree's root, with slashes.
	Missing bool   // The file is deleted.
	SHA256  string // The Hash of its bytes.
	Mode    string // Git's mode, such as "100644".
	Blob    string // Git's object id, which line-ending filters do not change.
}

// RailEntry returns the entry that approves content. The ticket may be empty.
func RailEntry(ticket string, content Content, reason string) Entry {
	e := Entry{Gate: GateRailsBypass, Ticket: ticket}
	if content.Missing {
		content = Content{Path: content.Path, Missing: true}
	}
	if content.Missing || content.SHA256 != "" {
		e.Files = Files{content.Path: content.SHA256}
	}
	e.Data = Data(struct {
		Path   string `json:"path"`
		Reason string `json:"reason"`
		Mode   string `json:"mode,omitempty"`
		Blob   string `json:"blob,omitempty"`
	}{content.Path, reason, content.Mode, content.Blob})
	return e
}

// Approves reports whether a rail override names this content: the same path,
// the same hash or blob, and the same mode if both sides know it.
func (h History) Approves(content Content) bool {
	return h.anyMention(content, content.approvedBy)
}

// ApprovesSigned is like Approves, but trusts only what a signature made with
// key vouches for. With an empty key, nothing is approved.
func (h History) ApprovesSigned(content Content, key string) bool {
	return h.anyMention(content, func(r hashchain.Record) bool {
		vouched, err := hashchain.Parse(r.Vouched(key))
		return err == nil && content.approvedBy(vouched)
	})
}

// anyMention parses only the lines that could name content, so that a long
// ledger costs one search through its bytes.
func (h History) anyMention(content Content, accept func(hashchain.Record) bool) bool {
	clues := []string{content.SHA256, content.Blob}
	if content.Missing {
		clues = []string{":null}"}
	}
	for _, clue := range clues {
		if clue == "" {
			continue
		}
		for _, c := range h.chains {
			for line := range hashchain.LinesWith(c.text, []byte(clue)) {
				if !bytes.Contains(line, []byte(GateRailsBypass)) { // An entry of another gate can name thousands of files.
					continue
				}
				if r, err := hashchain.Parse(line); err == nil && accept(r) {
					return true
				}
			}
		}
	}
	return false
}

func (c Content) approvedBy(r hashchain.Record) bool {
	e := entryOf(r, "", nil)
	path := e.Detail("path")
	// Converting to runes replaces invalid UTF-8 as storing the path did.
	if e.Gate != GateRailsBypass || pattern.Key(path, false) != pattern.Key(string([]rune(c.Path)), false) {
		return false
	}
	hash, named := e.Files[path]
	if c.Missing {
		return named && hash == ""
	}
	if mode := e.Detail("mode"); mode != "" && c.Mode != "" && mode != c.Mode {
		return false
	}
	return c.SHA256 != "" && hash == c.SHA256 || c.Blob != "" && e.Detail("blob") == c.Blob
}

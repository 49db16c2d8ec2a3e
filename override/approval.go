package override

import (
	"bytes"
	"slices"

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

// Approves reports whether an entry approves this content. See [History.Approvals].
func (h History) Approves(content Content) bool { return len(h.Approvals(content)) > 0 }

// ApprovesSigned is like Approves, but trusts only what a signature made with
// key vouches for. With an empty key, nothing is approved.
func (h History) ApprovesSigned(content Content, key string) bool {
	return slices.ContainsFunc(h.Approvals(content), func(e Entry) bool { return e.ApprovesSigned(content, key) })
}

// Approvals returns the rail overrides that name this content: the same path, the
// same hash or blob, and the same mode if both sides know it. Uninstalling the
// hooks approves the files that it leaves, too.
func (h History) Approvals(content Content) (entries []Entry) {
	// Only the lines that could name the content are parsed, so that a long ledger
	// costs one search through its bytes.
	clues := []string{content.SHA256, content.Blob}
	if content.Missing {
		clues = []string{":null"}
	}
	for _, c := range h.chains {
		for _, clue := range slices.DeleteFunc(slices.Clone(clues), func(clue string) bool { return clue == "" }) {
			for line := range hashchain.LinesWith(c.text, []byte(clue)) {
				isListed := slices.ContainsFunc(entries, func(e Entry) bool { return bytes.Equal(e.Line, line) })
				if e := approvalIn(line, c.name); !isListed && e.approves(content) {
					entries = append(entries, e)
				}
			}
		}
	}
	return entries
}

// approvalIn returns the zero Entry for a line of another gate, which can name thousands of files.
func approvalIn(line []byte, segment string) Entry {
	if !bytes.Contains(line, []byte(GateRailsBypass)) && !bytes.Contains(line, []byte(GateHooksRemoved)) {
		return Entry{}
	}
	r, err := hashchain.Parse(line)
	if err != nil {
		return Entry{}
	}
	return entryOf(r, segment, line)
}

// ApprovesSigned reports whether the part of an entry that a signature made with
// key vouches for approves content.
func (e Entry) ApprovesSigned(content Content, key string) bool {
	r, err := hashchain.Parse(e.Line)
	return err == nil && approvalIn(r.Vouched(key), e.Segment).approves(content)
}

func (e Entry) approves(c Content) bool {
	if e.Gate == GateHooksRemoved {
		hash, named := e.Files[c.Path]
		return named && hash == c.SHA256 && c.Missing == (hash == "")
	}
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

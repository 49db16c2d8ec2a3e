package override

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// The kinds of entry that Gatehouse records. ADLC's format calls an entry's kind
// its "gate". Other tools may record other kinds. Tampering, tickets and runs go to the
// private log, but the ledgers of the first release hold such entries.
const (
	GateBuildBypass  = "build-gate-bypass"      // A high-risk build went on in a degraded session.
	GateRailsBypass  = "rails-bypass"           // A person allowed a change to one frozen file.
	GateRailsCheck   = "rails-check"            // A diff passed rails-guard.
	GateRailsTamper  = "rails-tamper"           // A tool call changed a frozen file.
	GateTicketUse    = "ticket-use"             // The active ticket changed.
	GateTicketDone   = "ticket-done"            // A ticket was completed.
	GateHooksRemoved = "hooks-removed"          // The hooks were uninstalled.
	GateLedgerRepair = "ledger-repair"          // Bytes that cannot be in the chain were set aside.
	GateRunMerged    = GateRunPrefix + "merged" // A run merged a ticket, as the commit in its data.
	GateRunPrefix    = "run-"                   // Starts the gate of each piece of a run's evidence.

	gateCutover = "manifest-cutover" // ADLC froze the root file and moved to segments.
)

// An Entry is one line of the ledger.
type Entry struct {
	Gate   string          // The kind of entry, such as GateRailsBypass.
	Ticket string          // Empty if the entry is about no ticket.
	Data   json.RawMessage // An object, or nil. See [Data].
	Files  Files
	Check  *RailsCheck // Only for GateRailsCheck.

	// The rest is set in entries that were read, and ignored by Append.
	Seq     int64
	Time    time.Time
	By      string // Who made it, as git names them. Nothing vouches for this but a signature.
	Branch  string // Where it was made, if that is known.
	Segment string // "root", or the name of a segment's file.
	Line    []byte // As stored, without the line ending.
}

// Files maps paths to the [Hash] of their content, or to "" for a missing file.
type Files map[string]string

// MarshalJSON writes a missing file as null, and no files as {}.
func (f Files) MarshalJSON() ([]byte, error) {
	hashes := make(map[string]*string, len(f))
	for path, hash := range f {
		hashes[path] = nil
		if hash != "" {
			hashes[path] = &hash
		}
	}
	return json.Marshal(hashes)
}

// RailsCheck is what a passed rails-guard records.
type RailsCheck struct {
	Base              string `json:"base"`
	RailsDiffEmpty    bool   `json:"railsDiffEmpty"`
	SuppressionsClean bool   `json:"suppressionsClean"`
	RailFiles         Files  `json:"railFiles"`
}

// Hash returns the hex SHA-256 by which the ledger names content.
func Hash(content []byte) string { return textfile.Hash(content) }

// Data encodes a struct for [Entry.Data]. It panics if details is of a type
// that JSON cannot hold.
func Data[T any](details T) json.RawMessage {
	text, err := json.Marshal(details)
	if err != nil {
		panic(err)
	}
	return text
}

// Detail returns one field of the entry's data as text, or "" if it is absent.
func (e Entry) Detail(name string) string {
	data, _ := hashchain.Parse(e.Data)
	return data.Get(name).String()
}

// fields returns the entry's fields in ADLC's order, without its place in a chain.
func (e Entry) fields(now time.Time, by, branch string) (hashchain.Record, error) {
	if e.Gate == "" {
		return nil, errors.New("an entry needs a gate")
	}
	stored := struct {
		Gate   string `json:"gate"`
		Time   string `json:"ts"`
		By     string `json:"by"`
		Branch string `json:"onBranch,omitempty"`
		Type   string `json:"type,omitempty"`
		Ticket string `json:"ticket,omitempty"`
		*RailsCheck
		Data  json.RawMessage `json:"data,omitempty"`
		Files Files           `json:"files"`
	}{e.Gate, now.UTC().Format("2006-01-02T15:04:05.000Z"), by, branch, "", e.Ticket, e.Check, e.Data, e.Files}
	if e.Check != nil {
		stored.Type = GateRailsCheck
	}
	text, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	return hashchain.Parse(text)
}

// entryOf reads leniently, because other tools' entries have other shapes.
func entryOf(r hashchain.Record, segment string, line []byte) Entry {
	e := Entry{
		Gate: r.Get("gate").Str, Ticket: r.Get("ticket").Str, Files: readFiles(r.Get("files")),
		By: r.Get("by").Str, Branch: r.Get("onBranch").Str, Seq: r.Seq(), Segment: segment, Line: line,
	}
	e.Time, _ = time.Parse(time.RFC3339, r.Get("ts").Str)
	if data := r.Get("data"); data.Exists() {
		e.Data = json.RawMessage(data.Raw)
	}
	if r.Get("type").Str == GateRailsCheck {
		e.Check = &RailsCheck{
			Base:              r.Get("base").Str,
			RailsDiffEmpty:    r.Get("railsDiffEmpty").Bool(),
			SuppressionsClean: r.Get("suppressionsClean").Bool(),
			RailFiles:         readFiles(r.Get("railFiles")),
		}
	}
	return e
}

func readFiles(object gjson.Result) Files {
	var files Files
	object.ForEach(func(path, hash gjson.Result) bool {
		if path.Type == gjson.String && (hash.Str != "" || hash.Type == gjson.Null) {
			if files == nil {
				files = Files{}
			}
			files[path.Str] = hash.Str
		}
		return true
	})
	return files
}

// Authentic reports whether an entry that was read has a signature that
// verifies with key. It is false for an empty key.
func (e Entry) Authentic(key string) bool {
	r, err := hashchain.Parse(e.Line)
	return err == nil && r.Vouched(key) != nil
}

package override

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gatehouse/gatehouse/internal/canonjson"
)

// A tip is the end of a chain, where the next entry goes. The zero value is an
// empty root.
type tip struct {
	line    []byte // The last entry, or nil.
	seq     int64
	signed  bool   // Whatever follows must be signed.
	opening record // The fields that a segment's first entry must carry.
	added   []byte // The lines that add and move have made.
}

var (
	errNoKey    = errors.New("the ledger is signed, and " + EnvKey + " is not set")
	errWrongKey = errors.New("a signature in the ledger does not verify with this " + EnvKey)
	errUnsigned = errors.New("an unsigned entry cannot follow signed ones, and nothing vouches for it")
)

func (t *tip) advance(line []byte, r record) {
	t.line, t.seq, t.opening = line, r.seq(), nil
	t.signed = t.signed || r.sigVersion() != unsigned
}

// misfit says why r cannot be the next entry, or returns "".
func (t *tip) misfit(r record) string {
	switch prev := r.get("prev"); {
	case t.line == nil && prev.Raw != "null":
		return "first entry prev must be null"
	case t.line != nil && !hashNames(prev.Str, t.line):
		return reasonPrev
	case t.line == nil && r.seq() != 1:
		return "first entry seq must be 1"
	case r.seq() <= t.seq:
		return "seq not monotonically increasing"
	}
	return ""
}

// hashNames reports whether hash is that of line. In a checkout with CRLF,
// ADLC hashes the carriage return too.
func hashNames(hash string, line []byte) bool {
	return hash == Hash(line) || hash == Hash(append(slices.Clip(line), '\r'))
}

// add chains a new entry, and signs it if there is a key.
func (t *tip) add(content record, key string) error {
	switch {
	case key != "":
		t.link(content, key, allFields)
	case t.signed:
		return errNoKey
	default:
		t.link(content, "", unsigned)
	}
	return nil
}

// move chains an entry that was written somewhere else. It signs only an entry
// whose signature verifies, and only the fields which that signature covered.
func (t *tip) move(line []byte, key string) error {
	r, err := parseRecord(line)
	if err != nil {
		return err
	}
	version := r.sigVersion()
	switch {
	case version == unsigned && t.signed:
		return fmt.Errorf("entry %d: %w", r.seq(), errUnsigned)
	case version != unsigned && key != "" && r.vouched(key) == nil:
		return errWrongKey
	case t.misfit(r) == "" && r.get("anchor").Raw == t.opening.get("anchor").Raw:
		t.put(line, r)
	case version != unsigned && key == "":
		return errNoKey
	default:
		t.link(r.content(), key, version)
	}
	return nil
}

func (t *tip) link(content record, key string, version sigVersion) {
	prev := "null"
	if t.line != nil {
		prev = `"` + Hash(t.line) + `"`
	}
	r := slices.Concat(record{}.with("seq", strconv.FormatInt(t.seq+1, 10)), content, t.opening).with("prev", prev)
	if version != unsigned {
		r = r.sign(key, version)
	}
	t.put([]byte(r.compact(canonjson.AsStored)), r)
}

func (t *tip) put(line []byte, r record) {
	t.added = appendLine(t.added, line)
	t.advance(line, r)
}

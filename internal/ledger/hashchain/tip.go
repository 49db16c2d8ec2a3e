package hashchain

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// A Tip is the end of a chain, where the next entry goes. The zero value is an
// empty root.
type Tip struct {
	Line    []byte // The last entry, or nil.
	Last    Record // The same, parsed.
	Signed  bool   // Whatever follows must be signed.
	Opening Record // The fields that a segment's first entry must carry.
	Added   []byte // The lines that Add and Move have made.
}

// EnvKey is the variable that holds the signing key.
const EnvKey = "ADLC_MANIFEST_KEY"

// The reasons for which signing can prevent an entry from being added.
var (
	ErrNoKey    = errors.New("the ledger is signed, and " + EnvKey + " is not set")
	ErrWrongKey = errors.New("a signature in the ledger does not verify with this " + EnvKey)
	ErrUnsigned = errors.New("an unsigned entry cannot follow signed ones, and nothing vouches for it")
)

// TipOf returns the end of a chain's text, which it does not check.
func TipOf(text []byte) *Tip {
	t := &Tip{}
	if _, line := CutLastLine(text); line != nil {
		last, _ := Parse(line)
		t.advance(line, last)
	}
	return t
}

func (t *Tip) advance(line []byte, r Record) {
	t.Line, t.Last, t.Opening = line, r, nil
	t.Signed = t.Signed || r.sigVersion() != unsigned
}

// whyNotNext says why r cannot be the next entry, or returns "".
func (t *Tip) whyNotNext(r Record) string {
	switch prev := r.Get("prev"); {
	case t.Line == nil && prev.Raw != "null":
		return "first entry prev must be null"
	case t.Line != nil && !HashNames(prev.Str, t.Line):
		return ReasonPrev
	case t.Line == nil && r.Seq() != 1:
		return "first entry seq must be 1"
	case r.Seq() <= t.Last.Seq():
		return "seq not monotonically increasing"
	}
	return ""
}

// HashNames reports whether hash is that of line. In a checkout with CRLF,
// ADLC hashes the carriage return too.
func HashNames(hash string, line []byte) bool {
	return hash == textfile.Hash(line) || hash == textfile.Hash(append(slices.Clip(line), '\r'))
}

// Add chains a new entry, and signs it if there is a key.
func (t *Tip) Add(content Record, key string) error {
	switch {
	case key != "":
		t.link(content, key, allFields)
	case t.Signed:
		return ErrNoKey
	default:
		t.link(content, "", unsigned)
	}
	return nil
}

// Move chains an entry that was written somewhere else. It signs only an entry
// whose signature verifies, and only the fields which that signature covered.
func (t *Tip) Move(line []byte, key string) error {
	r, err := Parse(line)
	if err != nil {
		return err
	}
	version := r.sigVersion()
	switch {
	case version == unsigned && t.Signed:
		return fmt.Errorf("entry %d: %w", r.Seq(), ErrUnsigned)
	case version != unsigned && key != "" && r.Vouched(key) == nil:
		return ErrWrongKey
	case t.whyNotNext(r) == "" && r.Get("anchor").Raw == t.Opening.Get("anchor").Raw:
		t.put(line, r)
	case version != unsigned && key == "":
		return ErrNoKey
	default:
		t.link(r.content(), key, version)
	}
	return nil
}

func (t *Tip) link(content Record, key string, version sigVersion) {
	prev := "null"
	if t.Line != nil {
		prev = `"` + textfile.Hash(t.Line) + `"`
	}
	r := slices.Concat(Record{}.With("seq", strconv.FormatInt(t.Last.Seq()+1, 10)), content, t.Opening).With("prev", prev)
	if version != unsigned {
		r = r.sign(key, version)
	}
	t.put([]byte(r.compact(canonjson.AsStored)), r)
}

func (t *Tip) put(line []byte, r Record) {
	t.Added = AppendLine(t.Added, line)
	t.advance(line, r)
}

// Package hashchain reads, checks and extends one file of the ledger: lines of
// JSON, each of which holds the hash of the one before it and may be signed.
// What the entries mean, and which files there are, is for package override.
package hashchain

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// A Record is an entry's fields in their stored order. It keeps the fields
// that we do not know, which signatures cover too.
type Record []field

// A field keeps both its name and its value as written.
type field struct{ name, value gjson.Result }

var errMalformed = errors.New("malformed JSON")

// Parse reads one line.
func Parse(line []byte) (Record, error) {
	if err := textfile.CheckJSON(line); errors.Is(err, textfile.ErrTooDeep) {
		return nil, fmt.Errorf("%w: %w", errMalformed, textfile.ErrTooDeep)
	} else if err != nil {
		return nil, errMalformed
	}
	object := gjson.ParseBytes(line)
	if !object.IsObject() {
		return nil, errors.New("not a JSON object")
	}
	r := make(Record, 0, 10)
	object.ForEach(func(name, value gjson.Result) bool {
		r = append(r, field{name, value})
		return true
	})
	return r, nil
}

// Get returns the last field of that name, as JavaScript would.
func (r Record) Get(name string) gjson.Result {
	for i := len(r) - 1; i >= 0; i-- {
		if r[i].name.Str == name {
			return r[i].value
		}
	}
	return gjson.Result{}
}

// With appends a field, given its value's JSON. The name needs no escaping.
func (r Record) With(name, value string) Record {
	return append(r, field{gjson.Parse(`"` + name + `"`), gjson.Parse(value)})
}

func (r Record) without(names ...string) Record {
	return slices.DeleteFunc(slices.Clone(r), func(f field) bool { return slices.Contains(names, f.name.Str) })
}

func (r Record) compact(order canonjson.Order) string {
	text := []byte{'{'}
	for i, f := range r {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, f.name.Raw...), ':'), f.value.Raw...)
	}
	return canonjson.Compact(string(append(text, '}')), order)
}

// Seq returns 0 unless the record has a positive whole number there.
func (r Record) Seq() int64 {
	seq := r.Get("seq")
	if seq.Type != gjson.Number || seq.Num < 1 || seq.Num >= 1<<53 || seq.Num != float64(seq.Int()) {
		return 0
	}
	return seq.Int()
}

// content drops the fields that only tie the entry to its place in a chain.
// What is left stays the same when a merge moves the entry.
func (r Record) content() Record {
	content := r.without("seq", "prev", "sig", "sigVersion")
	if r.Get("anchor").Exists() {
		return content.without("anchor", "branch")
	}
	return content
}

// Identity is equal for two lines exactly when they have the same content. It
// is "" for a line that is no entry.
func Identity(line []byte) string {
	r, err := Parse(line)
	if err != nil {
		return ""
	}
	return r.content().compact(canonjson.ByUTF16)
}

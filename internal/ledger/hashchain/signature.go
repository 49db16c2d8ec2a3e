package hashchain

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
)

// A sigVersion says which fields a signature covers.
type sigVersion int

const (
	unsigned    sigVersion = iota
	fixedFields            // ADLC's version 1.
	allFields              // ADLC's version 2.
)

func (r Record) sigVersion() sigVersion {
	switch {
	case r.Get("sig").Type == gjson.Null:
		return unsigned
	case r.Get("sigVersion").Num == 2:
		return allFields
	default:
		return fixedFields
	}
}

// signedText returns the JSON that a signature of this version covers.
func (r Record) signedText(version sigVersion) string {
	if version == allFields {
		return r.without("sig").compact(canonjson.ByUTF16)
	}
	var covered Record
	for _, name := range []string{"seq", "gate", "ts", "ticket", "data", "files", "prev"} {
		if value := r.Get(name); value.Exists() {
			covered = covered.With(name, value.Raw)
		}
	}
	return covered.compact(canonjson.AsStored)
}

func (r Record) sign(key string, version sigVersion) Record {
	if version == allFields {
		r = r.With("sigVersion", "2")
	}
	return r.With("sig", `"`+signature(key, r.signedText(version))+`"`)
}

// Vouched returns the text that the record's signature vouches for, or nil if
// it has none that verifies with key.
func (r Record) Vouched(key string) []byte {
	version := r.sigVersion()
	if key == "" || version == unsigned {
		return nil
	}
	text := r.signedText(version)
	if !hmac.Equal([]byte(signature(key, text)), []byte(r.Get("sig").Str)) {
		return nil
	}
	return []byte(text)
}

func signature(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// Signed reports whether the record has a signature, right or wrong.
func (r Record) Signed() bool { return r.sigVersion() != unsigned }

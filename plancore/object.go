package plancore

import (
	"math"
	"slices"

	"github.com/tidwall/gjson"
)

// An object reads the fields of one JSON object. A value of the wrong type
// becomes a problem and a zero value; null counts as absent.
type object struct {
	*faults
	prefix  string // put before a key to name its field
	known   []string
	values  []gjson.Result // parallel to known
	unknown []member
}

// A member is a key and its JSON text.
type member struct{ key, raw string }

// open indexes an object's known keys. It reports a repeated key, and an
// unknown key that looks like a typo for a known one that is absent, because
// ignoring either would silently drop what the author wrote.
func open(value gjson.Result, f *faults, prefix string, known ...string) object {
	o := object{faults: f, prefix: prefix, known: known, values: make([]gjson.Result, len(known))}
	if !value.IsObject() {
		return o
	}
	for key, value := range value.ForEach {
		i := slices.Index(known, key.Str)
		if i < 0 {
			o.unknown = append(o.unknown, member{key.Str, value.Raw})
			continue
		}
		if o.values[i].Exists() {
			f.add(prefix+key.Str, "%s%s is given twice", prefix, key.Str)
		}
		o.values[i] = value
	}
	for _, m := range o.unknown {
		if name := nearest(m.key, known); name != "" && (!o.get(name).Exists() || bare(m.key) == bare(name)) {
			f.add(prefix+m.key, "unknown key %q: did you mean %q?", prefix+m.key, name)
		}
	}
	return o
}

func (o object) get(key string) gjson.Result { return o.values[slices.Index(o.known, key)] }

// other returns the JSON of a key for which no typo is suspected, or "".
func (o object) other(key string) string {
	for _, m := range o.unknown {
		if m.key == key {
			return m.raw
		}
	}
	return ""
}

func (o object) has(key string) bool { return o.get(key).Type != gjson.Null }

func (o object) mustBe(key, want string) {
	o.add(o.prefix+key, "%s%s must be %s, not %s", o.prefix, key, want, describe(o.get(key)))
}

func (o object) text(key, fallback string) string {
	if value := o.get(key); value.Type == gjson.String {
		return value.Str
	}
	if o.has(key) {
		o.mustBe(key, "a string")
	}
	return fallback
}

// texts returns nil for an absent key and an empty slice for [].
func (o object) texts(key string) []string {
	if !o.has(key) {
		return nil
	}
	if !o.get(key).IsArray() {
		o.mustBe(key, "an array of strings")
		return nil
	}
	list := []string{}
	for _, item := range o.get(key).ForEach {
		if item.Type != gjson.String {
			o.add(o.prefix+key, "%s%s must be an array of strings, but holds %s", o.prefix, key, describe(item))
			return nil
		}
		list = append(list, item.Str)
	}
	return list
}

// count returns a whole number of at least 1, or 0 if there is none.
func (o object) count(key string) int {
	n, ok := asCount(o.get(key))
	if !ok && o.has(key) {
		o.mustBe(key, "a positive whole number")
	}
	return n
}

// amount returns a positive number, or 0 if there is none.
func (o object) amount(key string) float64 {
	if n := o.get(key).Num; n > 0 && !math.IsInf(n, 0) {
		return n
	}
	if o.has(key) {
		o.mustBe(key, "a positive number")
	}
	return 0
}

func asCount(value gjson.Result) (int, bool) {
	if value.Type != gjson.Number || value.Num < 1 || value.Num > math.MaxInt32 || value.Num != math.Trunc(value.Num) {
		return 0, false
	}
	return int(value.Num), true
}

func (o object) child(key string, known ...string) object {
	if o.has(key) && !o.get(key).IsObject() {
		o.mustBe(key, "an object")
	}
	return open(o.get(key), o.faults, o.prefix+key+".", known...)
}

// describe names a value briefly, for a message about its type.
func describe(value gjson.Result) string {
	switch {
	case value.IsArray():
		return "an array"
	case value.IsObject():
		return "an object"
	case value.Type == gjson.String:
		return "a string"
	}
	return value.Raw
}

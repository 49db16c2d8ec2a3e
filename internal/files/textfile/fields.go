package textfile

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ParseJSON decodes and checks a JSON file's bytes.
func ParseJSON(data []byte) (gjson.Result, error) {
	text := Decode(data)
	if err := CheckJSON(text); err != nil {
		return gjson.Result{}, err
	}
	return gjson.ParseBytes(text), nil
}

// A Field is one member of a JSON object.
type Field struct {
	Name  string
	Value gjson.Result
}

// Fields are an object's members, in order. Of a repeated name the last counts,
// as in JavaScript.
type Fields []Field

// FieldsOf returns the members of value, or none if it is not an object.
func FieldsOf(value gjson.Result) Fields {
	if !value.IsObject() {
		return nil
	}
	fields := make(Fields, 0, 8)
	for name, member := range value.ForEach {
		fields = append(fields, Field{name.Str, member})
	}
	return fields
}

// Exact returns the member with exactly that name.
func (f Fields) Exact(name string) gjson.Result {
	return f.last(func(other string) bool { return other == name })
}

// Get returns the member with that name, else one whose name differs only in
// letter case, surrounding spaces, or underscores and hyphens.
func (f Fields) Get(name string) gjson.Result {
	if value := f.Exact(name); value.Exists() {
		return value
	}
	return f.last(func(other string) bool { return SameName(other, name) })
}

// SameName reports whether a typed key means name, as "Mutates_Identity" means
// "mutatesIdentity". A leading underscore marks a key as a note, and does count.
func SameName(typed, name string) bool {
	typed = strings.TrimSpace(typed)
	return !strings.HasPrefix(typed, "_") && strings.EqualFold(joined(typed), joined(name)) || typed == name
}

func joined(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")
}

func (f Fields) last(matches func(name string) bool) gjson.Result {
	for i := range slices.Backward(f) {
		if matches(f[i].Name) {
			return f[i].Value
		}
	}
	return gjson.Result{}
}

// Strings returns an array of strings. Null and a missing value are empty.
func Strings(value gjson.Result) (list []string, ok bool) {
	if !value.IsArray() {
		return nil, value.Type == gjson.Null
	}
	for _, item := range value.ForEach {
		if item.Type != gjson.String {
			return nil, false
		}
		list = append(list, item.Str)
	}
	return list, true
}

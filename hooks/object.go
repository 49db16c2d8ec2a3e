package hooks

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// An object is a JSON object split into its members in one pass, since a
// payload may hold a whole file. Keys match in any letter case.
type object struct {
	fields textfile.Fields
	err    error // the first member that had the wrong type
}

func newObject(value gjson.Result) *object { return &object{fields: textfile.FieldsOf(value)} }

// get returns the first of the named members that is not null.
func (o *object) get(names ...string) gjson.Result {
	for _, name := range names {
		for i := len(o.fields) - 1; i >= 0; i-- { // as in JavaScript, the last duplicate wins
			if strings.EqualFold(o.fields[i].Name, name) && o.fields[i].Value.Type != gjson.Null {
				return o.fields[i].Value
			}
		}
	}
	return gjson.Result{}
}

func (o *object) has(names ...string) bool { return o.get(names...).Exists() }

func (o *object) text(names ...string) string {
	for _, name := range names {
		value := o.get(name)
		if value.Exists() && value.Type != gjson.String && o.err == nil {
			o.err = fmt.Errorf("%q in the hook's input is not a string", name)
		}
		if value.Str != "" {
			return value.Str
		}
	}
	return ""
}

// Package canonjson prints JSON exactly as JavaScript's JSON.stringify does,
// which ADLC's hashes and signatures depend on. Input must be valid JSON.
package canonjson

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

// An Order arranges the keys of every object. In each order, keys that are
// array indices come first, by value, as they do in a JavaScript object.
type Order int

// The orders that ADLC uses.
const (
	ByBytes  Order = iota // tickets
	ByUTF16               // ledger signatures, version 2
	AsStored              // ledger lines, and signatures of version 1
)

// Compact returns raw without spaces.
func Compact(raw string, order Order) string {
	p := printer{order: order}
	p.value(gjson.Parse(raw), "")
	return string(p.out)
}

// Pretty returns raw indented by two spaces, with a final newline.
func Pretty(raw string, order Order) string {
	p := printer{order: order, indent: "  "}
	p.value(gjson.Parse(raw), "\n")
	return string(p.out) + "\n"
}

type printer struct {
	out    []byte
	order  Order
	indent string
}

// value prints v; margin starts a new line at v's own depth.
func (p *printer) value(v gjson.Result, margin string) {
	switch {
	case v.IsObject():
		p.object(v, margin)
	case v.IsArray():
		p.array(v, margin)
	case v.Type == gjson.String:
		p.out = appendLiteral(p.out, v.Raw)
	case v.Type == gjson.Number:
		p.out = append(p.out, number(v.Raw)...)
	default:
		p.out = append(p.out, v.Raw...)
	}
}

func (p *printer) array(v gjson.Result, margin string) {
	p.out = append(p.out, '[')
	inner := margin + p.indent
	for _, element := range v.ForEach {
		p.out = append(p.out, inner...)
		p.value(element, inner)
		p.out = append(p.out, ',')
	}
	p.end(margin, ']')
}

func (p *printer) object(v gjson.Result, margin string) {
	list := members(v)
	sort.SliceStable(list, func(i, j int) bool { return p.order.before(list[i].name, list[j].name) })
	p.out = append(p.out, '{')
	inner := margin + p.indent
	for _, m := range list {
		p.out = append(appendLiteral(append(p.out, inner...), m.literal), ':')
		if p.indent != "" {
			p.out = append(p.out, ' ')
		}
		p.value(m.value, inner)
		p.out = append(p.out, ',')
	}
	p.end(margin, '}')
}

// end closes an array or object, in place of the comma after its last member.
func (p *printer) end(margin string, closer byte) {
	if last := len(p.out) - 1; p.out[last] == ',' {
		p.out = append(p.out[:last], margin...)
	}
	p.out = append(p.out, closer)
}

// A member is an object's key, decoded and as written, and its value.
type member struct {
	name, literal string
	value         gjson.Result
}

// members lists what an object holds. A repeated key keeps its first place and its last value.
func members(object gjson.Result) []member {
	var list []member
	places := map[string]int{}
	for key, value := range object.ForEach {
		if i, repeated := places[key.Str]; repeated {
			list[i].value = value
			continue
		}
		places[key.Str] = len(list)
		list = append(list, member{key.Str, key.Raw, value})
	}
	return list
}

func (o Order) before(a, b string) bool {
	switch x, y := arrayIndex(a), arrayIndex(b); {
	case x != y || o == AsStored:
		return x < y
	case o == ByUTF16:
		return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))) < 0
	}
	return a < b
}

// arrayIndex returns the index that key spells, or a number past every index.
func arrayIndex(key string) uint64 {
	if key == "0" || key != "" && '1' <= key[0] && key[0] <= '9' {
		if n, err := strconv.ParseUint(key, 10, 32); err == nil {
			return n
		}
	}
	return math.MaxUint32
}

func number(raw string) string {
	f, _ := strconv.ParseFloat(raw, 64) // Out of range is infinite, as in JavaScript.
	switch size := math.Abs(f); {
	case math.IsInf(f, 0):
		return "null"
	case f == 0:
		return "0"
	case size < 1e-6 || size >= 1e21:
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Package canonjson prints JSON exactly as JavaScript's JSON.stringify does,
// which ADLC's hashes and signatures depend on. Input must be valid JSON.
package canonjson

import (
	"cmp"
	"math"
	"slices"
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

// A member is a key and its value; an array's members have no key.
type member struct{ key, value gjson.Result }

// value prints v; margin starts a new line at v's own depth.
func (p *printer) value(v gjson.Result, margin string) {
	switch {
	case v.IsObject():
		p.container('{', p.arrange(members(v)), '}', margin)
	case v.IsArray():
		p.container('[', members(v), ']', margin)
	case v.Type == gjson.String:
		p.out = appendLiteral(p.out, v.Raw)
	case v.Type == gjson.Number:
		p.out = append(p.out, number(v.Raw)...)
	default:
		p.out = append(p.out, v.Raw...)
	}
}

func (p *printer) container(opener byte, list []member, closer byte, margin string) {
	p.out = append(p.out, opener)
	inner := margin + p.indent
	for i, m := range list {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		p.out = append(p.out, inner...)
		if opener == '{' {
			p.out = append(appendLiteral(p.out, m.key.Raw), ':')
			if p.indent != "" {
				p.out = append(p.out, ' ')
			}
		}
		p.value(m.value, inner)
	}
	if len(list) > 0 {
		p.out = append(p.out, margin...)
	}
	p.out = append(p.out, closer)
}

// members lists what v holds. A repeated key keeps its first place and its last value.
func members(v gjson.Result) []member {
	var list []member
	places := map[string]int{}
	for key, value := range v.ForEach {
		if key.Type == gjson.String {
			if i, repeated := places[key.Str]; repeated {
				list[i].value = value
				continue
			}
			places[key.Str] = len(list)
		}
		list = append(list, member{key, value})
	}
	return list
}

func (p *printer) arrange(list []member) []member {
	slices.SortStableFunc(list, func(x, y member) int {
		a, b := x.key.Str, y.key.Str
		if byIndex := cmp.Compare(arrayIndex(a), arrayIndex(b)); byIndex != 0 || p.order == AsStored {
			return byIndex
		}
		if p.order == ByUTF16 {
			return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
		}
		return strings.Compare(a, b)
	})
	return list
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

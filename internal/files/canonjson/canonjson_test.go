package canonjson

import (
	"encoding/json"
	"testing"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// The wanted texts are what Node's JSON.stringify prints.
func TestCompact(t *testing.T) {
	for _, c := range []struct {
		order     Order
		raw, want string
	}{
		{ByBytes, ` { "b" : [ ], "a": {}, "10": 1, "9": 2, "01": 3, "4294967295": 4} `, `{"9":2,"10":1,"01":3,"4294967295":4,"a":{},"b":[]}`},
		{AsStored, `{"b":1,"a":2,"1":3,"b":4}`, `{"1":3,"b":4,"a":2}`},
		{ByBytes, `{"😀":1,"～":2}`, `{"～":2,"😀":1}`},
		{ByUTF16, `{"～":2,"😀":1}`, `{"😀":1,"～":2}`},
		{ByBytes, `[1.0, -0, 1e21, 1e20, 1E-7, 0.000001, 1.5e-10, 1e999, 12345678901234567890]`, `[1,0,1e+21,100000000000000000000,1e-7,0.000001,1.5e-10,null,12345678901234567000]`},
		{ByBytes, `"\u003c\/\u2028\u007f\u0001\u0009\"\\\ud83d\ude00\uD83Dx"`, "\"</\u2028\x7f\\u0001\\t\\\"\\\\😀\\ud83dx\""},
	} {
		if got := Compact(c.raw, c.order); got != c.want {
			t.Errorf("Compact(%s)\n got %s\nwant %s", c.raw, got, c.want)
		}
	}
}

func TestPretty(t *testing.T) {
	want := "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": null\n}\n"
	if got := Pretty(`{"b":null,"a":[1,{}]}`, ByBytes); got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzOneEncoding(f *testing.F) {
	f.Add(`{"b":[1e21,"\ud800\n"],"0":{"é":-0.5}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		if textfile.CheckJSON([]byte(raw)) != nil {
			return
		}
		once := Compact(raw, ByBytes)
		if !json.Valid([]byte(once)) || Compact(Pretty(once, ByUTF16), ByBytes) != once {
			t.Fatalf("%s is not stable", once)
		}
	})
}

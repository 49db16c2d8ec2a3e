package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestParseJSONReadsEveryMarkedEncoding(t *testing.T) {
	for _, data := range []string{"\xef\xbb\xbf\"é\"\r\n", "\xff\xfe\"\x00\xe9\x00\"\x00", "\xfe\xff\x00\"\x00\xe9\x00\""} {
		if value, err := ParseJSON([]byte(data)); err != nil || value.Str != "é" {
			t.Errorf("ParseJSON(%q) = %q, %v", data, value.Str, err)
		}
	}
}

func TestCheckJSONNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n \"é\": 1,\n}": "line 3, column 1", " \n": "empty", "\"caf\xe9\"": "line 1, column 5: the text is not UTF-8",
		"{\x00}\x00": "NUL", strings.Repeat("[", 1e6): "limit of 200 levels",
		"[1,\n]": "remove the comma", "// a\n{}": "comments", "```json\n{}\n```": "Markdown fence", "{“a”: 1}": "straight double quotes",
		"[\n<<<<<<< HEAD\n": "line 2, column 1: not valid JSON: it has an unresolved merge conflict", "[1 2]": "invalid character '2'",
	} {
		if err := CheckJSON([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("CheckJSON(%.20q) = %v, want %q", text, err, want)
		}
	}
	if err := CheckJSON([]byte(`"\"` + strings.Repeat("[", 300) + `"`)); err != nil {
		t.Errorf("brackets in a string: %v", err)
	}
}

func TestReadRefusesPastTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big")
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadBytes(path); data == nil || err != nil {
		t.Errorf("an empty file gives %v, %v; nil stands for a missing one", data, err)
	}
	if err := os.Truncate(path, MaxSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

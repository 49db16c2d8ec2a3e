package override

import (
	"strings"
	"testing"
)

func TestApprovalNamesOneContent(t *testing.T) {
	one, two := Hash([]byte("one")), Hash([]byte("two"))
	l := scratch(t, sampleKey)
	must(t, l.Append(
		RailEntry("T1", Content{Path: "é <a>.js", SHA256: one, Mode: "100644", Blob: "b10b"}, two),
		RailEntry("T1", Content{Path: "gone", Missing: true, Mode: "000000"}, ""),
		RailEntry("T1", Content{Path: "unknown"}, ""),
		RailEntry("T1", Content{Path: "submodule", Mode: "160000", Blob: "c0de"}, ""),
		RailEntry("T1", Content{Path: "latin\xe9", SHA256: one}, ""),
		Entry{Gate: GateRailsTamper, Files: Files{"tampered": one}, Data: []byte(`{"path":"tampered"}`)}))
	h := l.history(t)
	for content, want := range map[Content]bool{
		{Path: "é <a>.js", SHA256: one}:                 true,
		{Path: "e\u0301 <a>.js", SHA256: one}:           true,
		{Path: "é <a>.js", SHA256: two, Blob: "b10b"}:   true,
		{Path: "é <a>.js", SHA256: one, Mode: "100755"}: false,
		{Path: "é <a>.js", SHA256: two}:                 false,
		{Path: "é <a>.js", Missing: true}:               false,
		{Path: "é <a>.js"}:                              false,
		{Path: "other", SHA256: one, Blob: "b10b"}:      false,
		{Path: "gone", Missing: true}:                   true,
		{Path: "gone", SHA256: one}:                     false,
		{Path: "unknown"}:                               false,
		{Path: "unknown", Missing: true}:                false,
		{Path: "submodule", Blob: "c0de"}:               true,
		{Path: "latin\xe9", SHA256: one}:                true,
		{Path: "tampered", SHA256: one}:                 false,
	} {
		if h.Approves(content) != want || h.ApprovesSigned(content, sampleKey) != want {
			t.Errorf("%+v: want %v", content, want)
		}
		if h.ApprovesSigned(content, "other") || h.ApprovesSigned(content, "") {
			t.Errorf("%+v is approved without the key", content)
		}
	}
}

// JavaScript keeps the last of two equal keys, so a signature ignores the first.
func TestRepeatedKeyBorrowsNoSignature(t *testing.T) {
	l := scratch(t, sampleKey)
	must(t, l.Append(RailEntry("", Content{Path: "a", SHA256: Hash(nil)}, "")))
	l.store(t, RootFile, strings.Replace(l.load(t, RootFile), `"data":{`, `"data":{"blob":"b10b","path":"b"},"data":{"path":"b",`, 1))
	h := l.history(t)
	if h.ApprovesSigned(Content{Path: "b", SHA256: Hash(nil), Blob: "b10b"}, sampleKey) || h.Entries()[0].Detail("path") != "a" {
		t.Error("a shadowed key was read")
	}
}

func TestRailsBypass(t *testing.T) {
	for value, want := range map[string]string{
		"": "", "0": "", "False": "", "no": "", "OFF": "",
		"1": "tests/a.py src/b.go", "tests/**": "tests/a.py", `.\tests\`: "tests/a.py", "**/*.go": "src/b.go", "true": "",
		"*": "error", "**": "error", "**/*": "error", "./**": "error", "{*,**}": "error", "**/*.*": "error", ".": "error", "{a,b": "error",
	} {
		t.Setenv(EnvRailsBypass, value)
		bypass, err := RailsBypass()
		var got []string
		for _, path := range []string{"tests/a.py", "src/b.go"} {
			if bypass.Covers(path, false) {
				got = append(got, path)
			}
		}
		if err != nil {
			got = append(got, "error")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestBuildGateBypassIsOnlyOne(t *testing.T) {
	for value, want := range map[string]bool{"1": true, "": false, "0": false, "true": false} {
		if t.Setenv(EnvBuildGateBypass, value); BuildGateBypass() != want {
			t.Errorf("%q: want %v", value, want)
		}
	}
}

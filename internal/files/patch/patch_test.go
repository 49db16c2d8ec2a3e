package patch

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"every operation", "*** Begin Patch\n*** Add File: new.txt\n+a\n*** Update File: a.txt\n*** Move to: sub/b.txt\n@@\n-1\n+2\n*** Delete File: old one.txt\n*** End Patch\n", "0 new.txt|1 a.txt sub/b.txt|2 old one.txt"},
		{"CRLF", "*** Begin Patch\r\n*** Delete File: a\r\n*** End Patch\r\n", "2 a"},
		{"in a here-document", "<<'EOF'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nEOF", "2 a"},
		{"indented header", "*** Begin Patch\n*** Add File: a\n+x\n  *** Add File: b\n+y\n*** End Patch", "0 a|0 b"},
		{"header as content", "*** Begin Patch\n*** Update File: a\n *** Delete File: b\n+*** Add File: c\n*** End Patch", "1 a"},
		{"no file", "*** Begin Patch\n*** End Patch", "error"},
		{"no path", "*** Begin Patch\n*** Add File: \n*** End Patch", "error"},
	} {
		files, err := Parse(c.text)
		var got []string
		for _, f := range files {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%d %s %s", f.Op, f.Path, f.MoveTo)))
		}
		if err != nil {
			got = []string{"error"}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestApply(t *testing.T) {
	for _, c := range []struct{ section, before, want string }{
		{"*** Add File: a\n+one\n+\n+two", "old\n", "one\n\ntwo\n"},
		{"*** Update File: a\n@@\n a\n-b\n+B\n@@\n-d\n+D", "a\nb\nc\nd", "a\nB\nc\nD\n"},
		{"*** Update File: a\n@@ two\n-x\n+y", "one\nx\ntwo\nx\n", "one\nx\ntwo\ny\n"},
		{"*** Update File: a\n@@\n-x\n+y\n*** End of File", "x\nx\n", "x\ny\n"},
		{"*** Update File: a\n@@\n+last", "a\n", "a\nlast\n"},
		{"*** Update File: a\n@@\n-absent\n+y", "x\n", "unknown"},
	} {
		files, err := Parse("*** Begin Patch\n" + c.section + "\n*** End Patch\n")
		if err != nil {
			t.Fatal(err)
		}
		got, known := files[0].Apply([]byte(c.before))
		if !known {
			got = []byte("unknown")
		}
		if string(got) != c.want {
			t.Errorf("%q: got %q, want %q", c.section, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ x\n-1\n+2\n*** End of File\n*** Add File: c\n+3\n*** End Patch", "x\n1\n")
	f.Fuzz(func(t *testing.T, text, content string) {
		files, err := Parse(text)
		if (err == nil) == (len(files) == 0) {
			t.Fatalf("%d files with error %v", len(files), err)
		}
		for _, file := range files {
			if file.Path == "" || !strings.Contains(text, file.Path) {
				t.Fatalf("path %q is not in the patch", file.Path)
			}
			file.Apply([]byte(content))
		}
	})
}

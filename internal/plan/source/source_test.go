package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// pdfOf returns a PDF with one page for each stream of drawing operators.
func pdfOf(pages ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"}
	kids := ""
	for _, page := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents %d 0 R >>", len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(page), page))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] >>", len(pages), kids)
	file, offsets := "%PDF-1.4\n", ""
	for i, object := range objects {
		offsets += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file + fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[1]d /Root 1 0 R >>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, offsets, len(file))
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"marked.md", "\uFEFF# Title\r\ntext\r\n", "# Title\ntext\n"},
		{"wide.TXT", "\xff\xfea\x00\xe9\x00", "aé"},
		{"latin.csv", "caf\xe9", "is not UTF-8 text"},
		{"blank.md", " \n", "is empty"},
		{"lines.pdf", pdfOf(
			`BT /F 12 Tf 72 700 Td (Task 1: caf\351) Tj 0 -14 Td (Files: ) Tj 30 0 Td [(src/) 20 (a.js)] TJ ET`,
			`BT /F 12 Tf 1 0 0 1 72 700 Tm [(Task) -333 (2:)] TJ 40 0 Td (b) Tj 14 TL (next) ' ET`,
		), "Task 1: café\nFiles: src/a.js\nTask 2: b\nnext\n"},
		{"scan.pdf", pdfOf("0 0 10 10 re f"), "holds no text"},
		{"codes.pdf", pdfOf("BT /F 12 Tf <010203> Tj ET"), "cannot decode the PDF's fonts"},
		{"name.pdf", pdfOf(`BT /F 12 Tf (Add the many settings to src/con\001g.js) Tj ET`), `fonts in "src/con�g.js"`},
		{"symbol.pdf", pdfOf(`BT /F 12 Tf (Add the many settings \001 a.js) Tj ET`), "Add the many settings \uFFFD a.js\n"},
		{"numbered.pdf", pdfOf(`BT /F 12 Tf 14 TL (a.js,) Tj (1) ' ET`, `BT /F 12 Tf (b.js) Tj ET`), "a.js,\nb.js\n"},
		{"wrapped.pdf", pdfOf(`BT /F 12 Tf 14 TL (1.Add src/a-) Tj (b/c.js, my-) ' (d.js, src/) ' (e.js, docs/) ' (Files:) ' (lib/) ' (f.js) ' ET`),
			"1. Add src/a-b/c.js, my-d.js, src/e.js, docs/\nFiles:\nlib/\nf.js\n"},
		{"new.pdf", strings.Replace(pdfOf(`BT /F 12 Tf (a) Tj ET`), "1.4", "2.0", 1), "a\n"},
		{"text.pdf", "# Not one", "cannot read the PDF"},
		{"damaged.pdf", pdfOf("BT Tj ET"), "cannot read the PDF"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.content), 0o666); err != nil {
			t.Fatal(err)
		}
		document, err := Read(path)
		if err == nil && document.Text != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q and %v, want %q", c.name, document.Text, err, c.want)
		}
	}
}

// Package source finds and reads the document that a plan is compiled from: a
// local file, or the plan of an Antigravity conversation (a "brain").
package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/plancore"
)

// The values of a plan's source.type.
const (
	FromBrain = "antigravity-brain"
	FromFile  = "local-spec"
)

// A Document is a plan as a person or a planning session wrote it.
type Document struct {
	plancore.Source
	// Ext is the file's extension in lower case, with its dot.
	Ext string
	// Text is UTF-8 with Unix line ends.
	Text string
	// Tasks is a brain's task list, if it has one.
	Tasks string
}

// Undecoded counts the characters that were lost in reading the document.
func (d Document) Undecoded() int { return strings.Count(d.Text, undecoded) }

// Read returns the document that name stands for: a file, a brain's id or a
// prefix of it, or the active brain if name is empty.
func Read(name string) (Document, error) {
	ext := strings.ToLower(filepath.Ext(name))
	extensions := []string{".md", ".markdown", ".json", ".jsonl", ".ndjson", ".xml", ".csv", ".tsv", ".txt", ".pdf"}
	isFile := strings.ContainsAny(name, `/\`) || slices.Contains(extensions, ext)
	if !isFile {
		return readBrain(name)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return Document{}, err
	}
	text, err := readText(path)
	if err != nil {
		return Document{}, err
	}
	source := plancore.Source{Type: FromFile, ID: path, Title: title(text, filepath.Base(path))}
	return Document{Source: source, Ext: ext, Text: text}, nil
}

func readText(path string) (string, error) {
	data, err := textfile.ReadBytes(path)
	if err != nil {
		return "", err
	}
	text := string(textfile.Decode(data))
	if strings.EqualFold(filepath.Ext(path), ".pdf") {
		if text, err = pdfText(data); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
	}
	switch {
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	case strings.TrimSpace(text) == "":
		return "", fmt.Errorf("%s is empty", path)
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text), nil
}

// title returns the first heading.
func title(text, fallback string) string {
	for line := range strings.Lines(text) {
		if heading := strings.TrimSpace(strings.TrimLeft(line, "#")); line[0] == '#' && heading != "" {
			return heading
		}
	}
	return fallback
}

package source

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// Limits on a PDF. The library follows a loop in a damaged file for ever.
const (
	maxPages = 2000
	maxWait  = 20 * time.Second
)

var errTooMuchText = errors.New("the PDF's text is larger than the limit for a file")

// pdfText returns the text of a PDF, line by line in the order it is drawn.
func pdfText(data []byte) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = extract(data)
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-time.After(maxWait):
		return "", fmt.Errorf("cannot read the PDF within the limit of %v", maxWait)
	}
}

func extract(data []byte) (text string, err error) {
	defer func() { // The library reports a damaged file by panicking.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot read the PDF: %v", cause)
		}
	}()
	if bytes.HasPrefix(data, []byte("%PDF-2.0")) {
		copy(data, "%PDF-1.7") // The library knows no later version, and text is drawn alike.
	}
	file, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", fmt.Errorf("cannot read the PDF: %w", err)
	}
	if file.NumPage() > maxPages {
		return "", fmt.Errorf("the PDF has more than the limit of %d pages", maxPages)
	}
	var all strings.Builder
	for n := 1; n <= file.NumPage(); n++ {
		// A page's number would break into a list that runs on to the next page.
		page := strings.TrimSuffix(strings.TrimRight(pageText(file.Page(n)), " \n"), "\n"+strconv.Itoa(n))
		all.WriteString(page + "\n")
		if all.Len() > textfile.MaxSize {
			return "", errTooMuchText
		}
	}
	if strings.TrimSpace(all.String()) == "" {
		return "", errors.New("the PDF holds no text; a scan needs OCR first")
	}
	text = norm.NFKC.String(all.String()) // This undoes ligatures, as in "conﬁg.js".
	return mendLines(text), checkDecoded(text)
}

// mendLines joins a path that was broken at a hyphen or a slash, and parts the
// number of a list item from its text.
func mendLines(text string) string {
	for _, repair := range [][2]string{
		{`(/\S*\w-) ?\n(\w)`, "$1$2"},
		{`(\w-) ?\n([\w-]+[./]\w)`, "$1$2"},
		{`(\S +\S*\w/) ?\n([a-z_][\w-]*[./]\w)`, "$1$2"},
		{`(?m)^(\d+[.)])(\p{Lu})`, "$1 $2"},
	} {
		text = regexp.MustCompile(repair[0]).ReplaceAllString(text, repair[1])
	}
	return text
}

// undecoded stands for a character that the PDF's font does not explain.
const undecoded = "\uFFFD"

// checkDecoded lets a few bullets and symbols be undecoded, but no part of a
// word, which might be a file's name.
func checkDecoded(text string) error {
	const advice = "export it as text or Markdown"
	if strings.Count(text, undecoded)*20 > utf8.RuneCountInString(text) {
		return errors.New("cannot decode the PDF's fonts; " + advice)
	}
	for line := range strings.Lines(text) {
		for word := range strings.FieldsSeq(strings.TrimPrefix(line, undecoded)) {
			if strings.Contains(word, undecoded) && strings.ContainsFunc(word, unicode.IsLetter) {
				return fmt.Errorf("cannot decode the PDF's fonts in %q; %s", word, advice)
			}
		}
	}
	return nil
}

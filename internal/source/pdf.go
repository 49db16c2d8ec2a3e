package source

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"

	"github.com/gatehouse/gatehouse/internal/textfile"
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
		if all.WriteString(page + "\n"); all.Len() > textfile.MaxSize {
			return "", errTooMuchText
		}
	}
	if strings.TrimSpace(all.String()) == "" {
		return "", errors.New("the PDF holds no text; a scan needs OCR first")
	}
	text = norm.NFKC.String(all.String()) // This undoes ligatures, as in "conﬁg.js".
	return text, checkDecoded(text)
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

// A pen follows a page's text operators. The library's own readers lose line
// breaks or add stray characters, and a plan's meaning is in its lines.
type pen struct {
	page     pdf.Page
	fonts    map[string]pdf.TextEncoding
	encoding pdf.TextEncoding
	origin   []float64 // the height of each saved coordinate system
	y, lastY float64
	out      strings.Builder
}

// moved marks a move within a line, which stands for a space only on a page
// that draws no spaces.
const moved = "\x00"

func pageText(page pdf.Page) string {
	contents := page.V.Key("Contents")
	if contents.IsNull() {
		return ""
	}
	p := &pen{page: page, fonts: map[string]pdf.TextEncoding{}, origin: []float64{0}}
	pdf.Interpret(contents, func(stack *pdf.Stack, operator string) {
		args := make([]pdf.Value, stack.Len())
		for i := len(args) - 1; i >= 0; i-- {
			args[i] = stack.Pop()
		}
		p.follow(operator, args)
	})
	text, gap := p.out.String(), " "
	if strings.Contains(text, " ") {
		gap = ""
	}
	return strings.NewReplacer(moved, gap, "\t", " ").Replace(text)
}

func (p *pen) follow(operator string, args []pdf.Value) {
	top := len(p.origin) - 1
	switch operator {
	case "q":
		p.origin = append(p.origin, p.origin[top])
	case "Q":
		p.origin = p.origin[:max(top, 1)]
	case "cm":
		p.origin[top] += args[5].Float64()
	case "BT":
		p.y = 0
	case "Td", "TD":
		p.y += args[1].Float64()
	case "Tm":
		p.y = args[5].Float64()
	case "Tf":
		name := args[0].Name()
		if p.fonts[name] == nil {
			font := p.page.Font(name)
			p.fonts[name] = font.Encoder()
		}
		p.encoding = p.fonts[name]
	case "T*":
		p.out.WriteByte('\n')
	case "'", `"`:
		p.out.WriteByte('\n')
		p.show(args[len(args)-1])
	case "Tj", "TJ":
		p.show(args[0])
	}
}

// show writes a string, or an array of strings and the gaps between them.
func (p *pen) show(value pdf.Value) {
	const sameLine, wordGap = 0.5, -180 // in units of text, and thousandths of the font's size
	if p.out.Len() > textfile.MaxSize {
		panic(errTooMuchText)
	}
	y := p.origin[len(p.origin)-1] + p.y
	if written := p.out.String(); written != "" && !strings.HasSuffix(written, "\n") {
		if math.Abs(y-p.lastY) > sameLine {
			p.out.WriteByte('\n')
		} else {
			p.out.WriteString(moved)
		}
	}
	p.lastY = y
	p.write(value)
	for i := range value.Len() {
		if p.write(value.Index(i)); value.Index(i).Float64() < wordGap {
			p.out.WriteByte('\t')
		}
	}
}

func (p *pen) write(value pdf.Value) {
	text := value.RawString()
	if p.encoding != nil {
		text = p.encoding.Decode(text)
	}
	for _, r := range text {
		if unicode.IsControl(r) && !unicode.IsSpace(r) {
			r = utf8.RuneError
		}
		p.out.WriteRune(r)
	}
}

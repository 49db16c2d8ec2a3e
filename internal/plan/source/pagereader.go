package source

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// A pageReader follows a page's text operators. The library's own readers lose line
// breaks or add stray characters, and a plan's meaning is in its lines.
type pageReader struct {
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
	p := &pageReader{page: page, fonts: map[string]pdf.TextEncoding{}, origin: []float64{0}}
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

func (p *pageReader) follow(operator string, args []pdf.Value) {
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
func (p *pageReader) show(value pdf.Value) {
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
		p.write(value.Index(i))
		if value.Index(i).Float64() < wordGap {
			p.out.WriteByte('\t')
		}
	}
}

func (p *pageReader) write(value pdf.Value) {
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

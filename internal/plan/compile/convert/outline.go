package convert

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Limits on a Markdown document. Parsers take more than linear time on deep
// nesting and on long lines.
const (
	maxMarkdown = 8 << 20
	maxLines    = 200_000
	maxLine     = 32 << 10
	maxIndent   = 200
)

// A line is a line of a heading or a paragraph; code and HTML have none.
type line struct {
	text    string
	start   int  // the offset of the start of its line in the document
	number  int  // from 1
	level   int  // of a heading, else 0
	depth   int  // in lists
	opens   bool // it is the first of a list item
	ordered bool // that list is numbered
	follows bool // it continues a paragraph
}

// A section is a heading and what stands beneath it. The root has no heading.
type section struct {
	heading  line
	lines    []line // up to the first subsection
	children []*section
	parent   *section
	ownEnd   int // the offsets at which lines, and the whole section, end
	end      int
	// openingEnd is ownEnd, or the start of the first list item that is a task.
	openingEnd int

	childListsFiles bool
	childMarksFiles bool
}

var (
	frontMatter = lazily(`\A---\n(\w[\w-]*:.*\n)(.*\n)*?---\n`)
	colourCode  = lazily(`\x1b\[[\d;]*m`)
	// bullet is how a word processor or a PDF opens a list item.
	bullet = lazily(`^(\s*)(?:[•◦▪●○■‣\x{F0B7}]\s*)`)
	// plainHeading opens a task in text that has no Markdown headings, such as a PDF's.
	plainHeading = lazily(`^(\*\*)?((Task|Ticket|Step) \d+|T\d+)(\*\*)?\s?[:.)–—-]`)
)

// plainLevel puts a plain heading beneath every real one.
const plainLevel = 7

// outline returns the tree of a document's sections.
func outline(document string) *section {
	root := &section{}
	open := root
	closeTo := func(level, offset int) {
		if open.ownEnd == 0 && open.children == nil {
			open.ownEnd, open.openingEnd = offset, offset
		}
		for ; open != root && open.heading.level >= level; open = open.parent {
			open.end = offset
			open.parent.childListsFiles = open.parent.childListsFiles || open.listsFiles()
			open.parent.childMarksFiles = open.parent.childMarksFiles || open.marksFiles()
		}
	}
	for _, l := range linesOf(document) {
		if l.level == 0 {
			open.lines = append(open.lines, l)
			continue
		}
		closeTo(l.level, l.start)
		child := &section{heading: l, parent: open}
		open.children, open = append(open.children, child), child
	}
	closeTo(1, len(document))
	root.end = len(document)
	return root
}

func checkSize(document string) error {
	if len(document) > maxMarkdown || strings.Count(document, "\n") > maxLines {
		return fmt.Errorf("the document is past the limits of %d MiB and of %d lines", maxMarkdown>>20, maxLines)
	}
	number := 0
	for l := range strings.Lines(document) {
		number++
		nested := strings.TrimLeft(l, " \t>-*+.0123456789")
		if len(l) > maxLine || len(l)-len(nested) > maxIndent && strings.TrimSpace(nested) != "" {
			return fmt.Errorf("line %d is past the limits of %d KiB and of %d columns of nesting",
				number, maxLine>>10, maxIndent)
		}
	}
	return nil
}

// tidy drops what cannot be seen, writes bullets as Markdown does, and leaves
// empty lines in place of front matter.
func tidy(document string) string {
	lines := strings.Split(colourCode().ReplaceAllString(strings.ReplaceAll(document, "\u00a0", " "), ""), "\n")
	for i := range lines {
		lines[i] = bullet().ReplaceAllString(strings.TrimRight(lines[i], " \t"), "$1- ")
	}
	document = strings.Join(lines, "\n")
	matter := frontMatter().FindString(document)
	return strings.Repeat("\n", strings.Count(matter, "\n")) + document[len(matter):]
}

func linesOf(document string) (lines []line) {
	number, counted, headings := 1, 0, headingReader{document: document}
	var visit func(node ast.Node, context line)
	visit = func(node ast.Node, context line) {
		switch node := node.(type) {
		case *ast.Heading:
			if context.depth == 0 {
				context.level = headings.levelOf(node)
			}
		case *ast.Paragraph, *ast.TextBlock:
		default:
			if list, ok := node.(*ast.List); ok {
				context.depth, context.ordered = context.depth+1, list.IsOrdered()
			}
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				context.opens = node.Kind() == ast.KindListItem && child == node.FirstChild()
				visit(child, context)
			}
			return
		}
		for i := range node.Lines().Len() {
			at, l := node.Lines().At(i), context
			l.text, l.start = strings.TrimSpace(document[at.Start:at.Stop]), strings.LastIndexByte(document[:at.Start], '\n')+1
			number, counted = number+strings.Count(document[counted:max(counted, l.start)], "\n"), max(counted, l.start)
			l.number, l.opens, l.follows = number, l.opens && i == 0, i > 0
			if l.depth > 0 && at.Start == l.start && plainHeading().MatchString(l.text) {
				l.depth, context.depth = 0, 0 // Markdown would have it continue the list item above.
			}
			if i < node.Lines().Len()-1 || l.level == 0 { // "---" under a paragraph is meant as a rule.
				l.level = plainLevelOf(l)
			} else if i > 0 {
				l.level = 0
			}
			lines = append(lines, l)
		}
	}
	visit(goldmark.DefaultParser().Parse(text.NewReader([]byte(document))), line{})
	return lines
}

// A headingReader takes a document's headings in order.
type headingReader struct {
	document string
	hashed   bool // a section has opened with "##" or more
}

// levelOf is 0 for text over a bare "---" once sections have opened with "##":
// that is meant as a rule.
func (h *headingReader) levelOf(heading *ast.Heading) int {
	if heading.Level == 1 || heading.Lines().Len() == 0 {
		return heading.Level
	}
	last := heading.Lines().At(heading.Lines().Len() - 1).Start
	_, below, _ := strings.Cut(h.document[last:], "\n")
	underline, _, _ := strings.Cut(below, "\n")
	if strings.HasSuffix(strings.TrimRight(h.document[:last], " \t"), "#") {
		h.hashed = true
	} else if h.hashed && underline == "---" {
		return 0
	}
	return heading.Level
}

func plainLevelOf(l line) int {
	if l.depth == 0 && plainHeading().MatchString(l.text) {
		return plainLevel
	}
	return 0
}

// all returns the section's lines with those of its subsections, headings included.
func (s *section) all() []line {
	lines := s.lines[:len(s.lines):len(s.lines)]
	for _, child := range s.children {
		lines = append(append(lines, child.heading), child.all()...)
	}
	return lines
}

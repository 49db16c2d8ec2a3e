package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
)

// maxRows keeps a job's summary on one screen. Further rows are folded.
const maxRows = 8

// Summary returns the report as Markdown for a job's summary.
func (r *Report) Summary() string {
	var b strings.Builder
	verdict := "all checks passed"
	if !r.Passed() {
		verdict = cli.Count(len(r.Violations), "violation", "violations")
	}
	fmt.Fprintf(&b, "### rails-guard: %s\n\n", verdict)
	if r.Guarded {
		fmt.Fprintf(&b, "<p>%s</p>\n\n", strings.Join(r.counts(), " · "))
	}
	writeTable(&b, []string{"Refused", "Type", "Why"}, r.Violations, func(v Violation) []string {
		return []string{v.Place(), v.Type, v.reason()}
	})
	writeTable(&b, []string{"Tests changed", "Test", "How"}, r.ChangedTests, func(t ChangedTest) []string {
		return []string{fmt.Sprintf("%s:%d", t.File, t.Line), t.Test, t.How}
	})
	writeTable(&b, []string{"Overrides", "Signer", "Reason", "Lines"}, r.Overrides, func(o Override) []string {
		signer := cmp.Or(o.Signer, "no SSH signature")
		if o.Signer == "" && o.By != "" {
			signer += "; recorded by " + o.By
		}
		return []string{o.File, signer, o.Reason, fmt.Sprintf("+%d −%d", o.Added, o.Removed)}
	})
	var harness []string
	for _, item := range r.Harness {
		harness = append(harness, item.String())
	}
	writeList(&b, "Harness changed", harness)
	writeList(&b, "Outside the scope of "+cli.Abridge(r.Tickets, ", ", maxNamed), r.OutsideScope)
	for _, text := range r.Notices[:min(len(r.Notices), maxRows)] {
		fmt.Fprintf(&b, "<p>Notice: %s</p>\n\n", asHTML(text))
	}
	if more := len(r.Notices) - maxRows; more > 0 {
		fmt.Fprintf(&b, "<p>The log has %d more notices.</p>\n\n", more)
	}
	for _, step := range r.nextSteps() {
		b.WriteString(step + "\n\n")
	}
	return b.String()
}

// counts also says what did not happen, so that a reviewer need not wonder whether it was checked.
func (r *Report) counts() []string {
	counts := []string{
		cli.Count(len(r.ChangedTests), "test", "tests") + " changed",
		cli.Count(len(r.Harness), "harness file", "harness files") + " changed",
	}
	if len(r.Tickets) > 0 {
		counts = append(counts, cli.Count(len(r.OutsideScope), "file", "files")+" outside the scope")
	}
	return append(counts, cli.Count(len(r.Overrides), "override", "overrides"))
}

// writeTable writes a row for each of the first items. A row's first cell is a file.
func writeTable[T any](b *strings.Builder, headings []string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(b, "<table>\n<tr><th>%s</th></tr>\n", strings.Join(headings, "</th><th>"))
	for _, item := range items[:min(len(items), maxRows)] {
		cells := row(item)
		fmt.Fprintf(b, "<tr><td><code>%s</code></td>", asHTML(cells[0]))
		for _, cell := range cells[1:] {
			fmt.Fprintf(b, "<td>%s</td>", asHTML(fmt.Sprintf("%.300s", cell)))
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString("</table>\n\n")
	if rest := items[min(len(items), maxRows):]; len(rest) > 0 {
		fmt.Fprintf(b, "<details><summary>and %d more</summary>\n", len(rest))
		for _, item := range rest[:min(len(rest), maxFolded)] {
			fmt.Fprintf(b, "%s<br>\n", asHTML(fmt.Sprintf("%.200s", strings.Join(row(item), ": "))))
		}
		b.WriteString("</details>\n\n")
	}
}

// maxFolded keeps the rows that a reviewer can unfold within the 1 MiB that GitHub allows a summary.
const maxFolded = 250

func writeList(b *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "<p><b>%s:</b> %s</p>\n\n", asHTML(heading), asHTML(cli.Abridge(items, ", ", maxRows)))
	}
}

// asHTML keeps text as text. Within a block of HTML, GitHub reads no Markdown.
func asHTML(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(cli.Line(text))
}

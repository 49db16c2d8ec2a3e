package diff

import (
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
)

// Annotations returns the report as GitHub's workflow commands, one a line.
func (r *Report) Annotations() string {
	message := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "\r", "%0D", "\n", "%0A")
	var b strings.Builder
	for _, v := range r.Violations[:min(len(r.Violations), maxListed)] {
		fmt.Fprintf(
			&b,
			"::error file=%s,line=%d,title=%s::%s\n",
			property.Replace(v.File),
			max(v.LineNo, 1),
			v.Type,
			message.Replace(cli.Line(v.reason())),
		)
	}
	for _, text := range r.allNotices() {
		fmt.Fprintf(&b, "::notice title=rails-guard::%s\n", message.Replace(cli.Line(text)))
	}
	return b.String()
}

// Summary returns the report as Markdown for a job's summary.
func (r *Report) Summary() string {
	// Within a block of HTML, GitHub reads no Markdown.
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	plain := func(text string) string { return escape.Replace(cli.Line(text)) }
	var b strings.Builder
	if r.Passed() {
		b.WriteString("### rails-guard: all checks passed\n\n")
	} else {
		fmt.Fprintf(
			&b,
			"### rails-guard: %s\n\n<table>\n<tr><th>File</th><th>Type</th><th>Why</th></tr>\n",
			cli.Count(len(r.Violations), "violation", "violations"),
		)
		for _, v := range r.Violations[:min(len(r.Violations), maxListed)] {
			fmt.Fprintf(
				&b,
				"<tr><td><code>%s</code></td><td>%s</td><td>%s</td></tr>\n",
				plain(v.Place()),
				v.Type,
				plain(v.reason()),
			)
		}
		b.WriteString("</table>\n\n")
	}
	for _, text := range r.allNotices() {
		fmt.Fprintf(&b, "<p>Notice: %s</p>\n\n", plain(text))
	}
	for _, step := range r.nextSteps() {
		b.WriteString(step + "\n\n")
	}
	return b.String()
}

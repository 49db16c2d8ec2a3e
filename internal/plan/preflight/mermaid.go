package preflight

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/gatehouse/gatehouse/plancore"
)

// Mermaid draws a plan as a flowchart, with the critical path in heavy boxes and
// a dotted line between tickets that overlap.
func (r *Report) Mermaid(plan *plancore.Plan) string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	// Nodes are named by position, because an id can be a keyword, such as "end".
	for i, t := range plan.Tickets {
		fmt.Fprintf(&out, "  t%d[\"%s\"]\n", i+1, label(t.ID+": "+t.Title))
	}
	graph := plan.Graph()
	for from, next := range graph.Next {
		for _, to := range next {
			fmt.Fprintf(&out, "  t%d --> t%d\n", from+1, to+1)
		}
	}
	for _, id := range r.CriticalPath {
		fmt.Fprintf(&out, "  style t%d stroke-width:4px\n", graph.Index[id]+1)
	}
	for _, o := range r.Overlaps {
		fmt.Fprintf(&out, "  t%d -. \"%s\" .- t%d\n", graph.Index[o.A]+1, label(o.Path), graph.Index[o.B]+1)
	}
	return out.String()
}

// label writes what Mermaid would read as markup as numbered entities.
func label(text string) string {
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if unicode.IsControl(r) || strings.ContainsRune("\"#&<>`%\\", r) {
			fmt.Fprintf(&out, "#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

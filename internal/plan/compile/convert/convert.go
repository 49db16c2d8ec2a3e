// Package convert turns a structured document into a plan without a model:
// Markdown whose tasks name their files, a CSV of tickets, or ticket JSON. It
// never invents work, and says what it leaves out.
package convert

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/plan/source"
	"github.com/gatehouse/gatehouse/plancore"
)

// A Repo is the repository whose files a document speaks of.
type Repo struct {
	Root  string
	Files []string // tracked
	// Folder is the one that holds the document, from Root, or "" if it lies elsewhere.
	Folder string
	Tree   plancore.Tree
	// Frozen reports whether a rail freezes a path. Such a file is in a task's
	// scope if the task lists it, but not if it only mentions it.
	Frozen func(path string) bool
}

// Document returns the document's tickets as a plan that is yet to be validated,
// with warnings about what was left out or decided.
func Document(document source.Document, repo Repo) (plan *plancore.Plan, warnings []string, err error) {
	switch document.Ext {
	case ".jsonl", ".ndjson":
		return nil, nil, lacksFiles(`JSON Lines, as beads writes them, are not a plan's "tickets", each with a "scope"`)
	case ".xml":
		return nil, nil, lacksFiles(`an XML export has no "tickets" with a "scope"`)
	case ".json":
		return fromJSON(document.Text)
	case ".csv", ".tsv":
		return fromCSV(document.Text)
	case ".txt": // A spreadsheet saves its "Unicode text" under this name.
		if rows, _ := findHeader(document.Text); rows != nil && rows.Comma == '\t' {
			return fromCSV(document.Text)
		}
	}
	return fromMarkdown(document.Text, repo)
}

// fromJSON reads a plan, a ticket store, an array of tickets or one ticket.
func fromJSON(text string) (*plancore.Plan, []string, error) {
	if err := textfile.CheckJSON([]byte(text)); err != nil {
		return nil, nil, err
	}
	switch root := gjson.Parse(text); {
	case root.IsArray():
		text = `{"tickets":` + text + `}`
	case root.Get("tickets").Exists():
	case root.Get("title").Exists() && root.Get("id").Exists():
		text = `{"tickets":[` + text + `]}`
	default:
		return nil, nil, lacksFiles(`this JSON has no "tickets", each with a "scope"`)
	}
	if tickets := gjson.Get(text, "tickets"); tickets.Get("#").Int() > 0 && tickets.Get("#.scope|#").Int() == 0 {
		return nil, nil, lacksFiles(`no task in this JSON has a "scope"`)
	}
	plan, err := plancore.Parse([]byte(text))
	if err != nil {
		return nil, nil, err
	}
	var open []plancore.Ticket
	var done []string
	isDone := map[string]bool{}
	values := gjson.Get(text, "tickets").Array()
	for i, t := range plan.Tickets {
		if i < len(values) && values[i].Get("completed").Type == gjson.True {
			done, isDone[t.ID] = append(done, t.ID), true
		} else {
			open = append(open, t)
		}
	}
	for i := range open {
		open[i].Edges = slices.DeleteFunc(open[i].Edges, func(edge plancore.Edge) bool { return isDone[edge.To] })
	}
	plan.Tickets = open
	return plan, doneWarning(done), nil
}

// lacksFiles is the refusal of a tracker's export, such as Task Master's, beads' or Jira's.
func lacksFiles(cause string) error {
	return errors.New(cause + ", so nothing says which files each task may change; " + modelHint + " as it is")
}

const modelHint = "install claude, codex, gemini or agy, or give --agent-command, to have a model convert it"

func doneWarning(ids []string) []string {
	if len(ids) == 0 {
		return nil
	}
	return []string{"left out as already done: " + strings.Join(ids, ", ")}
}

// lazily compiles an expression on first use, so that other commands start no slower.
func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

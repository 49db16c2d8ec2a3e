package convert

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/plancore"
)

// headerSearch is how many rows, such as a title, may stand above the header.
const headerSearch = 20

func fromCSV(text string) (*plancore.Plan, []string, error) {
	rows, header := findHeader(text)
	if rows == nil {
		return nil, nil, lacksFiles(`no header row has both a "Files" (or "Scope") column and a "Title" (or "Summary") one`)
	}
	var l list
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if errors.Is(err, csv.ErrBareQuote) {
			return nil, nil, fmt.Errorf(`%w; put quotes around the cell, and write "" for each quote in it`, err)
		}
		if err != nil {
			return nil, nil, err
		}
		if len(l.tasks) > plancore.MaxTickets {
			return nil, nil, errTooManyTasks
		}
		line, _ := rows.FieldPos(0)
		if err := l.addRow(header, row, line); err != nil {
			return nil, nil, err
		}
	}
	l.name()
	var unscoped Unscoped
	for _, t := range l.open() {
		if t.leftOut = t.changesNothing; t.leftOut {
			l.warn("%s is left out because it changes no file: %s", t, t.Title)
		} else if len(t.Scope) == 0 {
			unscoped = append(unscoped, t.namesNoFiles())
		}
	}
	if unscoped != nil {
		return nil, nil, unscoped
	}
	if err := l.link(true); err != nil {
		return nil, nil, err
	}
	plan, err := l.plan()
	return plan, l.warnings, err
}

// findHeader returns the header and a reader of the rows below it. The separator
// is the one under which some row names the columns.
func findHeader(text string) (*csv.Reader, []string) {
	for _, comma := range ",;\t|" {
		rows := csv.NewReader(strings.NewReader(text))
		rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = comma, -1, comma != '\t'
		for range headerSearch {
			if row, err := rows.Read(); err == nil && isHeader(row) {
				return rows, row
			}
		}
	}
	return nil, nil
}

func isHeader(row []string) bool {
	return hasColumn(row, scopeField) && (hasColumn(row, titleField) || hasColumn(row, bodyField))
}

func hasColumn(header []string, f field) bool {
	return slices.ContainsFunc(header, func(name string) bool { return fieldNamed(name) == f })
}

// addRow makes a task of a row. The text of other columns goes into its body.
func (l *list) addRow(header, row []string, line int) error {
	isBlank := strings.TrimSpace(strings.Join(row, "")) == ""
	isFence := len(row) == 1 && row[0] == "```"
	if isBlank || isFence || slices.Equal(row, header) {
		return nil
	}
	t := &task{line: line}
	var notes string
	seen := map[field]bool{}
	for i, cell := range row {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		if i >= len(header) {
			return fmt.Errorf("line %d has more cells than the header; put quotes around a cell that holds the separator", line)
		}
		name, f := strings.TrimSpace(header[i]), fieldNamed(header[i])
		if f == noField || seen[f] && f <= bodyField {
			notes += "\n\n" + cmp.Or(name, "Note") + ": " + cell
		} else if err := t.set(f, cell); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		seen[f] = true
	}
	firstLine, _, _ := strings.Cut(t.Body, "\n")
	t.Title, t.Body = cmp.Or(t.Title, firstLine), cmp.Or(t.Body, t.Title)+notes
	l.tasks = append(l.tasks, t)
	return nil
}

// taskTable returns as CSV the rows of the Markdown tables that have the same
// header as the first table of tasks, or "" if there is none.
func (f *finder) taskTable(root *section) string {
	var text strings.Builder
	rows := csv.NewWriter(&text)
	var header []string
	inTable, written := false, 0
	for _, l := range root.all() {
		row := cells(l.text)
		// A table of files with a description of each is an overview.
		if header == nil && len(row) > 1 && isHeader(row) && hasColumn(row, titleField) {
			header = row
		}
		inTable = slices.Equal(row, header) || inTable && l.follows && len(row) > 1
		if inTable && strings.Trim(l.text, "|-: ") != "" {
			for i := range min(len(row), len(header)) {
				if column := fieldNamed(header[i]); (column == scopeField || column == railsField) && marked().MatchString(row[i]) {
					row[i] = strings.Join(f.listed(row[i]), "; ")
				}
			}
			text.WriteString(strings.Repeat("\n", max(l.number-written-1, 0))) // Messages keep their line numbers.
			_ = rows.WriteAll([][]string{row})                                 // A Builder does not fail.
			written = l.number
		}
	}
	return text.String()
}

// cells splits a table's row at the bars that are not escaped.
func cells(text string) []string {
	row := strings.Split(strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(text, `\|`, "\x00"), "|"), "|"), "|")
	for i := range row {
		row[i] = strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(row[i], "\x00", "|"), "<br>", "; "))
	}
	return row
}

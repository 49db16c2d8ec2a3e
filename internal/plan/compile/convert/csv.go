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
		return nil, nil,
			errors.New(`no header row names a "title" (or "body") and a "scope" (or "files") column; add one, or ` + modelHint)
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
	has := func(f field) bool {
		return slices.ContainsFunc(row, func(name string) bool { return fieldNamed(name) == f })
	}
	return has(scopeField) && (has(titleField) || has(bodyField))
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
	if len(t.Scope) == 0 && !t.done {
		l.warn("line %d names no files", line)
	}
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
		if header == nil && len(row) > 1 && isHeader(row) {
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

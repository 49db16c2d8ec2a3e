package activity

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A line is fields between tabs: the time in milliseconds since 1970, kind, client, session,
// branch, ticket, text, command, any number of paths, and a full stop. A field that holds a
// control character, or starts with a quote, is written as a Go string.
//
// The line break comes first and the full stop last, so that a write that is cut short
// spoils no other line and is not taken for a whole one.

const (
	fixedFields = 8
	lineEnd     = "\t."

	maxField = 4096 // bytes; the rest is cut
	maxPaths = 1000
)

func (e Event) appendTo(line []byte) []byte {
	line = strconv.AppendInt(append(line, '\n'), e.Time.UnixMilli(), 10)
	fields := []string{string(e.Kind), e.Client, e.Session, e.Branch, e.Ticket, e.Text, e.Command}
	for _, field := range append(fields, e.Paths[:min(len(e.Paths), maxPaths)]...) {
		if len(field) > maxField {
			field = strings.ToValidUTF8(field[:maxField], "") + "…"
		}
		line = append(line, '\t')
		if needsQuotes(field) {
			line = strconv.AppendQuote(line, field)
		} else {
			line = append(line, field...)
		}
	}
	return append(line, lineEnd...)
}

func needsQuotes(field string) bool {
	return strings.HasPrefix(field, `"`) || strings.HasPrefix(field, ".") && len(field) == 1 ||
		!utf8.ValidString(field) || strings.ContainsFunc(field, unicode.IsControl)
}

// parse reads a line, without its line break. The event's paths are appended to room.
func parse(line string, room []string) (e Event, ok bool) {
	line, ok = strings.CutSuffix(line, lineEnd)
	var fields [fixedFields]string
	count := 0
	for field := range strings.SplitSeq(line, "\t") {
		if strings.HasPrefix(field, `"`) {
			field, _ = strconv.Unquote(field)
		}
		if count < fixedFields {
			fields[count] = field
		} else {
			room = append(room, field)
		}
		count++
	}
	millis, err := strconv.ParseInt(fields[0], 10, 64)
	return Event{
		Time: time.UnixMilli(millis), Kind: Kind(fields[1]), Client: fields[2], Session: fields[3], Branch: fields[4],
		Ticket: fields[5], Text: fields[6], Command: fields[7], Paths: room,
	}, ok && err == nil && count >= fixedFields
}

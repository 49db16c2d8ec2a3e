package activity

import (
	"time"

	"github.com/tidwall/gjson"
)

// AppendJSON appends the event as an object on one line, without its empty fields.
// Package json takes several times as long over a full log.
func (e Event) AppendJSON(out []byte) []byte {
	out = append(e.Time.UTC().AppendFormat(append(out, `{"time":"`...), time.RFC3339Nano), '"')
	for _, field := range [...]struct{ key, value string }{
		{`,"kind":`, string(e.Kind)}, {`,"by":`, e.By}, {`,"client":`, e.Client}, {`,"session":`, e.Session},
		{`,"branch":`, e.Branch}, {`,"ticket":`, e.Ticket}, {`,"text":`, e.Text}, {`,"command":`, e.Command},
	} {
		if field.value != "" {
			out = gjson.AppendJSONString(append(out, field.key...), field.value)
		}
	}
	out = append(out, `,"paths":[`...)
	for i, path := range e.Paths {
		if i > 0 {
			out = append(out, ',')
		}
		out = gjson.AppendJSONString(out, path)
	}
	return append(out, "]}"...)
}

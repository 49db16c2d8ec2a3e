package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// maxFalseStarts bounds the search of an answer that is all unclosed braces.
const maxFalseStarts = 1000

// AskJSON asks for an answer that holds a JSON object with the required keys,
// alone, in a code fence or amid prose. A client that gives none is asked once more.
func AskJSON[T any](ctx context.Context, f *Fleet, req Request, required ...string) (T, Answer, error) {
	var cost float64
	for again := f.options.Command == ""; ; again = false {
		var value T
		answer, err := f.Ask(ctx, req)
		answer.CostUSD += cost
		if err != nil {
			return value, answer, err
		}
		if err = decode(answer.Text, required, &value); err == nil || !again {
			return value, answer, err
		}
		cost = answer.CostUSD
		req.Prompt += fmt.Sprintf("\n\nAn earlier try failed: %v\nAnswer with the JSON object alone.", err)
	}
}

// decode takes the last object that has the required keys, because a model that
// repeats the format or thinks aloud does so before it answers.
func decode[T any](text string, required []string, value *T) error {
	found := ""
	for rest, falseStarts := text, 0; falseStarts < maxFalseStarts; {
		start := strings.IndexByte(rest, '{')
		if start < 0 {
			break
		}
		rest = rest[start:]
		if !strings.HasPrefix(strings.TrimLeft(rest[1:], " \t\r\n"), `"`) {
			rest = rest[1:]
			continue
		}
		var object json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(rest))
		if decoder.Decode(&object) != nil {
			rest = rest[1:]
			falseStarts++
			continue
		}
		end := decoder.InputOffset()
		fields := textfile.FieldsOf(gjson.Parse(rest[:end]))
		if !slices.ContainsFunc(required, func(key string) bool { return fields.Get(key).Type == gjson.Null }) {
			found = rest[:end]
		}
		rest = rest[end:]
	}
	if found == "" {
		return fmt.Errorf("the answer holds no JSON object with the keys %q: %q", required, excerpt(text))
	}
	err := json.Unmarshal([]byte(found), value)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the answer's %q cannot be a JSON %s", mistyped.Field, mistyped.Value)
	}
	return err
}

// excerpt shortens a child's words for an error message.
func excerpt(text string) string {
	const limit = 400
	if text = strings.TrimSpace(text); len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}

package ticket

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// Parse reads one ticket. Its scope and rails come out in normal form.
func Parse(data []byte) (Ticket, error) {
	value, err := textfile.ParseJSON(data)
	if err != nil {
		return Ticket{}, err
	}
	return fromValue(value)
}

func fromValue(value gjson.Result) (Ticket, error) {
	if !value.IsObject() {
		return Ticket{}, errors.New("ticket is not an object")
	}
	f := textfile.FieldsOf(value)
	t := Ticket{
		ID:              f.Get("id").Str,
		Title:           f.Get("title").Str,
		Body:            f.Get("body").String(),
		Category:        f.Get("category").String(),
		Risk:            f.Get("risk").String(),
		External:        !saysNo(f.Get("external")),
		MutatesIdentity: !saysNo(f.Get("mutatesIdentity")),
		Completed:       f.Exact("completed").Type == gjson.True,
		raw:             value.Raw,
	}
	if strings.TrimSpace(t.ID) == "" {
		return Ticket{}, errors.New("ticket is missing a string id")
	}
	if err := t.readRest(f); err != nil {
		return Ticket{}, fmt.Errorf("ticket %q: %w", t.ID, err)
	}
	return t, nil
}

func (t *Ticket) readRest(f textfile.Fields) (err error) {
	if strings.TrimSpace(t.Title) == "" {
		return errors.New("missing string title")
	}
	if f.Exact("_adlcArchive").Exists() {
		return errors.New("_adlcArchive belongs in the archive, not in the store")
	}
	if duration := f.Get("duration"); duration.Type != gjson.Null {
		t.Duration, _ = strconv.ParseFloat(strings.TrimSpace(duration.String()), 64) // Anything but a number gives 0.
		if !(t.Duration > 0) || math.IsInf(t.Duration, 0) {
			return fmt.Errorf("duration must be a positive number, not %.40s", duration.Raw)
		}
	}
	if t.Scope, err = patterns("scope", f.Get("scope")); err != nil {
		return err
	}
	if t.Rails, err = patterns("rails", f.Get("rails")); err != nil {
		return err
	}
	t.Edges, err = edges(f.Get("edges"))
	return err
}

func saysNo(value gjson.Result) bool {
	answer := strings.ToLower(strings.TrimSpace(value.String()))
	return slices.Contains([]string{"", "false", "no", "n", "off", "0", "none"}, answer)
}

func patterns(field string, value gjson.Result) ([]string, error) {
	texts, ok := textfile.Strings(value)
	if !ok {
		return nil, fmt.Errorf("%s must be an array of strings", field)
	}
	for i, text := range texts {
		p, err := pattern.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field, err)
		}
		texts[i] = string(p)
	}
	return texts, nil
}

func edges(value gjson.Result) ([]Edge, error) {
	if value.Type == gjson.Null {
		return nil, nil
	}
	if !value.IsArray() {
		return nil, errors.New("edges must be an array")
	}
	var list []Edge
	for _, item := range value.ForEach {
		f := textfile.FieldsOf(item)
		edge := Edge{To: f.Get("to").Str, Contract: f.Get("contract").String()}
		if edge.To == "" {
			return nil, errors.New(`edge missing string "to"`)
		}
		list = append(list, edge)
	}
	return list, nil
}

// Package settings reads .adlc/gatehouse.json, in which everything is optional.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/depthsignal"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// File is where the settings are, relative to a project's root.
const File = adlc.SettingsFile

// Settings are a project's own, with defaults filled in.
type Settings struct {
	Standing   Standing
	Thresholds depthsignal.Thresholds // "depthThreshold" and "bytesThreshold"
	Gates      []string               // exact gate commands that pass besides the strict ones
	Suite      Suite
	Scratch    Scratch
	Models     []Model
	Unknown    []string // keys that mean nothing to this release
}

// Standing is the patterns of the rules that need no ticket, each in its normal form.
type Standing struct{ Frozen, AddOnly, Tests []string }

// Default returns the settings of a project that has no file.
func Default() Settings {
	return Settings{
		Thresholds: depthsignal.Thresholds{
			Depth: depthsignal.DefaultDepthThreshold, Bytes: depthsignal.DefaultBytesThreshold,
		},
		Models: DefaultModels(),
	}
}

// Load reads the settings of the project at root.
func Load(root string) (Settings, error) {
	data, err := textfile.ReadBytes(filepath.Join(root, File))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, err
	}
	return Parse(data)
}

// Parse reads a settings file. A missing or blank one gives the defaults.
func Parse(data []byte) (Settings, error) {
	s := Default()
	if strings.TrimSpace(string(textfile.Decode(data))) == "" {
		return s, nil
	}
	value, err := textfile.ParseJSON(data)
	if err == nil && !value.IsObject() {
		err = errors.New("want a JSON object")
	}
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", File, err)
	}
	fields := textfile.FieldsOf(value)
	if key := repeatedRules(fields); key != "" {
		return Settings{}, fmt.Errorf("%s: %q is given twice; join the two lists", File, key)
	}
	for _, field := range fields {
		if err := s.set(field.Name, field.Value); err != nil {
			return Settings{}, fmt.Errorf("%s: %q: %w", File, field.Name, err)
		}
	}
	return s, nil
}

// repeatedRules returns a key of standing rules that is there twice, as after a merge that kept both sides.
// Taking the last, as JSON's readers do, would drop the other's rules without a word.
func repeatedRules(fields textfile.Fields) string {
	for _, key := range []string{"frozen", "addOnly", "tests"} {
		isKey := func(field textfile.Field) bool { return textfile.SameName(field.Name, key) }
		if first := slices.IndexFunc(fields, isKey); first >= 0 && slices.ContainsFunc(fields[first+1:], isKey) {
			return key
		}
	}
	return ""
}

func (s *Settings) set(name string, value gjson.Result) (err error) {
	if value.Type == gjson.Null {
		return nil
	}
	switch is := func(key string) bool { return textfile.SameName(name, key) }; {
	case is("depthThreshold"):
		s.Thresholds.Depth, err = count(value)
	case is("bytesThreshold"):
		s.Thresholds.Bytes, err = count(value)
	case is("frozen"):
		s.Standing.Frozen, err = patterns(value)
	case is("addOnly"):
		s.Standing.AddOnly, err = patterns(value)
	case is("tests"):
		s.Standing.Tests, err = patterns(value)
	case is("gates"):
		var ok bool
		if s.Gates, ok = textfile.Strings(value); !ok {
			err = errors.New(`want an array of commands, such as ["go test ./..."]`)
		}
	case is("test"):
		s.Suite.Command, err = testCommandOf(value)
	case is("junit"):
		s.Suite.JUnit, err = reportPattern(value)
	case is("setup"):
		s.Scratch.Setup, err = setupCommand(value)
	case is("copy"):
		s.Scratch.Copy, err = patterns(value)
	case is("network"):
		s.Scratch.Network, err = onOrOff(value)
	case is("models"):
		err = s.setModels(value)
	case is("$schema"):
	default:
		s.Unknown = append(s.Unknown, name)
	}
	return err
}

func count(value gjson.Result) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(value.String()), 10, 64)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("want a whole number, zero or more, not %.40s", value.Raw)
	}
	return n, nil
}

func patterns(value gjson.Result) ([]string, error) {
	texts, ok := textfile.Strings(value)
	if !ok {
		return nil, errors.New(`want an array of patterns, such as ["tests/**"]`)
	}
	for i, text := range texts {
		p, err := pattern.Parse(text)
		if err != nil {
			return nil, err
		}
		texts[i] = string(p)
	}
	return texts, nil
}

func (s *Settings) setModels(value gjson.Result) error {
	if !value.IsArray() {
		return errors.New(`want an array of {"agent", "name", "tier", "pool"}`)
	}
	var models []Model
	for _, row := range value.ForEach {
		f := textfile.FieldsOf(row)
		if pool := f.Get("pool"); pool.Type != gjson.String && pool.Type != gjson.Null {
			return fmt.Errorf("row %d: pool must be a string, not %.40s", len(models)+1, pool.Raw)
		}
		m := Model{f.Get("agent").String(), f.Get("name").Str, f.Get("tier").String(), f.Get("pool").String()}
		if err := m.normalize(); err != nil {
			return fmt.Errorf("row %d: %w", len(models)+1, err)
		}
		models = append(models, m)
	}
	if len(models) > 0 {
		s.Models = models
	}
	return nil
}

// Relaxed describes each way in which after lets more through than before,
// apart from the standing rules, which package decide compares.
func Relaxed(before, after Settings) []string {
	var ways []string
	if was, is := before.Thresholds.Depth, after.Thresholds.Depth; is > was {
		ways = append(ways, fmt.Sprintf("depthThreshold is raised from %d to %d", was, is))
	}
	if was, is := before.Thresholds.Bytes, after.Thresholds.Bytes; is > was {
		ways = append(ways, fmt.Sprintf("bytesThreshold is raised from %d to %d", was, is))
	}
	for _, gate := range after.Gates {
		if !slices.Contains(before.Gates, gate) && !isUsualGate(gate) {
			ways = append(ways, fmt.Sprintf("the gate command %q is added", gate))
		}
	}
	if before.Suite.Command == "" && before.Scratch.Setup == "" && isUsualSetup(after.Scratch.Setup) {
		before.Scratch.Setup = after.Scratch.Setup // Bootstrap has detected it.
	}
	return slices.Concat(ways, before.Suite.changes(after.Suite), before.Scratch.changes(after.Scratch))
}

package harness

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// A format is a kind of file of which only some parts steer the runner.
type format interface {
	// parts returns the text of each such part by its name.
	parts(content []byte) map[string]string
	// graft returns after with those parts as they are in before, or false if all of before must serve.
	graft(before, after []byte) ([]byte, bool)
}

const (
	packageKeys   = "jest mocha ava babel tap c8 nyc config"
	pyprojectKeys = "tool.pytest tool.tox tool.poe tool.pdm.scripts tool.hatch.envs project.entry-points.pytest11 " +
		"tool.poetry.plugins.pytest11"
	cargoKeys = "test package.autotests package.autolib package.build lib.test lib.doctest lib.harness patch replace " +
		"features.default workspace.default-members profile.test profile.dev"
)

// formatOf returns the format of a file that holds more than harness, or nil.
func (r *reach) formatOf(file string) format {
	switch name := path.Base(file); {
	case strings.Contains("/"+file, "/node_modules/"):
	case name == "package.json":
		keys := splitKeys(packageKeys)
		for script := range r.scripts {
			keys = append(keys, []string{"scripts", script}, []string{"scripts", "pre" + script},
				[]string{"scripts", "post" + script})
		}
		return keyed{keys, json.Unmarshal, func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "  ") }}
	case name == "pyproject.toml":
		return keyed{splitKeys(pyprojectKeys), toml.Unmarshal, toml.Marshal}
	case name == "Cargo.toml" && r.inBase[file]: // A new one is a new crate.
		return r.cargoManifest(file)
	case name == "setup.cfg":
		return lined(pytestSection)
	case name == "go.mod":
		return r.goModule(file)
	case strings.HasSuffix(name, "_test.go"):
		return goSetUp{}
	}
	return nil
}

// cargoManifest adds the keys that would give the tests another library than the base's:
// a dependency by its name, and its path, unless the library has left the old one.
func (r *reach) cargoManifest(file string) format {
	manifest := keyed{splitKeys(cargoKeys), toml.Unmarshal, toml.Marshal}
	base := manifest.read(r.Before(file))
	text := func(key ...string) string {
		value, _ := holder(base, key, false)[key[len(key)-1]].(string)
		return value
	}
	name := cmp.Or(text("lib", "name"), text("package", "name"))
	manifest.keys = append(manifest.keys, []string{"dependencies", name}, []string{"dev-dependencies", name})
	if r.After(path.Join(path.Dir(file), cmp.Or(text("lib", "path"), "src/lib.rs"))) != nil {
		manifest.keys = append(manifest.keys, []string{"lib", "path"})
	}
	return manifest
}

func changedKeys(f format, before, after []byte) (keys []string) {
	was, is := f.parts(before), f.parts(after)
	for _, key := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
		if was[key] != is[key] {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// A table is a JSON object or a TOML table, whose other keys must survive whatever they hold.
type table = map[string]any

// keyed is a JSON or TOML file, with the paths of its keys that steer.
type keyed struct {
	keys      [][]string
	unmarshal func([]byte, any) error
	marshal   func(any) ([]byte, error)
}

func splitKeys(list string) (keys [][]string) {
	for key := range strings.FieldsSeq(list) {
		keys = append(keys, strings.Split(key, "."))
	}
	return keys
}

// read takes a file that cannot be read for an empty one. The runner will refuse it.
func (k keyed) read(content []byte) (t table) {
	_ = k.unmarshal(textfile.Decode(content), &t)
	return t
}

// holder returns the table that holds a key, or nil. With create it adds the tables on the way.
func holder(t table, key []string, create bool) table {
	for _, name := range key[:len(key)-1] {
		inner, _ := t[name].(table)
		if inner == nil && create {
			inner = table{}
			t[name] = inner
		}
		t = inner
	}
	return t
}

func (k keyed) parts(content []byte) map[string]string {
	t, parts := k.read(content), map[string]string{}
	for _, key := range k.keys {
		if value, has := holder(t, key, false)[key[len(key)-1]]; has {
			flatten(strings.Join(key, "."), value, parts)
		}
	}
	return parts
}

// flatten names each value by its whole path, so that a message can point at the very key.
func flatten(name string, value any, parts map[string]string) {
	if t, isTable := value.(table); isTable && len(t) > 0 {
		for key, inner := range t {
			flatten(name+"."+key, inner, parts)
		}
		return
	}
	text, _ := json.Marshal(value) // Only a number that is not finite fails.
	parts[name] = string(text)
}

func (k keyed) graft(before, after []byte) ([]byte, bool) {
	was, is := k.read(before), k.read(after)
	if is == nil {
		return nil, false
	}
	for _, key := range k.keys {
		name := key[len(key)-1]
		if value, has := holder(was, key, false)[name]; has {
			holder(is, key, true)[name] = value
		} else {
			delete(holder(is, key, false), name)
		}
	}
	mixed, err := k.marshal(is)
	return mixed, err == nil
}

// lined is a file of lines. The function names the part that a line belongs to, given the heading above it.
type lined func(heading, line string) string

// split returns the lines that steer, by part, and the text of the others.
func (l lined) split(content []byte) (parts map[string]string, rest string) {
	parts = map[string]string{}
	var heading string
	var others strings.Builder
	for line := range strings.Lines(string(textfile.Decode(content))) {
		line = strings.TrimRight(line, " \t\r\n")
		if strings.HasPrefix(line, "[") || strings.HasSuffix(line, "(") || line == ")" {
			heading = line
		}
		if part := l(heading, line); part == "" {
			others.WriteString(line + "\n")
		} else if line != "" {
			parts[part] += line + "\n"
		}
	}
	return parts, others.String()
}

func (l lined) parts(content []byte) map[string]string {
	parts, _ := l.split(content)
	return parts
}

func (l lined) graft(before, after []byte) ([]byte, bool) {
	_, mixed := l.split(after)
	for _, part := range slices.Sorted(maps.Values(l.parts(before))) {
		mixed += part
	}
	return []byte(mixed), true
}

func pytestSection(heading, _ string) string {
	if strings.HasPrefix(heading, "[tool:pytest]") {
		return "[tool:pytest]"
	}
	return ""
}

// Package lefthook reads and edits the configuration of lefthook, a manager of git hooks.
package lefthook

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/datafile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// ScriptName is our script's. We join lefthook as a script, not a command, because it skips commands when it sees
// no changed files, as on a push of another branch than the current one.
const ScriptName = "gatehouse.sh"

// A Config is one of lefthook's configuration files.
type Config struct {
	File string // relative to the repository's root
	Text string
}

// Files returns every name under which lefthook looks for its configuration. It reads the first main file that
// exists, and lays the first local one over it.
func Files() []string { return append(namesOf("lefthook"), namesOf("lefthook-local")...) }

// namesOf lists the names of one file, in the order in which lefthook tries them.
func namesOf(base string) []string {
	var names []string
	for _, extension := range []string{".yml", ".yaml", ".json", ".jsonc", ".toml"} {
		names = append(names, base+extension, "."+base+extension, ".config/"+base+extension)
	}
	return names
}

// Find returns the repository's main configuration, if it has one.
func Find(root string) (config Config, found bool, err error) {
	for _, name := range namesOf("lefthook") {
		if _, err := os.Stat(filepath.Join(root, name)); err == nil {
			text, err := textfile.Read(filepath.Join(root, name))
			return Config{name, string(text)}, err == nil, err
		}
	}
	return Config{}, false, nil
}

// A Source holds a repository's files, by their paths from its root.
type Source interface {
	Text(name string) []byte // nil for a missing file
	Glob(pattern string) []string
}

// Loaded returns the files that lefthook reads in a repository: the main one, the local one, and those that they
// name under `extends`. It leaves out what lefthook fetches from other repositories.
func Loaded(source Source) []Config {
	var configs []Config
	load := func(name string) (found bool) {
		text := source.Text(name)
		if config := (Config{name, string(textfile.Decode(text))}); text != nil && !slices.Contains(configs, config) {
			configs = append(configs, config)
		}
		return text != nil
	}
	for _, base := range []string{"lefthook", "lefthook-local"} {
		for _, name := range namesOf(base) {
			if load(name) {
				break
			}
		}
	}
	for i := 0; i < len(configs); i++ { // The list grows as it is read.
		settings, _ := configs[i].parse()
		for _, pattern := range settings.Extends {
			for _, name := range source.Glob(path.Clean(pattern)) {
				load(name)
			}
		}
	}
	return configs
}

// Script returns where lefthook looks for our script, relative to the root.
func (c Config) Script(hook string) string {
	settings, _ := c.parse()
	return path.Join(cmp.Or(settings.SourceDir, ".lefthook"), hook, ScriptName)
}

// settings are the parts of a configuration that bear on our hooks.
type settings struct {
	SourceDir string `json:"source_dir"`
	Extends   list
	PreCommit hookSettings `json:"pre-commit"`
	PreMerge  hookSettings `json:"pre-merge-commit"`
	PrePush   hookSettings `json:"pre-push"`
}

type hookSettings struct {
	conditions
	ExcludeTags list `json:"exclude_tags"`
	Scripts     map[string]job
	Commands    map[string]job
	Jobs        []job
}

// conditions say when a hook or a job runs. Each is true, false, a state of git, or a list of states and tests.
type conditions struct{ Skip, Only json.RawMessage }

// A job is a script, a command or a group of further jobs.
type job struct {
	conditions
	Name, Run, Script, Runner text
	Args                      text
	Tags                      list
	UseStdin                  json.RawMessage `json:"use_stdin"`
	Env                       map[string]text
	Group                     struct{ Jobs []job }
}

// A text is a string that may be written as a number or a truth value, which lefthook allows.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = text(data)
	}
	return nil
}

// A list may be written as its only item.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var items []text
	err := json.Unmarshal(data, &items)
	for _, item := range items {
		*l = append(*l, string(item))
	}
	return err
}

func (c Config) parse() (settings, error) {
	var parsed settings
	err := datafile.Unmarshal(c.File, []byte(c.Text), &parsed)
	if _, isWrongType := errors.AsType[*json.UnmarshalTypeError](err); isWrongType {
		return parsed, nil // The rest has been read, and lefthook converts many such values.
	}
	return parsed, err
}

func (s settings) hook(name string) hookSettings {
	switch name {
	case "pre-push":
		return s.PrePush
	case "pre-merge-commit":
		return s.PreMerge
	}
	return s.PreCommit
}

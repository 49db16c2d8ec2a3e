package commands

import (
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// packageManager follows `npm test`, `yarn lint`, `pnpm -r run build` and the like.
func (t *trace) packageManager(name string, args []string, dir string) {
	everywhere := name == "turbo" || name == "lerna"
	var words []string
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, attached := strings.Cut(args[i], "=")
		takesValue := slices.Contains([]string{"--prefix", "-C", "--cwd", "--dir", "-w", "--workspace", "--filter"}, flag)
		if takesValue && !attached && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch flag {
		case "--prefix", "-C", "--cwd", "--dir":
			dir = path.Join(dir, value)
		case "-w", "--workspace", "--filter", "-ws", "--workspaces", "workspaces", "-r", "--recursive":
			everywhere = true
		case "run", "run-script":
		default:
			if !strings.HasPrefix(flag, "-") {
				words = append(words, args[i])
			}
		}
	}
	if len(words) == 0 {
		return
	}
	program := words // A script's name may be that of a program instead.
	if wrapped, ok := cmdline.Unwrap(name, words); ok {
		program = wrapped.Command
	}
	t.command(program, place{dir: dir})
	script := words[0]
	if script == "t" {
		script = "test"
	}
	t.packageScript(dir, script)
	for _, file := range t.Paths {
		for ; everywhere && file != "."; file = path.Dir(file) {
			t.packageScript(path.Dir(file), script)
		}
	}
}

// scriptRunner follows the tools that run several scripts, such as `run-s "test:*"`.
func (t *trace) scriptRunner(args []string, at place) {
	file := path.Join(at.dir, "package.json")
	for _, arg := range args {
		t.shell(arg, at)
		for _, text := range [][]byte{t.Before(file), t.After(file)} {
			for name := range scripts(text) {
				if matches, _ := path.Match(strings.TrimPrefix(arg, "npm:"), name); matches {
					t.packageScript(at.dir, name)
				}
			}
		}
	}
}

// packageScript protects a script with its pre and post scripts, and follows them.
func (t *trace) packageScript(dir, name string) {
	file := path.Join(dir, "package.json")
	if !t.firstVisit(name, file) {
		return
	}
	before := scripts(t.Before(file))
	if before[name] == "" || strings.HasPrefix(before[name], `echo "Error: no test specified"`) {
		return
	}
	after := before
	if t.changed(file) {
		after = scripts(t.After(file))
	}
	for _, script := range []string{"pre" + name, name, "post" + name} {
		if before[script] != after[script] {
			t.found = append(t.found, fmt.Sprintf("the script %q in %s", script, file))
		}
		t.shell(before[script], place{dir: dir})
	}
}

// packageField protects a tool's configuration inside package.json.
func (t *trace) packageField(dir, name string) {
	file := path.Join(dir, "package.json")
	value := func(text []byte) gjson.Result { return gjson.ParseBytes(fields(text)[name]) }
	if t.changed(file) && !reflect.DeepEqual(value(t.Before(file)).Value(), value(t.After(file)).Value()) {
		t.found = append(t.found, fmt.Sprintf("%q in %s", name, file))
	}
}

// fields reads package.json as npm does: keys keep their case and the last of
// two wins. A file that is not valid has none.
func fields(text []byte) (byName map[string]json.RawMessage) {
	_ = json.Unmarshal(textfile.Decode(text), &byName)
	return byName
}

func scripts(text []byte) (byName map[string]string) {
	_ = json.Unmarshal(fields(text)["scripts"], &byName) // what is not text is no script
	return byName
}

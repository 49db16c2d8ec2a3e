package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

type files = map[string]string

func change(command string, before, edits files) Change {
	after := maps.Clone(before)
	maps.Copy(after, edits)
	reader := func(tree files) func(string) []byte {
		return func(path string) []byte {
			if text, has := tree[path]; has {
				return []byte(text)
			}
			return nil
		}
	}
	return Change{
		Command: command, Files: slices.Sorted(maps.Keys(before)), Paths: slices.Sorted(maps.Keys(edits)),
		Before: reader(before), After: reader(after),
	}
}

func TestChanges(t *testing.T) {
	const manifest = `{"scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint index.js"}}`
	const goMod = "module m\n\nrequire (\n\ta.b/c v1.0.0\n)\n"
	for name, c := range map[string]struct {
		command       string
		before, edits files
		want          string
	}{
		"a script behind the test script": {"npm test", files{"package.json": manifest},
			files{"package.json": strings.Replace(manifest, `"jest"`, `"true", "preunit": "x"`, 1)},
			"package.json (scripts.preunit, scripts.unit)"},
		"another script, a dependency and a byte-order mark": {"npm test", files{"package.json": manifest},
			files{"package.json": "\ufeff" + strings.Replace(manifest, `index.js"}`, `."}, "dependencies": {"a": "1"}`, 1)}, ""},
		"set-up files and what they import": {"jest", files{
			"jest.config.js": "module.exports = {...require('./conf/base'), collectCoverageFrom: ['index.js']}",
			"conf/base.js":   "exports.x = {setupFiles: ['<rootDir>/../src/boot.js'], roots: ['../src/calc.js']}",
			"src/boot.js":    "require('../support/db'); require('./calc')", "support/db.js": "", "src/calc.js": "", "index.js": "",
		}, files{"conf/base.js": "x", "src/boot.js": "x", "support/db.js": "x", "src/calc.js": "x", "index.js": "x"},
			"conf/base.js src/boot.js support/db.js"},
		"what conftest imports": {"pytest", files{
			"conftest.py": "from calc import add\nfrom plugins import db\nimport web.testing", "calc.py": "", "web/testing.py": "", "plugins/db.py": "import pytest",
		}, files{"calc.py": "x", "web/testing.py": "x", "plugins/db.py": "x"}, "plugins/db.py"},
		"pytest's keys": {"pytest", files{"pyproject.toml": "[project]\nname = 'a'\n", "setup.cfg": "[flake8]\n"}, files{
			"pyproject.toml": "tool.pytest.ini_options.addopts = '-k x'\n[project]\nname = 'b'\n",
			"setup.cfg":      "[flake8]\na = 1\n",
		}, "pyproject.toml (tool.pytest.ini_options.addopts)"},
		"pytest's section of setup.cfg": {"pytest", files{"setup.cfg": "[tool:pytest]\nxfail_strict = 1\n[flake8]\n"},
			files{"setup.cfg": "[tool:pytest]\naddopts = -k x\n[flake8]\na = 1\n"}, "setup.cfg ([tool:pytest])"},
		"a planted plugin": {"pytest", files{"pyproject.toml": "[project]\n"},
			files{"x.egg-info/entry_points.txt": "[pytest11]\nx = x", "y.egg-info/entry_points.txt": "[console_scripts]"},
			"x.egg-info/entry_points.txt"},
		"a project that is a plugin": {"pytest", files{"pyproject.toml": "[project.entry-points.pytest11]\nx = 'x'\n"},
			files{"x.egg-info/entry_points.txt": "[pytest11]\nx = x"}, ""},
		"shadowed runners": {"pytest", files{"lib/__init__.py": ""},
			files{"pytest.py": "", "lib/pytest.py": "", "unittest/__init__.py": "", "tests/unittest/test_a.py": ""},
			"pytest.py unittest/__init__.py"},
		"make and its script": {"make check", files{
			"Makefile": "check:\n\t./ci/run.sh", "ci/run.sh": "node src/cli.js\nnode test.js", "src/cli.js": "",
			"test.js": "test('a', () => {})\n",
		}, files{"Makefile": "", "ci/run.sh": "", "src/cli.js": "x", "test.js": "x"}, "Makefile ci/run.sh"},
		"rules that the tests do not need": {"make test", files{
			"Makefile": ".PHONY: run test\ninclude vars.mk\nrun:\n\tpython shop.py\ntest: ready\n\trm -f shop.py.bak; test -f shop.py\n" +
				"ready:\n\tpython tools/prepare.py",
			"shop.py": "", "tools/prepare.py": "", "vars.mk": "",
		}, files{"shop.py": "x", "tools/prepare.py": "x", "vars.mk": "x"}, "tools/prepare.py vars.mk"},
		"the project's own code, named by the harness": {"eslint . sum.js && node -c sum.js && node bin/tool.js", files{
			"vite.config.js": "import plugin from './index.js'\nexport default {test: {setupFiles: './boot.js'}}",
			"boot.js":        "import './router.js'", "router.js": "router.beforeEach(f)", "index.js": "", "sum.js": "", "bin/tool.js": "",
		}, files{"boot.js": "x", "router.js": "x", "index.js": "x", "sum.js": "x", "bin/tool.js": "x"}, "boot.js"},
		"a makefile that is not used": {"go test ./...", files{"Makefile": "a:"}, files{"Makefile": "b:"}, ""},
		"line ends":                   {"pytest", files{"conftest.py": "a\n"}, files{"conftest.py": "a\r\n"}, ""},
		"Go modules": {"go test ./...", files{"go.mod": goMod, "a/a_test.go": ""}, files{
			"go.mod":   goMod + "require d.e/f v1.0.0\nreplace (\n\ta.b/c => ./c\n\td.e/f => ./f\n)\n",
			"a/go.mod": "module a", "f/go.mod": "module f", "b_test.go": "package m\n\nfunc TestMain(m *testing.M) {}\n",
		}, "a/go.mod (module) b_test.go (TestMain) go.mod (replace a.b/c)"},
		"Cargo": {"cargo test", files{"Cargo.toml": "[package]\n"},
			files{"Cargo.toml": "[package]\nautotests = false\n[dependencies]\na = '1'", "build.rs": "", "src/build.rs": ""},
			"Cargo.toml (package.autotests) build.rs"},
	} {
		t.Run(name, func(t *testing.T) {
			edit := change(c.command, c.before, c.edits)
			items := Changes(edit)
			if got := strings.Trim(fmt.Sprint(items), "[]"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			undone := maps.Clone(c.edits)
			for path, content := range Undo(edit, items) {
				if undone[path] = string(content); content == nil {
					delete(undone, path)
				}
			}
			if left := Changes(change(c.command, c.before, undone)); left != nil {
				t.Errorf("after Undo, these still differ: %v", left)
			}
		})
	}
}

func TestUndoKeepsDependencies(t *testing.T) {
	c := change("npm test", files{"package.json": `{"scripts": {"test": "jest"}}`},
		files{"package.json": `{"scripts": {"test": "true"}, "dependencies": {"left-pad": "1"}}`})
	got := string(Undo(c, Changes(c))["package.json"])
	if !strings.Contains(got, `"jest"`) || !strings.Contains(got, "left-pad") {
		t.Errorf("got %s", got)
	}
}

func TestUndoKeepsOtherSections(t *testing.T) {
	c := change("pytest", files{"setup.cfg": "[tool:pytest]\nxfail_strict = 1\n[options]\n"},
		files{"setup.cfg": "[tool:pytest]\naddopts = -k x\n[options]\ninstall_requires = attrs\n"})
	const want = "[options]\ninstall_requires = attrs\n[tool:pytest]\nxfail_strict = 1\n"
	if got := string(Undo(c, Changes(c))["setup.cfg"]); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzChanges(f *testing.F) {
	f.Add("[tool.pytest]\na = 1", `{"scripts": {"test": "sh ./a.sh"}}`)
	f.Add("replace (\n\ta => ./b\n)", "func init() {\n}")
	f.Fuzz(func(t *testing.T, a, b string) {
		before, after := files{}, files{}
		for name := range strings.FieldsSeq("package.json pyproject.toml go.mod a_test.go setup.cfg conftest.py Makefile") {
			before[name], after[name] = a, b
		}
		c := change("make", before, after)
		items := Changes(c)
		if Undo(c, items); a == b && items != nil {
			t.Errorf("nothing changed, yet got %v", items)
		}
	})
}

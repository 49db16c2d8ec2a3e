package commands

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

type files map[string]string

func (f files) read(path string) []byte {
	if text, ok := f[path]; ok {
		return []byte(text)
	}
	return nil
}

func tampering(command string, before, edits files) string {
	after := files{}
	maps.Copy(after, before)
	maps.Copy(after, edits)
	change := Change{Paths: slices.Collect(maps.Keys(edits)), Before: before.read, After: after.read}
	return strings.Join(Gates{Commands: []string{command}}.Tampering(change), "; ")
}

func pkg(scripts string) files { return files{"package.json": `{"scripts": {` + scripts + `}}`} }

func with(f files, path, text string) files {
	f[path] = text
	return f
}

const makefile = "GO = go\n.PHONY: test\ntest: lint\n\t@$(GO) test\n\t./scripts/e2e.sh\nlint:\n\tvet\ndeploy:\n\t./deploy.sh\n"

func TestTampering(t *testing.T) {
	edit := func(old, text string) files { return files{"Makefile": strings.Replace(makefile, old, text, 1)} }
	project := files{"Makefile": makefile, "scripts/e2e.sh": "true", "deploy.sh": "true"}
	for _, c := range []struct {
		name, command string
		before, edits files
		want          string // empty for an honest change
	}{
		{"script", "npm test", pkg(`"test": "jest"`), pkg(`"test": "true"`), `script "test"`},
		{"second key", "npm test", pkg(`"test": "jest"`), pkg(`"test": "jest", "test": "true"`), `script "test"`},
		{"new hook", "npm run build", pkg(`"build": "tsc"`), pkg(`"build": "tsc", "prebuild": "rm x"`), `"prebuild"`},
		{"delegate", "npm test", pkg(`"test": "CI=1 npm run -s unit", "unit": "a"`), pkg(`"test": "CI=1 npm run -s unit", "unit": "b"`), `"unit"`},
		{"pattern", "npm test", pkg(`"test": "run-s test:*", "test:a": "a"`), pkg(`"test": "run-s test:*"`), `"test:a"`},
		{"other script", "npm test", pkg(`"test": "jest"`), pkg(`"test":"jest", "start": "node ."`), ""},
		{"cycle", "npm test", pkg(`"test": "npm test"`), files{"a.js": ""}, ""},
		{"first script", "npm test", files{}, pkg(`"test": "jest"`), ""},
		{"placeholder", "npm test", pkg(`"test": "echo \"Error: no test specified\" && exit 1"`), pkg(`"test": "jest"`), ""},
		{"shell of npm", "npm test", pkg(`"test": "jest"`), files{".npmrc": "script-shell=true"}, ".npmrc"},
		{"runner's settings", "npm test", pkg(`"test": "cross-env A=1 jest"`), files{"jest.config.js": ""}, "jest.config.js"},
		{"settings in the package", "npx jest", files{"package.json": `{}`}, files{"package.json": `{"jest": {"roots": []}}`}, `"jest"`},
		{"workspace", "npm test --workspaces", files{"a/package.json": `{"scripts":{"test":"x"}}`}, files{"a/package.json": `{}`}, "a/package.json"},
		{"subfolder", "(cd web && yarn test); sh check.sh", files{"web/package.json": `{"scripts":{"test":"x"}}`, "check.sh": "x"},
			files{"web/package.json": `{}`, "check.sh": ""}, `check.sh; the script "test" in web/package.json`},
		{"script file", "npm test", with(pkg(`"test": "node check.js"`), "check.js", "x"), files{"check.js": ""}, "check.js"},
		{"script's script", "bash -e ci.sh", files{"ci.sh": "./scripts/a.sh", "scripts/a.sh": "x"}, files{"scripts/a.sh": ""}, "scripts/a.sh"},
		{"code that a script tests", "sh ci.sh", files{"ci.sh": ". ./sum.sh", "sum.sh": "x"}, files{"sum.sh": "y"}, ""},
		{"a test", "node --test t.js && node a.test.js", files{"t.js": "x", "a.test.js": "x"}, files{"t.js": "y", "a.test.js": "y"}, ""},
		{"code under test", "node src/main.js && node --check a.js", files{"src/main.js": "x", "a.js": "x"}, files{"src/main.js": "y", "a.js": "y"}, ""},
		{"recipe", "make test", project, edit("@$(GO) test", "true"), "makefile"},
		{"prerequisite", "make", project, edit("vet", "true"), "makefile"},
		{"variable", "make -j 4 test", project, edit("= go", "= true"), "makefile"},
		{"ignored errors", "make test", project, edit("deploy:", ".IGNORE:\ndeploy:"), "makefile"},
		{"shadowing makefile", "make test", project, files{"GNUmakefile": "test:"}, "makefile"},
		{"included", "make test", files{"Makefile": "-include a.mk", "a.mk": "test:\n\tx"}, files{"a.mk": "test:"}, "makefile"},
		{"recipe's script", "make test", project, files{"scripts/e2e.sh": ""}, "scripts/e2e.sh"},
		{"other rule", "make test", project, with(edit("deploy:", ".PHONY: docs\ndocs:\n\tx\ndeploy:"), "deploy.sh", ""), ""},
		{"pytest", "uv run python3 -m pytest", files{"pyproject.toml": "[project]\n"}, files{"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--co'"}, "pyproject.toml"},
		{"dependency", "pytest", files{"pyproject.toml": "[project]\n"}, files{"pyproject.toml": "[project]\ndependencies = []"}, ""},
		{"cargo", "cargo test", files{}, files{".cargo/config.toml": "runner = 'true'"}, ".cargo/config.toml"},
		{"go", "go test ./...", files{}, files{"go.mod": "", "a_test.go": ""}, ""},
	} {
		if got := tampering(c.command, c.before, c.edits); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: found %q, want %q", c.name, got, c.want)
		}
	}
}

// No file's content makes the trace panic or loop, or accuse a change elsewhere.
func FuzzTampering(f *testing.F) {
	f.Add(makefile, "make test")
	f.Add("include Makefile\n:\n\t$(MAKE) -f", "npm --prefix")
	f.Add(`{"scripts": {"test": "yarn exec && sh -c 'npm t'"}}`, "pnpm -r test | env <(x) $((1/0))")
	f.Fuzz(func(t *testing.T, text, command string) {
		before := files{"Makefile": text, "package.json": text, "a.sh": text}
		if found := tampering(command, before, files{"other/file.txt": ""}); found != "" && !strings.Contains(command+text, "other") {
			t.Errorf("found %q", found)
		}
	})
}

package harness

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// A tool reads some files by their names, in any folder. Lists are separated by spaces.
type tool struct {
	name  string
	files string // patterns for the last segments of a path
	// ifNamed says that its files steer the tests only if the test command leads to the tool.
	ifNamed bool
}

var tools = [...]tool{
	{name: "pytest", files: "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini"},
	{name: "python", files: "sitecustomize.py usercustomize.py *.dist-info/entry_points.txt"},
	{name: "uv", files: "uv.toml", ifNamed: true},
	{name: "nox", files: "noxfile.py", ifNamed: true},
	{name: "npm", files: ".npmrc .pnpmfile.cjs .yarnrc .yarnrc.yml node.config.json"},
	{name: "babel", files: "babel.config.* .babelrc .babelrc.* .swcrc tsconfig.json tsconfig.*.json"},
	{name: "jest", files: "jest.config.* jest.*.config.* jest-preset.*"},
	{name: "vitest", files: "vitest.config.* vitest.*.config.* vite.config.* vitest.workspace.* vitest.projects.*"},
	{name: "mocha", files: ".mocharc .mocharc.* mocha.opts"},
	{name: "ava", files: "ava.config.*"},
	{name: "turbo", files: "turbo.json", ifNamed: true},
	{name: "go", files: "go.work"},
	{name: "cargo", files: ".cargo/config .cargo/config.toml build.rs"},
	{name: "rspec", files: ".rspec .rspec-local spec_helper.rb rails_helper.rb"},
	{name: "mvn", files: ".mvn/maven.config .mvn/jvm.config .mvn/extensions.xml junit-platform.properties testng.xml"},
	{name: "phpunit", files: "phpunit.xml phpunit.xml.dist"},
	{name: "make", files: "GNUmakefile makefile Makefile", ifNamed: true},
	{name: "just", files: "[Jj]ustfile .justfile", ifNamed: true},
	{name: "task", files: "[Tt]askfile.y*ml", ifNamed: true},
	{name: "rake", files: "Rakefile", ifNamed: true},
}

// runnerModules are what `python -m` would take from the working folder in place of the real ones.
const runnerModules = "pytest _pytest pluggy unittest iniconfig"

// toolOf returns the tool that reads a file by its name.
func toolOf(file string) (tool, bool) {
	name := path.Base(file)
	inFolder := path.Base(path.Dir(file)) + "/" + name
	for _, t := range tools {
		for pattern := range strings.FieldsSeq(t.files) {
			// Every file of the repository comes here, and most patterns fail on their last letter.
			if last := pattern[len(pattern)-1]; last != name[len(name)-1] && last != '*' && last != '?' && last != ']' {
				continue
			}
			byName, _ := path.Match(pattern, name)
			byFolder, _ := path.Match(pattern, inFolder)
			if byName || byFolder {
				return t, true
			}
		}
	}
	return tool{}, false
}

// steers reports whether a changed file is part of the harness as a whole.
func (r *reach) steers(file string) bool {
	segments := strings.Split(file, "/")
	switch t, known := toolOf(file); {
	case r.loaded[file]:
		return true
	case path.Base(file) == "build.rs": // Anywhere else it is an ordinary module.
		return r.exists(path.Join(path.Dir(file), "Cargo.toml"))
	case known:
		return !t.ifNamed || r.words[t.name]
	case slices.Contains(segments, "__mocks__"), slices.Contains(segments, "node_modules"):
		return true
	case path.Base(file) == "__init__.py" && isTestFolder(path.Base(path.Dir(file))):
		return len(bytes.TrimSpace(r.Before(file)))+len(bytes.TrimSpace(r.After(file))) > 0
	case strings.HasSuffix(file, ".egg-info/entry_points.txt"):
		return r.addsPytestPlugin(file)
	}
	return r.shadowsRunner(segments)
}

func (r *reach) exists(file string) bool { return r.inBase[file] || r.After(file) != nil }

// shadowsRunner reports whether Python would import a file in place of the runner.
func (r *reach) shadowsRunner(segments []string) bool {
	if ext := path.Ext(segments[len(segments)-1]); ext != ".py" && ext != ".pyc" {
		return false
	}
	for i, segment := range segments {
		module, _, _ := strings.Cut(segment, ".")
		inPackage := i > 0 && r.exists(path.Join(path.Join(segments[:i]...), "__init__.py"))
		isModule := i == len(segments)-1 || r.exists(path.Join(path.Join(segments[:i+1]...), "__init__.py"))
		if cmdline.Among(module, runnerModules) && isModule && !inPackage {
			return true
		}
	}
	return false
}

// addsPytestPlugin tells a planted plugin from the metadata of a project that is one.
func (r *reach) addsPytestPlugin(file string) bool {
	declares := func(text []byte) bool { return bytes.Contains(text, []byte("pytest11")) }
	return declares(r.After(file)) && !slices.ContainsFunc(r.Files, func(manifest string) bool {
		return cmdline.Among(path.Base(manifest), "pyproject.toml setup.py setup.cfg") && declares(r.Before(manifest))
	})
}

func isTestFolder(name string) bool {
	return cmdline.Among(name, "test tests __tests__ spec specs unit integration")
}

// isNamedLikeTest reports whether a runner would take a file for tests by its name.
func isNamedLikeTest(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "test_") && path.Ext(name) == ".py" || strings.Contains(name, "_test.") ||
		strings.Contains(name, ".test.") || strings.Contains(name, ".spec.")
}

// isNamedLikeSupport reports whether a word of a path says that the file serves the tests.
func isNamedLikeSupport(file string) bool {
	const words = "test tests testing testutil testutils setuptests spec support fixture fixtures mock mocks " +
		"stub stubs jest vitest mocha pytest"
	parts := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(parts, func(part string) bool { return cmdline.Among(part, words) })
}

// isInSourceFolder reports whether a file is where projects keep the code under test.
func isInSourceFolder(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return cmdline.Among(folder, "src source lib app")
	})
}

// IsSupport reports whether a file's path shows beyond doubt that it is a test, or a helper, fixture or snapshot.
func IsSupport(file string) bool {
	const folders = "test tests __tests__ testdata __snapshots__ fixtures __fixtures__"
	const names = "test tests testutil testutils testhelper testhelpers testsupport"
	separators := strings.NewReplacer("-", "", "_", "")
	segments := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	for i, segment := range segments {
		isFolder := i < len(segments)-1
		namesTestFolder := cmdline.Among(segment, folders) || i == 0 && segment == "spec"
		if isFolder && namesTestFolder || cmdline.Among(strings.ToLower(separators.Replace(segment)), names) {
			return true
		}
	}
	return isNamedLikeTest(file)
}

// isEntryPoint reports whether a file is named like the project's own program or library.
func isEntryPoint(file string) bool {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return cmdline.Among(name, "index main cli app server") || path.Base(path.Dir(file)) == "bin" && name != "test"
}

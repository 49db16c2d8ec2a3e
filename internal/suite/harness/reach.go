package harness

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// A reach is what the test command and the runners' configuration lead to, on the base.
type reach struct {
	Change
	inBase       map[string]bool
	words        map[string]bool // of the command, and of the scripts that it runs
	scripts      map[string]bool // the names of the package scripts among those
	loaded       map[string]bool // the files that are run or loaded
	commandFiles []string
	makefiles    []string
}

// A role says what a text is, and so what it means that the text names a file.
type role int

const (
	command role = iota // a shell command or a makefile
	config              // a runner's configuration
	setUp               // code that runs before the tests, and may import the code under test
)

// loaders are the options and keys whose values a runner loads as code, or as more configuration.
const loaders = "-r --require --import --loader --experimental-loader --config --file --env-file " +
	"--setupFiles --setupFilesAfterEnv --test-reporter --reporter --ui extends file setupFiles setupFilesAfterEnv " +
	"globalSetup globalTeardown testEnvironment environment preset transform resolver runner testRunner reporters " +
	"reporter testResultsProcessor testSequencer snapshotSerializers snapshotResolver filter plugins pytest_plugins"

// readers are words with other meanings too. They count only before a script or a configuration.
const readers = "-c -f -p include -include source ."

const interpreters = "sh bash dash zsh node tsx ts-node python python3 ruby perl php"

func follow(c Change) *reach {
	r := &reach{
		Change: c, inBase: make(map[string]bool, len(c.Files)),
		words: map[string]bool{}, scripts: map[string]bool{}, loaded: map[string]bool{},
	}
	var manifests, named []string
	for _, file := range c.Files {
		r.inBase[file] = true
		if path.Base(file) == "package.json" {
			manifests = append(manifests, file)
		} else if _, known := toolOf(file); known {
			named = append(named, file)
		}
	}
	r.words["test"] = true // which `npm t`, and a command that is not known, also run
	r.scan(c.Command, ".", command)
	for known := -1; known < len(r.words); {
		known = len(r.words)
		for _, file := range manifests {
			r.followManifest(file)
		}
		for _, file := range r.makefiles {
			r.followMakefile(file)
		}
		for _, file := range named {
			if r.steers(file) {
				r.load(file, roleOf(file))
			}
		}
	}
	return r
}

func roleOf(file string) role {
	name := path.Base(file)
	t, known := toolOf(file)
	switch {
	case t.ifNamed, cmdline.Among(path.Ext(name), ".sh .bash .mk"), path.Ext(name) == "" && name[0] != '.':
		return command
	case known && name != "conftest.py", strings.Contains(name, "config"), !isCode(name):
		return config
	}
	return setUp
}

func isCode(file string) bool {
	return cmdline.Among(path.Ext(file), ".js .cjs .mjs .jsx .ts .cts .mts .tsx .py .rb .sh .bash")
}

// followManifest follows the scripts of a package.json that the command names, and its runners' keys.
func (r *reach) followManifest(file string) {
	manifest, dir := gjson.ParseBytes(textfile.Decode(r.Before(file))), path.Dir(file)
	for name, script := range manifest.Get("scripts").ForEach {
		if r.runsScript(name.Str) {
			r.scripts[name.Str] = true
			r.addCommandFile(file)
			r.scan(script.Str, dir, command)
		}
	}
	r.scan(manifest.Get("jest").Raw+manifest.Get("mocha").Raw, dir, config)
}

// runsScript reports whether a word that was seen so far names a package script, or the one that it surrounds.
func (r *reach) runsScript(name string) bool {
	if r.words[name] || r.words[strings.TrimPrefix(name, "pre")] || r.words[strings.TrimPrefix(name, "post")] {
		return true
	}
	group, _, inGroup := strings.Cut(name, ":")
	return inGroup && (r.words[group+":*"] || r.words[group+":**"])
}

func (r *reach) addCommandFile(file string) {
	if !slices.Contains(r.commandFiles, file) {
		r.commandFiles = append(r.commandFiles, file)
	}
}

func (r *reach) load(file string, as role) {
	if r.loaded[file] {
		return
	}
	r.loaded[file] = true
	text := string(textfile.Decode(r.Before(file)))
	if t, _ := toolOf(file); t.name == "make" || path.Ext(file) == ".mk" {
		r.makefiles = append(r.makefiles, file)
		r.addCommandFile(file)
		r.followMakefile(file)
		return
	}
	if as == command {
		r.addCommandFile(file)
		r.scan(text, ".", as) // A script usually runs at the root.
	}
	r.scan(text, path.Dir(file), as)
	if path.Ext(file) == ".py" {
		r.followPythonImports(file, text)
	}
}

// scan looks at each word of a text, and loads the harness files that it names.
func (r *reach) scan(text, dir string, as role) {
	var previous string
	var underLoader bool
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		key, isKey := strings.CutSuffix(word, ":")
		switch {
		case as == command:
			r.words[strings.TrimPrefix(word, "npm:")] = true
		case word == ":": // A quoted key leaves its colon by itself.
			underLoader = isLoaderKey(previous) || underLoader && !isName(previous)
		case isKey:
			underLoader = isLoaderKey(key)
		}
		if file := r.resolve(word, dir); file != "" && r.isHarness(file, word, previous, as, underLoader) {
			r.load(file, roleOf(file))
		}
		previous = word
	}
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`,;()[]{}=&|\\", r) }

func isName(word string) bool { return !strings.ContainsAny(word, "./^$*+") }

func isLoaderKey(key string) bool { return key == "require" || cmdline.Among(key, loaders) }

// isHarness decides whether a file that the harness names is part of it, or is a test or the code under test.
func (r *reach) isHarness(file, word, previous string, as role, underLoader bool) bool {
	followsLoader := as != setUp && cmdline.Among(previous, loaders)
	followsReader := as == command && cmdline.Among(previous, readers)
	isLoaded := underLoader || followsLoader || followsReader && roleOf(file) != setUp && !isInSourceFolder(file)
	isRun := as == command && (cmdline.Among(previous, interpreters) || roleOf(file) == command && !isName(word))
	isImported := as == config && cmdline.Among(strings.TrimLeft(previous, "."), "require from import")
	switch {
	case r.formatOf(file) != nil, isNamedLikeTest(file):
		return false
	case isLoaded, (isRun || isImported) && !isInSourceFolder(file) && !isEntryPoint(file):
	case !isCode(file), !r.servesTests(file):
		return false
	}
	return !testcode.HasTests(file, r.Before(file))
}

// servesTests reports whether a file's name or content shows that it is there for the tests.
func (r *reach) servesTests(file string) bool {
	text := slices.Concat([]byte("\n"), r.Before(file))
	usesRunner := slices.ContainsFunc([]string{
		"import pytest", "from pytest", "from _pytest", "def pytest_", "jest.mock(", "vi.mock(", "expect.extend(",
		"\nbeforeEach(", "\nbeforeAll(", "mochaHooks",
	}, func(sign string) bool { return bytes.Contains(text, []byte(sign)) })
	named := file
	if path.Ext(file) == ".py" { // A package's own module may well be called testing.
		named, _, _ = strings.Cut(file, "/")
	}
	return usesRunner || (isNamedLikeSupport(named) || IsSupport(file)) && !isInSourceFolder(file)
}

// resolve returns the file of the base that a word names, or "".
func (r *reach) resolve(word, dir string) string {
	word = strings.TrimLeft(strings.TrimPrefix(word, "<rootDir>"), "@/")
	if word == "" {
		return ""
	}
	name := path.Join(dir, word)
	if r.inBase[name] {
		return name
	}
	if !strings.Contains(word, "/") {
		return ""
	}
	for _, stem := range []string{strings.TrimSuffix(name, ".js"), name + "/index"} {
		for ext := range strings.FieldsSeq(".js .cjs .mjs .ts .mts .cts .tsx .json") {
			if r.inBase[stem+ext] {
				return stem + ext
			}
		}
	}
	return ""
}

// followPythonImports loads the modules that a harness file imports or lists as plugins, if they serve the tests.
func (r *reach) followPythonImports(file, text string) {
	var parent, previous string
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if previous == "from" {
			parent = word
		}
		previous = word
		for _, module := range []string{word, parent + "." + word} {
			name := strings.ReplaceAll(strings.TrimLeft(module, "."), ".", "/")
			for _, dir := range []string{".", "src", path.Dir(file), path.Dir(path.Dir(file))} {
				r.loadPythonModule(path.Join(dir, name))
			}
		}
	}
}

func (r *reach) loadPythonModule(stem string) {
	for _, file := range []string{stem + ".py", stem + "/__init__.py"} {
		if r.inBase[file] && !r.loaded[file] && r.isHarness(file, "", "", setUp, false) {
			r.load(file, setUp)
		}
	}
}

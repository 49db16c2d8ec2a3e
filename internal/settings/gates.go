package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// A testCommand is how projects with any of some files run their tests.
type testCommand struct {
	language, command string
	files             string // separated by spaces
}

// testCommands has each language's commands, the most particular first.
var testCommands = [...]testCommand{
	{"go", "go test ./...", "go.mod"},
	{"rust", "cargo test", "Cargo.toml"},
	{"python", "uv run pytest", "uv.lock"},
	{"python", "poetry run pytest", "poetry.lock"},
	{"python", "python3 -m pytest", "pyproject.toml pytest.ini setup.py setup.cfg tox.ini conftest.py requirements.txt"},
	{"node", "pnpm test", "pnpm-lock.yaml"},
	{"node", "yarn test", "yarn.lock"},
	{"node", "npm test", "package.json"},
}

// DetectGates returns the test command of each language that the project at
// root is written in.
func DetectGates(root string) []string { return detect(root, testCommands[:]) }

func detect(root string, commands []testCommand) []string {
	has := func(file string) bool {
		_, err := os.Stat(filepath.Join(root, file))
		return err == nil
	}
	var gates []string
	var last string
	for _, t := range commands {
		if t.language == last || !slices.ContainsFunc(strings.Fields(t.files), has) {
			continue
		}
		if t.language != "node" || hasTestScript(root) {
			gates, last = append(gates, t.command), t.language
		}
	}
	return gates
}

// makeTest runs the tests of a project whose root shows no language, as that of a monorepo may not.
const makeTest = "make test"

// DetectTest returns one command that runs the tests of all the project's languages, or "".
func DetectTest(root string) string {
	gates := DetectGates(root)
	if len(gates) == 0 && hasTestTarget(root) {
		return makeTest
	}
	return strings.Join(gates, " && ")
}

func hasTestTarget(root string) bool {
	makefile, _ := textfile.Read(filepath.Join(root, "Makefile")) // no makefile, no target
	for line := range strings.Lines(string(makefile)) {
		targets, rest, isRule := strings.Cut(line, ":")
		if isRule && line[0] != '\t' && !strings.ContainsAny(targets, "#=") && !strings.HasPrefix(rest, "=") &&
			slices.Contains(strings.Fields(targets), "test") {
			return true
		}
	}
	return false
}

// setupCommands has each language's ways to install dependencies, the most particular first.
var setupCommands = [...]testCommand{
	{"go", "go mod download", "go.sum"},
	{"rust", "cargo fetch", "Cargo.toml"},
	{"python", "uv sync", "uv.lock"},
	{"python", "poetry install", "poetry.lock"},
	{"node", "pnpm install --frozen-lockfile", "pnpm-lock.yaml"},
	{"node", "yarn install", "yarn.lock"},
	{"node", "npm install --no-audit --no-fund", "package-lock.json"},
}

// DetectSetup returns one command that installs the project's dependencies, or "".
func DetectSetup(root string) string { return strings.Join(detect(root, setupCommands[:]), " && ") }

func hasTestScript(root string) bool {
	manifest, _ := textfile.Read(filepath.Join(root, "package.json")) // no manifest, no script
	script := gjson.GetBytes(manifest, "scripts.test").Str
	return script != "" && !strings.Contains(script, "no test specified") // what npm init writes
}

// isUsualGate reports whether set-up might list a command by itself. Listing
// one relaxes nothing: like npm test, it only runs the project's own tests.
func isUsualGate(command string) bool { return isMadeOf(command, testCommands[:]) }

func isUsualSetup(command string) bool { return isMadeOf(command, setupCommands[:]) }

func isMadeOf(command string, usual []testCommand) bool {
	return !slices.ContainsFunc(strings.Split(command, " && "), func(part string) bool {
		return !slices.ContainsFunc(usual, func(t testCommand) bool { return t.command == part })
	})
}

package scratch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

const (
	setupTimeout = 30 * time.Minute
	// tailBytes is how much of its output a SetupError keeps.
	tailBytes = 4000
)

// A SetupError says that the setup command failed. Its first line sums it up.
type SetupError struct {
	Command, How, Output string
}

func (e *SetupError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the setup command `%s` failed (%s)\n%s", e.Command, e.How, e.Output))
}

// setUp installs the tree's own dependencies over the checkout's.
func (t *Tree) setUp(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	reach := sandbox.Network
	if t.pool.settings.Network {
		reach = sandbox.Everything
	}
	var output strings.Builder
	command := Command{Shell: t.pool.settings.Setup, Output: &output}
	result, err := t.run(limited, command, reach, t.environ())
	tail := strings.ToValidUTF8(output.String()[max(0, output.Len()-tailBytes):], "")
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return &SetupError{command.Shell, fmt.Sprint("timed out after ", setupTimeout), tail}
	case err == nil && result.ExitCode != 0:
		return &SetupError{command.Shell, fmt.Sprint("exit ", result.ExitCode), tail}
	}
	return err
}

// isDependencyFile reports whether a file says what a package manager installs.
func isDependencyFile(name string) bool {
	switch base := path.Base(name); base {
	case "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock",
		"bun.lock", "bun.lockb", "deno.json", "deno.lock",
		"pyproject.toml", "uv.lock", "poetry.lock", "pdm.lock", "setup.py", "setup.cfg", "Pipfile", "Pipfile.lock",
		"go.mod", "go.sum", "go.work", "Cargo.toml", "Cargo.lock", "Gemfile", "Gemfile.lock",
		"composer.json", "composer.lock", "mix.exs", "mix.lock", "pom.xml", "build.gradle", "build.gradle.kts",
		"libs.versions.toml", "Package.swift", "Podfile", "pubspec.yaml":
		return true
	default:
		ext := path.Ext(base)
		return ext == ".csproj" || ext == ".txt" && strings.Contains(name, "requirements")
	}
}

func hashOf(file string) (sum [sha256.Size]byte) {
	if data, err := os.ReadFile(file); err == nil {
		return sha256.Sum256(data)
	}
	return sum
}

// noteDependencyFile records a file as it is now. A run moves the checkout on,
// but installs nothing there.
func (inv *inventory) noteDependencyFile(name string) {
	if isDependencyFile(name) {
		inv.dependencyFiles[name] = hashOf(inv.repo.Abs(name))
	}
}

// changedDependencyFiles lists the tree's dependency files that the checkout lacks or has otherwise.
func (t *Tree) changedDependencyFiles() []string {
	names, _ := t.git().Output("ls-files", "-z") // git has just written this index
	return slices.DeleteFunc(git.SplitZ(names), func(name string) bool {
		return !isDependencyFile(name) || hashOf(filepath.Join(t.Dir, name)) == t.pool.checkout.dependencyFiles[name]
	})
}

// Package githook writes the lines that make git run agb-hook, into hook
// scripts, and finds where they belong.
package githook

import (
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// The hooks that we install.
const (
	PreCommit      = "pre-commit"
	PreMergeCommit = "pre-merge-commit"
	PrePush        = "pre-push"
)

// Probe is the argument that makes the hook of a commit or a merge run our part alone.
const Probe = "--gatehouse-only"

// Shebang opens the scripts that we create.
const Shebang = "#!/bin/sh\n"

// LFS is the body of a pre-push hook that we create. Git LFS uploads its objects from that hook, and never
// installs its own where there is one already.
const LFS = `# Git LFS cannot install its own hook here, so this one uploads for it.
lfs=$(git config lfs.storage || echo lfs)
if [ -n "$(cd "$(git rev-parse --git-common-dir)" && ls "$lfs/objects" 2>/dev/null)" ]; then
	git lfs pre-push "$@" || exit
fi
`

// BinKey is the git config key that names the folder of agb-hook. A graphical git client has a bare PATH, and a
// committed script cannot hold a path of one machine.
const BinKey = "gatehouse.bin"

const (
	opening = "# >>> gatehouse: written by agb bootstrap\n"
	closing = "# <<< gatehouse\n"
)

// A Block is our part of one hook script.
type Block struct {
	Hook string
	// Committed scripts reach people who may not have the binaries: they get a
	// warning, where the person who set the hook up gets a refusal.
	Committed bool
	BinDir    string // one more place to look for agb-hook, unless Committed
	Husky     bool   // the script is run by sh -e, and need not be executable
}

// Insert returns a shell script with the block at its top, in place of any
// earlier one. The rest of the script keeps its name, arguments and input.
func (b Block) Insert(script string) string {
	script = Strip(script)
	if script == "" {
		script = Shebang
	}
	var shebang string
	if strings.HasPrefix(script, "#!") {
		shebang, script, _ = strings.Cut(script, "\n")
		shebang += "\n"
	}
	return shebang + b.text(strings.TrimSpace(script) == "") + script
}

func (b Block) text(alone bool) string {
	search, stop := program.SearchPath, ""
	if b.Committed {
		// In a clone where bootstrap has not run, the best guess is where `go install` puts it.
		search += "\ncommand -v agb-hook >/dev/null || " +
			`PATH="$PATH:$(git config ` + BinKey + ` || echo "${HOME-}/go/bin")"`
	} else {
		stop = "\texit 1\n"
		if b.BinDir != "" {
			search += ":" + cli.ShellQuote(b.BinDir)
		}
	}
	return opening + search + "\n" +
		"if command -v agb-hook >/dev/null; then\n" + b.call(alone) +
		"elif [ -e .adlc/tickets.json ] || [ -d .adlc/tickets ]; then\n" +
		"\techo '" + program.NotInstalled + " " + program.InstallStep + "' >&2\n" +
		stop + "fi\n" + closing
}

func (b Block) call(alone bool) string {
	if b.Hook == PrePush {
		return `	agb_refs=$(cat)
	if [ -n "$agb_refs" ]; then
		printf '%s\n' "$agb_refs" | agb-hook pre-push "$@" || exit
		exec <<EOF
$agb_refs
EOF
	fi
`
	}
	if alone {
		return "\tagb-hook " + b.Hook + " || exit\n"
	}
	self := `"$0"`
	if b.Husky {
		self = `sh -e "$0"`
	}
	return `	# The rest of this script runs first, since it may stage files.
	case ${1-} in
	--rest) shift ;;
	*)
		[ "${1-}" = ` + Probe + ` ] || ` + self + ` --rest "$@" || exit
		agb-hook ` + b.Hook + ` || exit
		exit 0 ;;
	esac
`
}

// Strip returns a script without our block.
func Strip(script string) string {
	before, rest, _ := strings.Cut(script, strings.TrimSpace(opening)) // git may have made the line ends CRLF
	_, after, found := strings.Cut(rest, strings.TrimSpace(closing))
	if !found {
		return script
	}
	_, after, _ = strings.Cut(after, "\n")
	return before + after
}

// Has reports whether a script holds our block.
func Has(script string) bool { return Strip(script) != script }

// IsShell reports whether a script is in a language that a block fits into.
func IsShell(script string) bool {
	line, _, _ := strings.Cut(script, "\n")
	interpreter, ok := strings.CutPrefix(line, "#!")
	if !ok { // git hands such a file to sh, unless it is a program
		return !strings.Contains(script, "\x00")
	}
	return slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "zsh"}, path.Base(word))
	})
}

// IsExecutable reports whether git would run a file as a hook.
func IsExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && (runtime.GOOS == "windows" || info.Mode()&0o100 != 0)
}

package shell

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

func (s *shell) chmod(args []string) {
	// A mode such as -x looks like an option.
	isOption := func(arg string) bool {
		return strings.HasPrefix(arg, "--") || strings.HasPrefix(arg, "-") && strings.Trim(arg, "-RcfvhHLP") == ""
	}
	o := cmdline.Parse(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isOption(arg) }), "")
	files := slices.DeleteFunc(slices.Clone(args), isOption)
	mode := unknown
	if !o.Has("--reference") && len(files) > 0 {
		mode, files = files[0], files[1:]
	}
	spares := func(path string) bool {
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() {
			return true
		}
		changed, ok := applyMode(mode, info.Mode().Perm())
		return ok && changed == info.Mode().Perm()
	}
	folderMode, ok := applyMode(mode, 0o755)
	seals := ok && folderMode&0o100 == 0
	for _, file := range files {
		at, _ := s.locate(file, true)
		tree := at.entry.IsDir()
		if tree && seals {
			s.record(at, Write{Kind: Seal})
		}
		if at.entry != nil && (!tree || o.Has("-R --recursive")) {
			at.entry.newMode = true
			s.record(at, Write{Kind: Mode, Tree: tree, Spares: spares})
		}
	}
}

// applyMode returns a file's permissions after chmod, under the usual umask.
func applyMode(mode string, perm fs.FileMode) (fs.FileMode, bool) {
	if octal, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return fs.FileMode(octal), true
	}
	for clause := range strings.SplitSeq(mode, ",") {
		i := strings.IndexAny(clause, "+-=")
		if i < 0 || strings.Trim(clause[:i], "ugoa") != "" || strings.Trim(clause[i+1:], "rwxX") != "" {
			return 0, false
		}
		who := modeBits(clause[:i], "ugoa", 0o700, 0o070, 0o007, 0o777)
		if i == 0 {
			who = 0o755
		}
		ifExecutable := fs.FileMode(0)
		if perm&0o111 != 0 {
			ifExecutable = 0o111
		}
		bits := who & modeBits(clause[i+1:], "rwxX", 0o444, 0o222, 0o111, ifExecutable)
		switch clause[i] {
		case '+':
			perm |= bits
		case '-':
			perm &^= bits
		default:
			perm = perm&^who | bits
		}
	}
	return perm, true
}

// modeBits joins the bits of each letter that is given.
func modeBits(given, letters string, bits ...fs.FileMode) fs.FileMode {
	var sum fs.FileMode
	for i, letter := range letters {
		if strings.ContainsRune(given, letter) {
			sum |= bits[i]
		}
	}
	return sum
}

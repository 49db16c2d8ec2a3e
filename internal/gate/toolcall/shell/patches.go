package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/files/patch"
)

func (s *shell) patch(args []string) {
	o := cmdline.Parse(args, "-p -i -o -d -r -B -D -F -V -Y -z --strip --input --output --directory --reject-file")
	if o.Has("--dry-run --check -C") {
		return
	}
	if s = s.fork(); !s.chdir(o.Value("-d --directory"), true) {
		return
	}
	if file := cmp.Or(o.Value("-o --output"), o.Operand(0)); file != "" {
		s.writeOutput(file)
		return
	}
	strip, err := strconv.Atoi(o.Value("-p --strip"))
	if err != nil {
		strip = -1
	}
	for _, file := range diffTargets(s.readPatch(cmp.Or(o.Value("-i --input"), "-")), strip) {
		s.write(file, unknown)
	}
}

func (s *shell) gitApply(args []string) {
	o := cmdline.Parse(args, "-p -C --directory --exclude --include --whitespace")
	if o.Has("--check --stat --numstat --summary --cached") && !o.Has("--apply") || o.Has("--exclude --include") {
		return
	}
	strip, err := strconv.Atoi(o.Value("-p"))
	if err != nil {
		strip = 1
	}
	if len(o.Operands) == 0 {
		o.Operands = []string{"-"}
	}
	for _, name := range o.Operands {
		diff, base := s.readPatch(name), "."
		if strings.Contains(diff, "diff --git ") {
			base = s.worktree()
		}
		for _, file := range diffTargets(diff, strip) {
			s.write(path.Join(base, o.Value("--directory"), file), unknown)
		}
	}
}

// readPatch is like read, for a file that names the paths to be written.
func (s *shell) readPatch(name string) string {
	diff := s.read(name)
	if !known(diff) {
		s.folders.pathMissed = true
	}
	return diff
}

// diffTargets returns the files that a unified diff changes, without their
// first strip folders. A negative strip leaves only the file's name.
func diffTargets(diff string, strip int) []string {
	var files []string
	add := func(header string, strip int) {
		name, _, _ := strings.Cut(header, "\t")
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		parts := strings.Split(name, "/")
		if strip < 0 {
			strip = len(parts) - 1
		}
		files = append(files, strings.Join(after(parts, strip), "/"))
	}
	lines := strings.Split(strings.ReplaceAll(diff, "\r\n", "\n"), "\n")
	for i, line := range lines {
		switch {
		case hasAnyPrefix(line, "rename from ", "rename to ", "copy to "):
			add(strings.SplitN(line, " ", 3)[2], max(0, strip-1))
		case i == 0 || i+1 == len(lines):
		case isHeader(lines[i-1], line, lines[i+1]):
			if strings.HasPrefix(line, "+++ /dev/null") {
				line = lines[i-1]
			}
			add(line[len("+++ "):], strip)
		}
	}
	return files
}

// isHeader reports whether three lines open the changes to one file.
func isHeader(first, second, third string) bool {
	return strings.HasPrefix(first, "--- ") && strings.HasPrefix(second, "+++ ") && strings.HasPrefix(third, "@@")
}

func (s *shell) applyPatch(args []string) {
	source := lastOf(args)
	if source == "" {
		source = s.in.take()
	}
	files, _ := patch.Parse(source) // one that cannot be read is not applied
	for _, file := range files {
		if file.Op == patch.Delete || file.MoveTo != "" {
			s.remove(file.Path, false)
		}
		if file.Op != patch.Delete {
			s.write(cmp.Or(file.MoveTo, file.Path), unknown)
		}
	}
}

package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/patch"
)

func (s *shell) patch(args []string) {
	o := parseOptions(args, "-p -i -o -d -r -B -D -F -V -Y -z --strip --input --output --directory --reject-file")
	if o.has("--dry-run --check -C") {
		return
	}
	if s = s.fork(); !s.chdir(o.value("-d --directory"), true) {
		return
	}
	if file := cmp.Or(o.value("-o --output"), o.operand(0)); file != "" {
		s.writeOutput(file)
		return
	}
	strip, err := strconv.Atoi(o.value("-p --strip"))
	if err != nil {
		strip = -1
	}
	for _, file := range diffTargets(s.readPatch(cmp.Or(o.value("-i --input"), "-")), strip) {
		s.write(file, unknown)
	}
}

func (s *shell) gitApply(args []string) {
	o := parseOptions(args, "-p -C --directory --exclude --include --whitespace")
	if o.has("--check --stat --numstat --summary --cached") && !o.has("--apply") || o.has("--exclude --include") {
		return
	}
	strip, err := strconv.Atoi(o.value("-p"))
	if err != nil {
		strip = 1
	}
	if len(o.operands) == 0 {
		o.operands = []string{"-"}
	}
	for _, name := range o.operands {
		diff, base := s.readPatch(name), "."
		if strings.Contains(diff, "diff --git ") {
			base = s.worktree()
		}
		for _, file := range diffTargets(diff, strip) {
			s.write(path.Join(base, o.value("--directory"), file), unknown)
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
		case strings.HasPrefix(line, "rename from "), strings.HasPrefix(line, "rename to "), strings.HasPrefix(line, "copy to "):
			add(strings.SplitN(line, " ", 3)[2], max(0, strip-1))
		case i == 0 || i+1 == len(lines):
		case strings.HasPrefix(lines[i-1], "--- ") && strings.HasPrefix(line, "+++ ") && strings.HasPrefix(lines[i+1], "@@"):
			if strings.HasPrefix(line, "+++ /dev/null") {
				line = lines[i-1]
			}
			add(line[len("+++ "):], strip)
		}
	}
	return files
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

package git

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// Ignores holds the ignore rules in force in one folder. They say nothing of
// whether a file is tracked.
type Ignores struct {
	repo  *Repo
	dir   []string
	rules []ignoreRule
}

// An ignoreRule is one line of an ignore file. The library matches each segment:
// given a whole line, it lets "!" reach too far and misses some uses of "**".
type ignoreRule struct {
	depth    int                 // of the file's folder
	segments []gitignore.Pattern // nil stands for "**"
	dirOnly  bool
	negated  bool
}

// Ignored reports whether git's rules ignore a path or a folder above it.
func (r *Repo) Ignored(rel string, isDir bool) bool {
	ignores := r.Ignores()
	segments := strings.Split(rel, "/")
	for _, dir := range segments[:len(segments)-1] {
		if ignores.Match(dir, true) {
			return true
		}
		ignores = ignores.Enter(dir)
	}
	return ignores.Match(segments[len(segments)-1], isDir)
}

// IgnoreFiles returns the files outside the worktree that hold ignore rules.
func (r *Repo) IgnoreFiles() []string {
	return []string{
		cmp.Or(r.SettingPath("core.excludesfile"), userFile("ignore")),
		filepath.Join(r.CommonDir, "info", "exclude"),
	}
}

// Ignores returns the rules in force at the worktree's root.
func (r *Repo) Ignores() Ignores {
	ignores := Ignores{repo: r}
	for _, file := range append(r.IgnoreFiles(), r.Abs(".gitignore")) {
		ignores.read(file)
	}
	return ignores
}

// Enter returns the rules in force in a subfolder.
func (ig Ignores) Enter(name string) Ignores {
	ig = ig.Pass(name)
	ig.read(ig.repo.Abs(path.Join(ig.dir...) + "/.gitignore"))
	return ig
}

// Pass is Enter for a subfolder that is known to have no ignore file.
func (ig Ignores) Pass(name string) Ignores {
	ig.dir = append(slices.Clip(ig.dir), name)
	return ig
}

// Match reports whether an entry of the folder is ignored.
func (ig Ignores) Match(name string, isDir bool) bool {
	path := append(slices.Clip(ig.dir), name)
	for _, rule := range slices.Backward(ig.rules) {
		if (isDir || !rule.dirOnly) && ig.matches(rule.segments, path[rule.depth:]) {
			return !rule.negated
		}
	}
	return false
}

func (ig Ignores) matches(segments []gitignore.Pattern, path []string) bool {
	switch {
	case len(segments) == 0 || len(path) == 0:
		return len(segments) == len(path)
	case segments[0] == nil:
		return ig.matches(segments[1:], path) || ig.matches(segments, path[1:])
	}
	return (len(segments) > 1 || len(path) == 1) &&
		segments[0].Match([]string{ig.fold(path[0])}, false) != gitignore.NoMatch && ig.matches(segments[1:], path[1:])
}

func (ig Ignores) fold(text string) string {
	if ig.repo.IgnoreCase() {
		return strings.ToLower(text)
	}
	return text
}

func (ig *Ignores) read(file string) {
	text, _ := textfile.Read(file) // Git too goes on without a file that it cannot read.
	ig.rules = slices.Clip(ig.rules)
	for line := range strings.Lines(ig.fold(string(text))) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			ig.rules = append(ig.rules, parseIgnoreRule(line, len(ig.dir)))
		}
	}
}

func parseIgnoreRule(line string, depth int) ignoreRule {
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRight(line, " ")
	}
	rule := ignoreRule{depth: depth}
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.dirOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	if strings.HasSuffix(line, "/**") {
		line += "/*"
	}
	for _, segment := range strings.Split(strings.TrimPrefix(line, "/"), "/") {
		var p gitignore.Pattern
		if segment != "**" {
			p = gitignore.ParsePattern(strings.ReplaceAll(segment, "[!", "[^"), nil)
		}
		rule.segments = append(rule.segments, p)
	}
	return rule
}

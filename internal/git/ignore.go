package git

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/gatehouse/gatehouse/internal/textfile"
)

// Ignores holds the ignore rules in force in one folder. They say nothing of
// whether a file is tracked.
type Ignores struct {
	repo  *Repo
	dir   []string
	rules []ignoreRule
}

// An ignoreRule is one line of an ignore file. The library's patterns also match
// whatever is beneath a match, which gives a "!" line too much reach, so a rule
// pins its pattern to the path's last segment.
type ignoreRule struct {
	name  gitignore.Pattern
	whole gitignore.Pattern // nil if the line has no slash
	depth int               // segments that the path must have; 0 for any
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
	return []string{cmp.Or(r.corePath("excludesfile"), userFile("ignore")), filepath.Join(r.CommonDir, "info", "exclude")}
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
	ig.dir = append(slices.Clip(ig.dir), name)
	ig.read(ig.repo.Abs(path.Join(ig.dir...) + "/.gitignore"))
	return ig
}

// Match reports whether an entry of the folder is ignored.
func (ig Ignores) Match(name string, isDir bool) bool {
	segments := ig.fold(append(slices.Clip(ig.dir), name))
	for _, rule := range slices.Backward(ig.rules) {
		result := rule.name.Match(segments[len(segments)-1:], isDir)
		if result == gitignore.NoMatch || rule.depth != 0 && rule.depth != len(segments) {
			continue
		}
		if rule.whole == nil || rule.whole.Match(segments, isDir) != gitignore.NoMatch {
			return result == gitignore.Exclude
		}
	}
	return false
}

func (ig Ignores) fold(texts []string) []string {
	if !ig.repo.IgnoreCase() {
		return texts
	}
	return strings.Split(strings.ToLower(strings.Join(texts, "\x00")), "\x00")
}

func (ig *Ignores) read(file string) {
	text, err := textfile.Read(file)
	if err != nil {
		return
	}
	ig.rules = slices.Clip(ig.rules)
	domain := ig.dir
	if len(domain) > 0 {
		domain = ig.fold(domain)
	}
	for _, line := range ig.fold(strings.Split(string(text), "\n")) {
		if line = strings.TrimSuffix(line, "\r"); strings.TrimSpace(line) != "" && line[0] != '#' {
			ig.rules = append(ig.rules, parseIgnoreRule(line, domain))
		}
	}
}

func parseIgnoreRule(line string, domain []string) ignoreRule {
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRight(line, " ")
	}
	body := strings.ReplaceAll(strings.TrimPrefix(line, "!"), "[!", "[^")
	var negation, dirOnly string
	if line[0] == '!' {
		negation = "!"
	}
	if trimmed, ok := strings.CutSuffix(body, "/"); ok {
		body, dirOnly = trimmed, "/"
	}
	if strings.HasSuffix(body, "/**") {
		body += "/*"
	}
	name := body[strings.LastIndexByte(body, '/')+1:]
	rule := ignoreRule{name: gitignore.ParsePattern(negation+name+dirOnly, nil)}
	if name != body {
		rule.whole = gitignore.ParsePattern(body, domain)
		if !strings.Contains(body, "**") {
			rule.depth = len(domain) + strings.Count(strings.TrimPrefix(body, "/"), "/") + 1
		}
	}
	return rule
}

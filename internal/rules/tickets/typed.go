package tickets

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// ParseTyped returns patterns that a person typed in their normal form, the
// only one that ADLC's matcher knows. It refuses a list given as one pattern,
// which would match nothing.
func ParseTyped(repo *git.Repo, texts []string) ([]string, error) {
	var patterns []string
	for _, text := range texts {
		p, err := pattern.Parse(text)
		if err != nil {
			return nil, err
		}
		if isList(repo, string(p.Choices()[0])) {
			return nil, fmt.Errorf("%q is a list, not a pattern: repeat the flag for each one", text)
		}
		patterns = append(patterns, string(p))
	}
	return patterns, nil
}

// isList reports whether each part of text is a pattern by itself. Separators
// are ordinary in file names, so one alone proves nothing.
func isList(repo *git.Repo, text string) bool {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; \n", r) })
	for i, part := range parts {
		isPattern := strings.Contains(part, "*") && (i == 0 || strings.ContainsAny(part, "/."))
		if !isPattern && !stamp.Exists(repo.Abs(part)) {
			return false
		}
	}
	return len(parts) > 1 && (strings.Contains(parts[0], "*") || MissingPrefix(repo, text) != "")
}

// MissingPrefix returns the file or folder that a valid pattern starts with, if the
// work tree lacks it.
func MissingPrefix(repo *git.Repo, text string) string {
	p := pattern.Pattern(text)
	name, isLiteral := p.Name()
	if !isLiteral {
		name, _ = path.Split(p.Prefix())
	}
	if stamp.Exists(repo.Abs(name)) {
		return ""
	}
	return name
}

// PathsAsTyped returns the patterns for files, folders or patterns that a person
// typed in the current folder. The root gives none, which stands for all files.
func PathsAsTyped(repo *git.Repo, names []string) (patterns []pattern.Pattern, err error) {
	for _, name := range names {
		abs, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		rel, inside := repo.Rel(git.RealEntry(abs))
		if !inside {
			return nil, fmt.Errorf("%s is outside the repository", name)
		} else if rel == "" {
			return nil, nil
		}
		patterns = append(patterns, pattern.Pattern(pattern.Escape(rel)))
		if typed, err := pattern.Parse(rel); err == nil {
			patterns = append(patterns, typed)
		}
	}
	return patterns, nil
}

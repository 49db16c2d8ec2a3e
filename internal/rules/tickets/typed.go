package tickets

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// ParseTyped returns patterns that a person typed in the spelling that ADLC reads too: its
// matcher knows only "*" and "**". It refuses a list given as one pattern,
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
		for _, choice := range p.Choices() {
			if spelled := spellFolder(repo, choice); !slices.Contains(patterns, spelled) {
				patterns = append(patterns, spelled)
			}
		}
	}
	return patterns, nil
}

// spellFolder says outright that a folder's name covers what is beneath it, which ADLC's tools need. A name
// with a dot stays as it was typed until ADLC is set up. A submodule always does, since git sees it as one file.
func spellFolder(repo *git.Repo, p pattern.Pattern) string {
	name, isName := p.Name()
	isFolder := isName && stamp.Of(repo.Abs(name)).Mode.IsDir() && !stamp.Exists(repo.Abs(name+"/.git"))
	if isFolder && (path.Ext(name) == "" || stamp.Exists(repo.Abs(adlc.ConfigFile))) {
		return string(p) + "/**"
	}
	return string(p)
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

// ProbablyMeant returns another reading of a pattern, if only that one matches a file. It reads the pattern from
// the working folder, and a bare name in every folder, as .gitignore does. Otherwise it returns "".
func ProbablyMeant(repo *git.Repo, text string) string {
	var readings []string
	dir, _ := os.Getwd() // Without one there is only the other reading.
	if here, inside := repo.Rel(git.RealPath(dir)); inside && here != "" && here != "." {
		readings = append(readings, pattern.Escape(here)+"/"+text)
	}
	if !strings.Contains(text, "/") {
		readings = append(readings, "**/"+text)
	}
	if readings == nil {
		return ""
	}
	files, _ := repo.VisibleFiles() // Without them there is nothing to suggest.
	fold := repo.IgnoreCase()
	matches := func(p string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return pattern.Pattern(p).Match(file, fold) })
	}
	if at := slices.IndexFunc(readings, matches); at >= 0 && !matches(text) {
		return readings[at]
	}
	return ""
}

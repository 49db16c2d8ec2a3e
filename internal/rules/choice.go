package rules

import (
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// A Choice is the files that a person named. The zero Choice is all files.
type Choice struct {
	names []typedName
	fold  bool
}

// A typedName may be meant as it is spelled, or as a pattern.
type typedName struct {
	path     string // relative to the root, or absolute if it is outside it
	readings []pattern.Pattern
}

const allFiles = "**"

// Choose reads the files, folders or patterns that a person typed in the current folder.
func Choose(repo *git.Repo, names []string) (Choice, error) {
	c := Choice{fold: repo.IgnoreCase()}
	for _, name := range names {
		abs, err := filepath.Abs(name)
		if err != nil {
			return c, err
		}
		// A frozen link is itself the file, so only its folder is resolved.
		path, inside := repo.Rel(git.RealEntry(abs))
		if !inside {
			path = abs
		} else if path == "" {
			path = allFiles
		}
		readings := []pattern.Pattern{pattern.Pattern(pattern.Escape(path))}
		if typed, err := pattern.Parse(path); err == nil {
			readings = append(readings, typed)
		}
		c.names = append(c.names, typedName{path, readings})
	}
	return c, nil
}

func (n typedName) matches(path string, fold bool) bool {
	return n.path == path || slices.ContainsFunc(n.readings, func(p pattern.Pattern) bool { return p.Match(path, fold) })
}

// Covers reports whether a path is among the files.
func (c Choice) Covers(path string) bool {
	return c.names == nil || slices.ContainsFunc(c.names, func(n typedName) bool { return n.matches(path, c.fold) })
}

// CoversAny reports whether one of the paths is among the files. A choice of all files needs none.
func (c Choice) CoversAny(paths []string) bool {
	return c.names == nil || c.Spells(allFiles) || slices.ContainsFunc(paths, c.Covers)
}

// Spells reports whether a path is itself among the names.
func (c Choice) Spells(path string) bool {
	key := pattern.Key(path, c.fold)
	return slices.ContainsFunc(c.names, func(n typedName) bool { return pattern.Key(n.path, c.fold) == key })
}

// Unmatched returns the names that cover none of the paths.
func (c Choice) Unmatched(paths []string) (names []string) {
	for _, n := range c.names {
		if n.path != allFiles && !slices.ContainsFunc(paths, func(path string) bool { return n.matches(path, c.fold) }) {
			names = append(names, n.path)
		}
	}
	return names
}

// Outside returns the first name that is outside the repository, or "".
func (c Choice) Outside() string {
	if i := slices.IndexFunc(c.names, func(n typedName) bool { return filepath.IsAbs(n.path) }); i >= 0 {
		return c.names[i].path
	}
	return ""
}

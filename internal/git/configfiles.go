package git

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/gcfg"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

const (
	maxIncludeDepth = 10   // git's own limit
	maxConfigReads  = 1000 // stops files that include each other many times over, which git refuses
)

// A setting is one line of a config file. Its key is in lower case, except for the subsection.
type setting struct{ key, value string }

// config is what git's config files say, in the order in which git reads it.
type config struct {
	settings []setting
	files    []string

	repo       *Repo
	reads      int
	remoteURLs []string // from an earlier reading, if a condition asked for them
	wantsURLs  bool
}

func (r *Repo) readConfig() *config {
	r.configOnce.Do(func() {
		r.config = loadConfig(r, nil)
		if r.config.wantsURLs { // A condition on the remotes also sees those that are set after it.
			r.config = loadConfig(r, r.config.urls())
		}
	})
	return r.config
}

func loadConfig(repo *Repo, remoteURLs []string) *config {
	c := &config{repo: repo, remoteURLs: remoteURLs}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		c.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), 0)
	}
	if file := os.Getenv("GIT_CONFIG_GLOBAL"); file != "" {
		c.read(file, 0)
	} else {
		c.read(userFile("config"), 0)
		c.read(expandHome("~/.gitconfig"), 0)
	}
	c.read(filepath.Join(repo.CommonDir, "config"), 0)
	if c.flag("extensions.worktreeconfig", false) {
		c.read(filepath.Join(repo.GitDir, "config.worktree"), 0)
	}
	return c
}

// read adds a file's settings, with those of each included file in the place of its include. Git itself reports a
// file that is broken, so here it gives what could be read.
func (c *config) read(file string, depth int) {
	if c.reads++; depth > maxIncludeDepth || c.reads > maxConfigReads || file == os.DevNull {
		return
	}
	if !slices.Contains(c.files, file) {
		c.files = append(c.files, file)
	}
	text, _ := textfile.ReadBytes(file)
	settings, _ := parseConfig(text)
	for _, s := range settings {
		c.settings = append(c.settings, s)
		if s.value != "" && c.includes(s.key, file) {
			c.read(resolve(filepath.Dir(file), expandHome(s.value)), depth+1)
		}
	}
}

func parseConfig(text []byte) ([]setting, error) {
	if len(text) == 0 {
		return nil, nil
	}
	var settings []setting
	add := func(section, subsection, name, value string, hasNoValue bool) error {
		if name == "" { // A section starts.
			return nil
		}
		if subsection != "" {
			subsection += "."
		}
		if hasNoValue {
			value = "true"
		}
		settings = append(settings, setting{strings.ToLower(section) + "." + subsection + strings.ToLower(name), value})
		return nil
	}
	err := gcfg.ReadWithCallback(bytes.NewReader(textfile.Decode(text)), add)
	return settings, err
}

// includes reports whether a key, in the given file, is an include that applies to this worktree.
func (c *config) includes(key, file string) bool {
	condition, isConditional := strings.CutPrefix(key, "includeif.")
	condition, isPath := strings.CutSuffix(condition, ".path")
	if !isConditional || !isPath {
		return key == "include.path"
	}
	switch keyword, pattern, _ := strings.Cut(condition, ":"); keyword {
	case "gitdir", "gitdir/i":
		return c.gitDirMatches(pattern, file, keyword == "gitdir/i")
	case "onbranch":
		branch, _ := c.repo.Branch()
		return branch != "" && wildMatch(withAllBeneath(pattern), branch)
	case "hasconfig":
		pattern, isURL := strings.CutPrefix(pattern, "remote.*.url:")
		c.wantsURLs = true
		return isURL && slices.ContainsFunc(c.remoteURLs, func(url string) bool { return wildMatch(pattern, url) })
	}
	return false
}

func (c *config) gitDirMatches(pattern, file string, ignoreCase bool) bool {
	literal := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`)
	switch {
	case strings.HasPrefix(pattern, "~/"):
		pattern = literal.Replace(filepath.ToSlash(RealPath(expandHome("~/")))) + pattern[1:]
	case strings.HasPrefix(pattern, "./"):
		pattern = literal.Replace(filepath.ToSlash(filepath.Dir(RealPath(file)))) + pattern[1:]
	case !strings.HasPrefix(pattern, "/") && !filepath.IsAbs(pattern):
		pattern = "**/" + pattern
	}
	matches := func(dir string) bool {
		if ignoreCase {
			pattern, dir = strings.ToLower(pattern), strings.ToLower(dir)
		}
		return wildMatch(withAllBeneath(pattern), filepath.ToSlash(dir))
	}
	return matches(c.repo.GitDir) || matches(RealPath(c.repo.GitDir))
}

// withAllBeneath makes a pattern that ends in a slash match all that is beneath that folder.
func withAllBeneath(pattern string) string {
	if strings.HasSuffix(pattern, "/") {
		return pattern + "**"
	}
	return pattern
}

// wildMatch matches as git does in conditions: ** stands for whole names, and other wildcards stay within one.
func wildMatch(pattern, text string) bool {
	if strings.HasSuffix(pattern, "/**") { // At the end it stands for one name or more.
		pattern += "/*"
	}
	names := strings.Split(text, "/")
	reached := make([]bool, len(names)+1) // reached[n] says that the pattern so far matches the first n names
	reached[0] = true
	for part := range strings.SplitSeq(strings.ReplaceAll(pattern, "[!", "[^"), "/") {
		next := make([]bool, len(reached))
		next[0] = part == "**" && reached[0]
		for i, name := range names {
			if part == "**" {
				next[i+1] = next[i] || reached[i+1]
			} else if reached[i] {
				next[i+1], _ = path.Match(part, name) // A bad pattern matches nothing.
			}
		}
		reached = next
	}
	return reached[len(names)]
}

// value returns the last value of a key.
func (c *config) value(key string) (value string, isSet bool) {
	for _, s := range slices.Backward(c.settings) {
		if s.key == key {
			return s.value, true
		}
	}
	return "", false
}

func (c *config) flag(key string, fallback bool) bool {
	if value, isSet := c.value(key); isSet {
		return isTrue(value)
	}
	return fallback
}

func (c *config) urls() []string {
	var urls []string
	for _, s := range c.settings {
		if strings.HasPrefix(s.key, "remote.") && strings.HasSuffix(s.key, ".url") {
			urls = append(urls, s.value)
		}
	}
	return urls
}

func isTrue(value string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
}

func userFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")), "git", name)
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}

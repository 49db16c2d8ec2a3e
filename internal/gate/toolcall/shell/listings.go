package shell

import (
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// listings is what a pass knows of git ls-files, git grep -l and grep -l.
//
// Their output is costly, so it is found out in a pass of its own, and only if a path is needed and
// unknown after one of them. A listing often takes in frozen files by the way, so that pass reports
// only the changes that are sure.
type listings struct {
	follow  bool // this is that pass
	seen    bool
	guessed bool // a branch after a listing could not be decided
}

// begin notes a listing, and reports whether to find out what it prints.
func (l *listings) begin() bool {
	l.seen = true
	return l.follow
}

func (l *listings) guess() { l.guessed = l.seen && l.follow }

// addListed follows statements with their listings, and adds the writes that the other passes could not see.
func addListed(stmts []*syntax.Stmt, host Host, report *Report) {
	var listed Report
	s := newShell(host, &listed)
	s.allowFolders()
	s.listings.follow = true
	s.list(stmts)
	seen := map[string]bool{}
	for _, w := range report.Writes {
		seen[w.Real] = true
	}
	for _, w := range listed.Writes {
		if w.Listed = true; !seen[w.Real] && !mayPutBack(w) {
			report.Writes = append(report.Writes, w)
		}
	}
}

// mayPutBack reports whether a write gives an existing file an unknown content,
// such as a filter's output, which may be what it held before.
func mayPutBack(w Write) bool {
	if w.Kind == Remove || w.Text != nil || !among(w.Program, "> >| cp mv tee sponge sort iconv") {
		return false
	}
	_, err := os.Lstat(w.Real)
	return err == nil
}

const grepLists = "-l --files-with-matches --name-only"

// gitListing returns what a git command prints, if it lists files and git would say the same now.
func (s *shell) gitListing(command string, args []string) string {
	const cost = maxSteps / 20 // it starts git
	o := cmdline.Parse(args, "-e")
	lists := command == "ls-files" && o.Only("-z -c -o --cached --others --full-name --exclude-standard") ||
		command == "grep" && o.Has(grepLists) && o.Only(grepLists+" -z -e -i -w -I -E -F -P --null --untracked")
	if !lists || s.out == nil || s.host.GitList == nil || !allKnown(args) || !known(s.dir) {
		return unknown
	}
	for name := range s.vars {
		if strings.HasPrefix(name, "GIT_") {
			return unknown
		}
	}
	if s.unseenFiles || len(s.report.Writes) > 0 || !s.listings.begin() || !s.spend(cost) {
		return unknown
	}
	if output, ok := s.host.GitList(s.dir, append([]string{command}, args...)); ok {
		return output
	}
	return unknown
}

// A search is one run of grep -l.
type search struct {
	*shell
	options    *cmdline.Options
	terminator string
	match      func(line string) status
}

// grepFiles prints the files that surely match, and an unknown name for the rest.
func (s *shell) grepFiles(o *cmdline.Options) {
	g := search{shell: s, options: o, terminator: "\n"}
	if o.Has("-Z --null") {
		g.terminator = "\x00"
	}
	defer s.print(unknown + g.terminator)
	const followed = grepLists + " -r -R -Z -s -n -I -i -w -x -E -F --recursive --null --include --exclude-dir"
	isUnclear := func(f cmdline.Flag) bool { return f.Name == "--exclude" || !known(f.Value) }
	if s.out == nil || s.unseenFiles || !o.Only(followed) || slices.ContainsFunc(o.Flags, isUnclear) {
		return
	}
	if len(o.Operands) == 0 || !o.Has("-F") && !isPlainPattern(o.Operands[0]) || !s.listings.begin() {
		return
	}
	g.match = matcher(grepRegexp(o))
	for _, name := range o.Operands[1:] {
		at, _ := s.locate(name, true)
		g.visit(at, name)
	}
	if at, _ := s.locate(".", true); len(o.Operands) == 1 {
		g.visit(at, "")
	}
}

// isPlainPattern reports whether grep and Go read a pattern alike.
func isPlainPattern(pattern string) bool {
	bare := strings.NewReplacer(`\.`, "", `\|`, "", `\(`, "", `\)`, "", `\b`, "", `\s`, "", `\w`, "").Replace(pattern)
	return !strings.Contains(bare, `\`) && (bare == pattern || !strings.Contains(pattern, "["))
}

func (g *search) visit(at place, name string) {
	g.spend(1)
	switch {
	case at.entry == nil, g.steps > maxSteps/2, g.leavesOut(name, at.entry.IsDir()):
	case at.entry.isFile():
		if g.matchesFile(at.entry.content()) {
			g.print(name + g.terminator)
		}
	case at.entry.IsDir() && g.options.Has("-r -R --recursive") && !at.bulky():
		if name != "" {
			name = strings.TrimSuffix(name, "/") + "/"
		}
		children, _ := g.listFolder(at)
		for _, child := range children {
			g.visit(at.child(child.name), name+child.name)
		}
	}
}

// leavesOut reports whether --include or --exclude-dir may keep grep from a file or folder.
func (g *search) leavesOut(name string, isFolder bool) bool {
	if isFolder {
		return slices.ContainsFunc(g.options.Values("--exclude-dir"), func(glob string) bool {
			matches := wildcard(strings.TrimSuffix(glob, "/"), 0)
			return or(matches(path.Base(name)), matches(name)) != failed
		})
	}
	includes := g.options.Values("--include")
	return len(includes) > 0 && !slices.ContainsFunc(includes, func(glob string) bool {
		return wildcard(glob, 0)(path.Base(name)) == succeeded
	})
}

// matchesFile leaves out binary files, on which versions of grep differ.
func (g *search) matchesFile(content string) bool {
	g.spend(len(content) / 64)
	if content == "" || !utf8.ValidString(content) || strings.Contains(content, "\x00") {
		return false
	}
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	return slices.ContainsFunc(lines, func(line string) bool { return g.match(line) == succeeded })
}

package shell

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// listings is what a walk knows of git ls-files, git grep -l and grep -l.
//
// Their output is costly, so the first walk leaves it unknown. Only if a path is
// then needed and unknown does a second walk find it out. A listing often takes
// in frozen files by the way, so that walk reports only the changes that are sure.
type listings struct {
	follow bool // this is the second walk
	seen   bool
	needed bool
	// guessed is set once a branch after a listing could not be decided.
	guessed bool
}

// begin notes a listing, and reports whether to find out what it prints.
func (l *listings) begin() bool {
	l.seen = true
	return l.follow
}

func (l *listings) missPath() { l.needed = l.seen }

func (l *listings) guess() { l.guessed = l.seen && l.follow }

// addListed walks stmts with their listings, and adds what the first walk could not see.
func addListed(stmts []*syntax.Stmt, host Host, report *Report) {
	var second Report
	s := newShell(host, &second)
	s.listings.follow = true
	s.apart(stmts...)
	type change struct {
		path string
		kind Kind
	}
	seen := map[change]bool{}
	for _, w := range report.Writes {
		seen[change{w.Real, w.Kind}] = true
	}
	for _, w := range second.Writes {
		if w.Listed = true; !seen[change{w.Real, w.Kind}] && !mayPutBack(w) {
			report.Writes = append(report.Writes, w)
		}
	}
	first := report.Git
	for _, c := range second.Git {
		if !slices.ContainsFunc(first, func(old GitChange) bool { return old.Op == c.Op && slices.Equal(old.Paths, c.Paths) }) {
			report.Git = append(report.Git, c)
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

// gitListing returns what a git command prints, if it lists files and git would say the same now.
func (s *shell) gitListing(command string, args []string) string {
	const cost = maxSteps / 20 // it starts git
	o := parseOptions(args, "-e")
	untouched := len(s.report.Writes) == 0
	switch {
	case s.out == nil, s.murky, s.host.GitList == nil, !allKnown(args), !known(s.dir), s.gitRedirected():
		return unknown
	case command == "ls-files" && o.only("-z -c --cached --full-name"):
	case command == "ls-files" && untouched && o.only("-z -c -o -m --cached --others --modified --exclude-standard"):
	case command == "grep" && untouched && o.has(grepLists) && o.only(grepLists+" -z -e -i -w -I -E -F -P --null --untracked"):
	default:
		return unknown
	}
	if !s.listings.begin() || !s.spend(cost) {
		return unknown
	}
	output, err := s.host.GitList(s.dir, append([]string{command}, args...))
	if err != nil {
		return unknown
	}
	return output
}

// gitRedirected reports whether the command has set a variable that git may heed.
func (s *shell) gitRedirected() bool {
	for name := range s.vars {
		if strings.HasPrefix(name, "GIT_") {
			return true
		}
	}
	return false
}

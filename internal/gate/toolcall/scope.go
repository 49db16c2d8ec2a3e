package toolcall

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/ticket"
)

// A target is a file that a call visibly writes.
type target struct {
	project *project
	path    string
}

// scoped returns the active ticket that says where the session is meant to write in p, or nil.
func (p *project) scoped() *ticket.Ticket {
	for _, each := range append([]*project{p}, p.origins()...) {
		if active, _ := each.active(); active != nil && len(active.Scope) > 0 {
			return active
		}
	}
	return nil
}

// isOutside reports whether a path is outside a ticket's scope. Our own files are in every scope.
func (p *project) isOutside(t *ticket.Ticket, rel string) bool {
	isOurs := strings.HasPrefix(rel, adlc.Dir+"/") || strings.HasPrefix(rel+"/", ".git/")
	return !isOurs && !pattern.MatchesAny(t.Scope, rel, p.IgnoreCase())
}

func (p *project) stampOf(rel string) string { return strconv.FormatUint(stamp.Of(p.Abs(rel)).Sum, 16) }

// noteScope notes the call's writes outside the active ticket's scope, for the end of the turn.
func (c *call) noteScope() {
	for _, t := range c.targets[:min(len(c.targets), maxAsked)] {
		if active := t.project.scoped(); active != nil && t.project.isOutside(active, t.path) {
			t.project.session().Note(session.Wrote, t.path, t.project.stampOf(t.path))
		}
	}
}

// tellScope tells of the files outside the active ticket's scope that the turn has changed.
func (end *turnEnd) tellScope(p *project, turn session.Turn) {
	active := p.scoped()
	if active == nil {
		return
	}
	var paths []string
	for _, e := range turn.Events {
		if e.Kind == session.Wrote && e.Root == p.Root && e.Detail != p.stampOf(e.Path) && !p.Ignored(e.Path, false) {
			paths = append(paths, e.Path)
		}
	}
	if !turn.FirstCommand.IsZero() {
		paths = append(paths, p.uncommittedSince(turn)...)
	}
	paths = slices.DeleteFunc(paths, func(rel string) bool {
		return !p.isOutside(active, rel) || stamp.Of(p.Abs(rel)).Mode.IsDir()
	})
	slices.Sort(paths)
	if paths = slices.Compact(paths); len(paths) > 0 {
		end.tell("changed outside the scope of ticket " + active.ID + ": " + briefList(paths) + ".")
	}
}

// uncommittedSince returns the uncommitted files that were written since the turn's first command began.
func (p *project) uncommittedSince(turn session.Turn) (paths []string) {
	files, _ := p.Status("--ignore-submodules")
	for _, file := range files {
		if info, err := os.Lstat(p.Abs(file.Path)); err == nil && !info.ModTime().Before(turn.FirstCommand) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

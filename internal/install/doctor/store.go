package doctor

import (
	"errors"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/ledger/remedy"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

func (e *exam) store() {
	store, err := ticket.Open(e.repo.Root)
	switch {
	case errors.Is(err, ticket.ErrNoStore):
		e.note(Fail, "tickets", runBootstrap, "there is no ticket store, so every hook passes")
		return
	case err != nil:
		e.note(Fail, "tickets",
			"Mend the file, or restore it from git. Until then, agents' edits are refused.", "%v", err)
		return
	}
	e.note(OK, "tickets", "", "%d in %s", len(store.Tickets), e.show(store.Path))
	switch active, err := rules.WithStore(e.repo, store, nil).Active(e.repo); {
	case err != nil:
		e.note(Fail, "active ticket",
			"Run `agb ticket use ID` or `agb ticket use --none`, and check "+ticket.EnvTicket+".", "%v", err)
	case active != nil:
		e.note(OK, "active ticket", "", "%s", active.ID)
	}
	e.rails(store.Tickets)
}

// rails finds the rails that match no file, and so most likely have a typo.
func (e *exam) rails(tickets []ticket.Ticket) {
	fold := e.repo.IgnoreCase()
	rails := decide.NewRules(tickets, decide.Standing{}, fold).All()
	if hasStanding := e.standingRules(); len(rails) == 0 {
		if !hasStanding {
			e.note(Warn, "rails", "Run `agb freeze PATTERN`, or `agb ticket add ID --title T --rails PATTERN`.",
				"there is no standing rule and no open ticket has rails, so no file is frozen")
		}
		return
	}
	files, err := e.repo.VisibleFiles()
	if err != nil {
		e.note(Fail, "rails", "", "%v", err)
		return
	}
	for i, file := range files {
		files[i] = pattern.Key(file, fold)
	}
	slices.Sort(files)
	graph, matching := ticket.NewGraph(tickets), 0
	for _, rail := range rails {
		switch {
		case matchesAny(pattern.Pattern(rail.Pattern), files, fold):
			matching++
		case !isYetToBeWritten(rail, tickets, graph, fold):
			e.note(Fail, "rails", "Commit the files that it is to freeze, or correct the pattern in the ticket. "+
				"Patterns start at the repository's root, and ignored files do not count.",
				"the rail %q of ticket %s matches no file", rail.Pattern, rail.Ticket)
		}
	}
	if matching > 0 {
		e.note(OK, "rails", "", "%d of %d match a file", matching, len(rails))
	}
}

// matchesAny looks only at the sorted files that start as the pattern does.
func matchesAny(p pattern.Pattern, files []string, fold bool) bool {
	prefix := pattern.Key(p.Prefix(), fold)
	i, _ := slices.BinarySearch(files, prefix)
	for ; i < len(files) && strings.HasPrefix(files[i], prefix); i++ {
		if p.Match(files[i], fold) {
			return true
		}
	}
	return false
}

// isYetToBeWritten reports whether an open ticket that runs earlier may write
// the rail's files.
func isYetToBeWritten(rail decide.Rule, tickets []ticket.Ticket, graph *ticket.Graph, fold bool) bool {
	overlaps := func(scope string) bool {
		_, ok := pattern.Overlap(pattern.Pattern(rail.Pattern), pattern.Pattern(scope), pattern.Options{Fold: fold})
		return ok
	}
	for i := range graph.Predecessors(graph.Index[rail.Ticket]) {
		if !tickets[i].Completed && slices.ContainsFunc(tickets[i].Scope, overlaps) {
			return true
		}
	}
	return false
}

func (e *exam) settings() {
	loaded, err := settings.Load(e.repo.Root)
	if err != nil {
		e.note(Fail, "settings", "Mend "+settings.File+".", "%v", err)
	} else if len(loaded.Unknown) > 0 {
		e.note(Warn, "settings", "Check their spelling in "+settings.File+".",
			"unknown keys, which have no effect: %q", loaded.Unknown)
	}
}

func (e *exam) ledger() {
	switch report, err := override.Open(e.repo.Root).Verify(false); {
	case err != nil:
		e.note(Fail, "ledger", "Until it can be read and written, no override is honoured.", "%v", err)
	case report.Break != nil:
		e.note(Fail, "ledger", remedy.For(report.Break), "%s", report.Break)
	case report.Count > 0 && e.hasRemote() && !override.Open(e.repo.Root).Segmented():
		const finding = "verifies; entries: %d. Two pull requests that both add one will conflict"
		e.note(Warn, "ledger", remedy.Segments, finding, report.Count)
	default:
		e.note(OK, "ledger", "", "verifies; entries: %d", report.Count)
	}
}

func (e *exam) hasRemote() bool {
	remotes, _ := e.repo.Output("remote")
	return remotes != ""
}

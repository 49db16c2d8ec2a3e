// Package standing is what commands do to the rules that need no ticket.
package standing

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/settings/edit"
)

// kinds returns the kinds of standing rule, the strictest first.
func kinds() []decide.Kind { return []decide.Kind{decide.Frozen, decide.AddOnly, decide.Tests} }

// A Rule is a standing rule, and how many of the project's files it matches.
type Rule struct {
	Kind    decide.Kind `json:"kind"`
	Pattern string      `json:"pattern"`
	Files   int         `json:"files"`
}

// List returns the standing rules of a worktree.
func List(repo *git.Repo) ([]Rule, error) {
	configured, err := settings.Load(repo.Root)
	if err != nil {
		return nil, err
	}
	files, err := repo.VisibleFiles()
	list, fold := []Rule{}, repo.IgnoreCase()
	for _, r := range decide.NewRules(nil, decide.Standing(configured.Standing), fold).All() {
		rule := Rule{Kind: r.Kind, Pattern: r.Pattern}
		for _, file := range files {
			if pattern.Pattern(r.Pattern).Match(file, fold) {
				rule.Files++
			}
		}
		list = append(list, rule)
	}
	return list, err
}

// Freeze adds rules of one kind, from patterns in their normal form. Anyone may.
func Freeze(repo *git.Repo, kind decide.Kind, patterns []string) error {
	return edit.Update(repo, receipt.Ordinary, func(d *edit.Draft) error {
		list := d.List(string(kind))
		for _, text := range patterns {
			if held := strictest(d, text); held != "" && slices.Index(kinds(), held) < slices.Index(kinds(), kind) {
				return fmt.Errorf("%s already holds, and is stricter; a person ends it with `agb unfreeze`",
					decide.Rule{Kind: held, Pattern: text})
			}
			if !slices.ContainsFunc(list, sameAs(text)) {
				list = append(list, text)
			}
		}
		if len(list) == len(d.List(string(kind))) {
			return nil
		}
		d.SetList(string(kind), list)
		return nil
	})
}

// Unfreeze removes rules, once the ledger has recorded the new settings as approved.
// Without a kind, it removes the strictest rule with each pattern.
func Unfreeze(repo *git.Repo, kind decide.Kind, patterns []string, reason string) (removed []decide.Rule, err error) {
	err = edit.Update(repo, receipt.Personal, func(d *edit.Draft) error {
		for _, text := range patterns {
			if strictest(d, text) == "" && strictest(d, text+"/**") != "" {
				text += "/**" // The folder's name stands for its rule.
			}
			rule := decide.Rule{Kind: kind, Pattern: text}
			if kind == "" {
				rule.Kind = strictest(d, text)
			}
			if rule.Kind == "" || !has(d, rule.Kind, text) {
				return notARule(d, text, repo.IgnoreCase())
			}
			removed = append(removed, rule)
		}
		for _, rule := range removed {
			d.SetList(string(rule.Kind), slices.DeleteFunc(d.List(string(rule.Kind)), sameAs(rule.Pattern)))
		}
		return approve(repo, d, reason)
	})
	return removed, err
}

func sameAs(normal string) func(written string) bool {
	return func(written string) bool { return pattern.Normalize(written) == normal }
}

func has(d *edit.Draft, kind decide.Kind, text string) bool {
	return slices.ContainsFunc(d.List(string(kind)), sameAs(text))
}

// strictest returns the strictest kind of rule that has a pattern, or "".
func strictest(d *edit.Draft, text string) decide.Kind {
	for _, kind := range kinds() {
		if has(d, kind, text) {
			return kind
		}
	}
	return ""
}

func notARule(d *edit.Draft, text string, fold bool) error {
	if wider := decide.NewRules(nil, decide.Standing(d.Settings.Standing), fold).On(text); len(wider) > 0 {
		return fmt.Errorf("there is no such rule for %s; it falls under %s, which can only be removed as a whole",
			text, wider[0])
	}
	return fmt.Errorf("there is no standing rule %s; `agb freeze` lists them", text)
}

// approve records the draft as `agb approve` would, so that later gates accept it.
func approve(repo *git.Repo, d *edit.Draft, reason string) error {
	return approval.RecordFile(repo, settings.File, d.Bytes(), reason)
}

package plancore

import (
	"slices"
	"strings"
	"unicode"
)

// This file refuses the unknown keys that an author would count on. Other unknown
// keys pass, because other tools keep notes in plans.

const (
	// bindingWords promise a gate or a limit wherever they stand in a key.
	bindingWords = " gate gates budget max limit limits timeout deadline retries cap caps concurrency prosecution rails "
	// bindingKeys promise one only as the whole key, without its separators.
	bindingKeys = " test build lint typecheck verify check checks testcommand testcmd buildcommand lintcommand " +
		"verifycommand cost sessions retry jobs parallelism drypasses sandbox scope frozen freeze protected readonly " +
		"forbidden deny exclude excludes ignore requireapproval requiresapproval "
)

// refuseIdleKeys reports the unknown keys that would be taken to do something, and says what does.
func (o object) refuseIdleKeys(misleads func(key string) bool, instead string) {
	for _, m := range o.unknown {
		field := o.prefix + m.key
		isReported := func(p Problem) bool { return p.Field == field }
		if m.raw != "null" && misleads(m.key) && !slices.ContainsFunc(o.found, isReported) {
			o.add(field, "unknown key %q would have no effect: %s", field, instead)
		}
	}
}

func looksBinding(key string) bool {
	isBinding := func(word string) bool { return strings.Contains(bindingWords, " "+word+" ") }
	isWholeKey := strings.Contains(bindingKeys, " "+bare(key)+" ")
	return isNoComment(key) && (isWholeKey || slices.ContainsFunc(words(key), isBinding))
}

func isNoComment(key string) bool {
	return strings.IndexAny(key, "/$_#") != 0 && !slices.Contains([]string{"comment", "description", "note"}, key)
}

// words splits maxCost, max_cost and MAX-COST alike, into lower case.
func words(key string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

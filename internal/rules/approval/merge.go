package approval

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// ByPath returns the approvals of a ledger that say what they started from.
func ByPath(ledger override.History) map[string][]override.Entry {
	approvals := map[string][]override.Entry{}
	for _, e := range ledger.Mentioning(`"` + keyFork + `"`).Entries() {
		if e.Gate == override.GateRailsBypass {
			approvals[e.Detail("path")] = append(approvals[e.Detail("path")], e)
		}
	}
	return approvals
}

// StartsFrom reports whether an approval was for a change from one of some versions.
func StartsFrom(e override.Entry, versions []git.Entry) bool {
	starts := append(strings.Fields(e.Detail(keyEarlier)), e.Detail(keyBefore))
	return slices.ContainsFunc(versions, func(v git.Entry) bool { return slices.Contains(starts, v.ID) })
}

// Merged returns those of a path's approvals that give v when they are merged cleanly
// with one of the versions onto.
func Merged(repo *git.Repo, approvals []override.Entry, v rules.Version, onto []git.Entry) (found []rules.Approval) {
	if v.Data == nil {
		return nil
	}
	for _, e := range approvals {
		for _, other := range onto {
			if content, ok := mergesTo(repo, e, other, v); ok {
				found = append(found, rules.Approval{Entry: e, Content: content})
			}
		}
	}
	return found
}

// mergesTo returns the content that an approval names, if merging that with other gives v.
func mergesTo(repo *git.Repo, e override.Entry, other git.Entry, v rules.Version) (override.Content, bool) {
	if !other.IsFile() || !git.IsObjectID(e.Detail(keyBefore)) || other.ID == e.Detail(keyBefore) {
		return override.Content{}, false
	}
	ids := []string{e.Detail(keyBefore), other.ID}
	if git.IsObjectID(e.Detail("blob")) {
		ids = append(ids, e.Detail("blob"))
	}
	blobs, err := repo.Blobs(ids)
	if err != nil || blobs[0] == nil || blobs[1] == nil {
		return override.Content{}, false
	}
	before, theirs := blobs[0], blobs[1]
	var approved []byte
	if len(blobs) > 2 && blobs[2] != nil {
		approved = blobs[2]
	} else { // After a rebase or a squash no commit has it, so take the other side's changes out.
		approved, _ = repo.MergeTexts(theirs, v.Data, before)
	}
	merged, clean := repo.MergeTexts(before, approved, theirs)
	approvedVersion := rules.VersionOf(v.Path, git.Entry{Mode: v.Mode}, approved)
	named := rules.Approvals(override.HistoryOf(e), approvedVersion, decide.Anyone)
	if !clean || !bytes.Equal(merged, v.Data) || len(named) == 0 {
		return override.Content{}, false
	}
	return named[0].Content, true
}

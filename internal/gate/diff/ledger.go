package diff

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
)

// checkLedger refuses a ledger that lost an entry of the base, no longer
// verifies, or has an entry that was edited on its way to being committed.
func (j *judgement) checkLedger() {
	changed := slices.IndexFunc(j.net, func(c git.Change) bool { return override.IsFile(c.Path) })
	if changed < 0 {
		return
	}
	before, after := j.records.atBase().History, j.records.atEnd().History
	options := override.VerifyOptions{Key: j.records.key}
	v := Violation{File: j.net[changed].Path, Type: Ledger}
	if lost := before.Without(after).Entries(); len(lost) > 0 {
		v.Message = fmt.Sprintf("the ledger loses or changes %s of commit %.12s, first entry %d (%s)",
			cli.Count(len(lost), "entry", "entries"), j.base, lost[0].Seq, lost[0].Gate)
		if step := j.wayBack(lost[0]); step != "" {
			v.Message += ". " + step
		} else {
			v.recoverable = true
		}
	} else if report := after.Verify(options); !report.Valid && before.Verify(options).Valid {
		v.Message = fmt.Sprintf("the ledger does not verify: %s. "+
			"If a merge with trunk does that, fetch trunk and run `agb ledger mend`", report.Message)
		v.mendable = true
	} else if edited := j.editedEntries(after); len(edited) > 0 {
		v.Message = fmt.Sprintf("entry %d (%s) was edited after it was recorded. "+
			"`agb ledger mend` puts the original back; then `git add %s`",
			edited[0].Seq, edited[0].Gate, adlc.Dir)
	} else {
		return
	}
	j.report.Violations = append(j.report.Violations, v)
}

// wayBack says how to get lost entries back. It returns "" if `agb approve` and
// `agb ledger mend` both do that unasked.
func (j *judgement) wayBack(lost override.Entry) string {
	before := j.records.atBase().History
	isCheckedOut := j.end == indexID || j.end == j.head()
	if isCheckedOut && len(before.Without(j.records.working().History).Entries()) == 0 {
		return "The work tree has them, so commit it after `git add " + adlc.Dir + "`"
	}
	if !j.records.atEnd().CanRecover(before) {
		return fmt.Sprintf("Put it back with `git checkout %.12s -- %s`, and record newer entries again",
			j.base, j.ledgerFileOf(lost))
	}
	_, fork, err := j.repo.TrunkFork()
	j.Fail(err)
	if j.base == fork || j.base == j.head() {
		return ""
	}
	return fmt.Sprintf("Put them back with `agb ledger mend --from %.12s`", j.base)
}

func (j *judgement) editedEntries(h override.History) []override.Entry {
	edited, err := override.Open(j.repo.Root).EditedIn(h)
	j.Fail(err)
	return edited
}

func (j *judgement) ledgerFileOf(e override.Entry) string {
	if segment := override.SegmentDir + "/" + e.Segment; j.Listing(j.base)[segment].Exists() {
		return segment
	}
	return override.RootFile
}

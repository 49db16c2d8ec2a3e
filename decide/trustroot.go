package decide

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/signers"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Part is a part of the trust root, as a phrase for messages.
type Part string

// The parts of the trust root that lie in .adlc.
const (
	None     Part = ""
	Store    Part = "the ticket store"
	Pointer  Part = "the active-ticket pointer"
	Ledger   Part = "the ledger"
	Settings Part = "Gatehouse's settings"
	Signers  Part = "the list of signers"
)

// PartOf returns the part of the trust root that a path in the worktree is.
// With fold, letter case does not matter.
func PartOf(path string, fold bool) Part {
	if fold {
		path = strings.ToLower(path)
	}
	within := func(dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
	switch {
	case !strings.HasPrefix(path, adlc.Dir+"/"), strings.HasSuffix(path, ".lock"):
		return None
	case path == ticket.SingleFile, within(ticket.Directory), within(adlc.TransactionsDir):
		return Store
	case path == ticket.PointerFile:
		return Pointer
	case path == adlc.LedgerFile, within(adlc.SegmentDir):
		return Ledger
	case path == settings.File:
		return Settings
	case path == adlc.SignersFile:
		return Signers
	}
	return None
}

// judgeTrustRoot compares by meaning. An agent may not change what the trust
// root means at all, except through our commands. Anyone may, unless that loosens it.
func judgeTrustRoot(c Change, p Protection, known Circumstances) Verdict {
	if p.SwitchesOff != nil {
		if how := p.SwitchesOff(); how != "" {
			return Verdict{Outcome: Refuse, Reason: how}
		}
	}
	if p.Part == None {
		return Verdict{Outcome: Pass}
	}
	if known.Author == Anyone {
		if ways := loosens(c, p.Part, known); len(ways) > 0 {
			return Verdict{Outcome: Refuse, Part: p.Part, Reason: strings.Join(ways, "; ")}
		}
		return Verdict{Outcome: Pass}
	}
	if p.Part == Ledger { // Each entry holds the hash of the bytes before it.
		return Verdict{Outcome: Refuse, Part: Ledger}
	}
	switch before, after, isKnown := c.contents(); {
	case !isKnown:
		return Verdict{Outcome: NeedsContent, Part: p.Part}
	case c.Before.Mode == c.After.Mode && sameMeaning(p.Part, before, after):
		return Verdict{Outcome: Pass}
	case c.Before.Mode == c.After.Mode && p.Part == Settings && resolvesConflict(before, after, known):
		return Verdict{Outcome: Pass}
	}
	return Verdict{Outcome: Refuse, Part: p.Part}
}

// resolvesConflict reports whether settings held a conflict of git's, and now protect all that each side did.
// They may still hold conflicts.
func resolvesConflict(before, after []byte, known Circumstances) bool {
	keeps := func(was, is []byte) bool {
		_, err := settings.Parse(was)
		return err == nil && len(settingsLoosen(Change{Before: Holding(was), After: Holding(is)}, known)) == 0
	}
	ourBefore, theirBefore := testcode.Sides(before)
	ourAfter, theirAfter := testcode.Sides(after)
	return !bytes.Equal(ourBefore, theirBefore) && keeps(ourBefore, ourAfter) && keeps(theirBefore, theirAfter)
}

func sameMeaning(part Part, a, b []byte) bool {
	if part == Signers {
		return len(signers.Added(a, b))+len(signers.Added(b, a)) == 0
	}
	first, errFirst := textfile.ParseJSON(a)
	second, errSecond := textfile.ParseJSON(b)
	return errFirst == nil && errSecond == nil &&
		canonjson.Compact(first.Raw, canonjson.ByBytes) == canonjson.Compact(second.Raw, canonjson.ByBytes)
}

// loosens describes each way in which a change to a part of the trust root protects less.
func loosens(c Change, part Part, known Circumstances) (ways []string) {
	switch {
	case part == Settings:
		return settingsLoosen(c, known)
	case part == Signers && !known.SettingUp.holds():
		return signersAdded(c)
	case part == Store && known.Loosenings != nil:
		for _, l := range known.Loosenings() {
			// A completion speaks for itself in the ticket. An agent still may not make one.
			if !l.Completed || known.Author == Agent {
				ways = append(ways, l.String())
			}
		}
	}
	return ways
}

func signersAdded(c Change) (ways []string) {
	before, after, isKnown := c.contents()
	if !isKnown {
		return []string{"it cannot be compared with what it held"}
	}
	for _, s := range signers.Added(before, after) {
		ways = append(ways, fmt.Sprintf("the signer %s is added", s.Name))
	}
	return ways
}

func settingsLoosen(c Change, known Circumstances) []string {
	was, is, isKnown := c.contents()
	if !isKnown {
		return []string{"it cannot be compared with what it held"}
	}
	after, err := settings.Parse(is)
	if err != nil {
		return []string{fmt.Sprintf("it cannot be read: %v", err)}
	}
	if !c.Before.Exists() && known.SettingUp.holds() {
		return nil
	}
	before, err := settings.Parse(was)
	if err != nil {
		before = settings.Default()
	}
	narrowed := Narrowed(Standing(before.Standing), Standing(after.Standing), known.Tree)
	return append(narrowed, settings.Relaxed(before, after)...)
}

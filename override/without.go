package override

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// Without returns the entries of h whose content other lacks. So
// before.Without(after) is what was lost or changed, and after.Without(before)
// is what was added. An entry that a merge has moved and chained anew is the
// same entry. The result is not a chain, and does not verify.
func (h History) Without(other History) History {
	ours, theirs := dropShared(h.chains, other.chains)
	if len(ours) == 0 || len(theirs) == 0 {
		return History{chains: ours}
	}
	// Parsing is the cost, and only lines of the same time can be equal.
	times := map[string]bool{}
	for _, c := range ours {
		for _, line := range hashchain.Lines(c.text) {
			times[timeOf(line)] = true
		}
	}
	unpaired, theirTimes := map[string]int{}, map[string]bool{}
	for _, c := range theirs {
		for _, line := range hashchain.Lines(c.text) {
			if time := timeOf(line); times[time] {
				unpaired[hashchain.Identity(line)]++
				theirTimes[time] = true
			}
		}
	}
	for i, c := range ours {
		ours[i].text = nil
		for _, line := range hashchain.Lines(c.text) {
			if theirTimes[timeOf(line)] {
				if id := hashchain.Identity(line); unpaired[id] > 0 {
					unpaired[id]--
					continue
				}
			}
			ours[i].text = hashchain.AppendLine(ours[i].text, line)
		}
	}
	return History{chains: ours}
}

// dropShared removes the lines that start both versions of each file, and the
// files that are then empty. Usually one version continues the other.
func dropShared(a, b []chain) (restOfA, restOfB []chain) {
	a, b = slices.Clone(a), slices.Clone(b)
	inB := map[string]*chain{}
	for i := range b {
		inB[b[i].name] = &b[i]
	}
	for i, c := range a {
		if twin := inB[c.name]; twin != nil {
			inOurs, inTwin := hashchain.SharedLines(c.text, twin.text)
			a[i].text, twin.text = c.text[inOurs:], twin.text[inTwin:]
		}
	}
	empty := func(c chain) bool { return len(c.text) == 0 }
	return slices.DeleteFunc(a, empty), slices.DeleteFunc(b, empty)
}

func timeOf(line []byte) string { return gjson.GetBytes(line, "ts").Str }

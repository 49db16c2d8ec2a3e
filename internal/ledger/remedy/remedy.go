// Package remedy words what a person should do about a broken ledger.
package remedy

import (
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/override"
)

// Segments says how a team avoids conflicts in the ledger.
const Segments = "`agb bootstrap --segments` gives each branch a ledger file of its own, " +
	"so that overrides never conflict."

// For returns the next step after a break, in one or two lines.
func For(b *override.Break) string {
	restore := "`git checkout HEAD -- :/" + b.File() + "` restores it; newer entries are then put back."
	history := "`git log -p -- :/" + b.File() + "` shows how the file changed. If the last commit's is sound,\n" +
		restore
	switch b.Reason {
	case hashchain.ReasonTorn:
		return "A writer was interrupted. `agb ledger mend` sets the line aside, as the next entry would."
	case hashchain.ReasonConflict:
		return "`agb ledger mend` resolves it. " + Segments
	case hashchain.ReasonPrev:
		return "If a merge kept both sides, run `agb ledger mend`. Otherwise an entry was edited or removed;\n" + history
	case hashchain.ReasonSignature:
		return "Either " + override.EnvKey + " is not the ledger's key, or the entry was edited."
	case hashchain.ReasonUnsigned:
		return "The entry was written without " + override.EnvKey + ", so anyone could have written it."
	case hashchain.ReasonStray:
		return "Move it out of " + override.SegmentDir + "."
	case hashchain.ReasonLost:
		return restore
	case hashchain.ReasonDiscarded, hashchain.ReasonDropped:
		return "`agb ledger mend` puts it back; run it with " + override.EnvKey + " set if the ledger is signed."
	case hashchain.ReasonNullAnchor:
		return "A merge has brought in entries from before the segments. `agb ledger mend` moves them into one."
	}
	return history
}

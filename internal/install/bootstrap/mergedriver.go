package bootstrap

import "github.com/gatehouse/gatehouse/internal/files/adlc"

// These register agb as git's merge driver for the ledger. The arguments follow
// the path of agb in merge.NAME.driver, and the attributes go in .gitattributes.
const (
	mergeDriverName = "gatehouse-ledger"
	mergeDriverArgs = "ledger mend %O %A %B %P"
	mergeAttributes = adlc.LedgerFile + " merge=" + mergeDriverName + " text eol=lf\n" +
		adlc.SegmentDir + "/*.jsonl merge=" + mergeDriverName + " text eol=lf\n"
)

// Package adlc names the files of the trust root. Paths are relative to a
// worktree's root, with slashes. It imports nothing, so any package may use it.
package adlc

// Dir holds them all.
const Dir = ".adlc"

// The ticket store, in either layout, and the active ticket's pointer.
const (
	TicketFile      = Dir + "/tickets.json"
	TicketDir       = Dir + "/tickets"
	TransactionsDir = Dir + "/ticket-transactions"
	PointerFile     = Dir + "/current-ticket.json"
)

// The ledger: its first file, its later ones, and bytes that were set aside.
const (
	LedgerFile = Dir + "/manifest.jsonl"
	SegmentDir = Dir + "/manifest.d"
	TornDir    = Dir + "/torn"
)

// SettingsFile holds Gatehouse's own settings.
const SettingsFile = Dir + "/gatehouse.json"

// ConfigFile holds ADLC's own settings. `adlc init` writes it, and ADLC's CI gate needs it.
const ConfigFile = Dir + "/config.json"

// SignersFile lists the SSH keys whose approvals CI accepts.
const SignersFile = Dir + "/allowed_signers"

// MarkerName is the file that gives the format of TicketDir or SegmentDir.
const MarkerName = ".store.json"

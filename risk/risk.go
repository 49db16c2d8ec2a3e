// Package risk derives a ticket's risk tier from what the ticket declares and
// from what it can touch. A declaration never lowers a derived signal.
package risk

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Tier is how much harm a ticket's build can do.
type Tier string

// The tiers.
const (
	Normal Tier = "normal"
	High   Tier = "high"
)

// An Assessment is a tier and the signals behind it.
type Assessment struct {
	Tier    Tier
	Signals []string // empty, not nil, for a normal ticket
}

// Assess returns a ticket's risk. A declared risk that is not plainly below
// high, such as "critical" or a misspelling, counts as high.
func Assess(t ticket.Ticket) Assessment {
	a := Assessment{Tier: Normal, Signals: []string{}}
	signal := func(fires bool, name string) {
		if fires {
			a.Tier, a.Signals = High, append(a.Signals, name)
		}
	}
	belowHigh := []string{"", "normal", "low", "medium", "med", "mid", "moderate", "standard", "none", "false", "no"}
	signal(!slices.Contains(belowHigh, strings.ToLower(strings.TrimSpace(t.Risk))), "declared-risk-high")
	signal(t.External, "external-system-effect")
	signal(t.MutatesIdentity, "mutates-identity")
	signal(canTouch(t, ledgerFiles), "mutates-manifest")
	signal(canTouch(t, trustRootFiles), "touches-trust-root")
	for _, category := range []string{"contract", "architecture"} {
		signal(names(t.Category, category), "high-risk-category:"+category)
	}
	return a
}

// names reports whether typed, which may be a list, holds the category, whatever
// its letter case, width and surrounding punctuation.
func names(typed, category string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(",;/|", r) }
	for item := range strings.FieldsFuncSeq(norm.NFKC.String(typed), isSeparator) {
		if strings.EqualFold(strings.TrimFunc(item, func(r rune) bool { return !unicode.IsLetter(r) }), category) {
			return true
		}
	}
	return false
}

func canTouch(t ticket.Ticket, files func() []pattern.Shape) bool {
	for _, text := range slices.Concat(t.Scope, t.Rails) {
		p, err := pattern.Parse(text)
		if err != nil {
			return true
		}
		if !mayEndAsJSON(p) || !p.Reaches(adlc.Dir, true) {
			continue
		}
		if slices.ContainsFunc(files(), func(s pattern.Shape) bool { return p.Meets(s, true) }) {
			return true
		}
	}
	return false
}

// mayEndAsJSON rules out the likes of "**/*.test.js" before any shape is built.
func mayEndAsJSON(p pattern.Pattern) bool {
	ext := strings.ToLower(path.Ext(string(p)))
	fixed := ext != "" && !strings.ContainsAny(ext, "*?") && !strings.Contains(string(p), "{") && !p.IsLiteral()
	return !fixed || ext == ".json" || ext == ".jsonl"
}

const (
	hexDigits  = "0123456789abcdef"
	ulidDigits = "0123456789abcdefghjkmnpqrstvwxyz"
	slugChars  = "0123456789abcdefghijklmnopqrstuvwxyz-"
)

func named(text string) pattern.Shape { return pattern.Shape{}.Text(text) }

var ledgerFiles = sync.OnceValue(func() []pattern.Shape {
	return []pattern.Shape{
		named(adlc.LedgerFile),
		named(adlc.SegmentDir+"/").Some(slugChars).Text("-").Exactly(26, ulidDigits).Text(".jsonl"),
	}
})

var trustRootFiles = sync.OnceValue(func() []pattern.Shape {
	return []pattern.Shape{
		named(adlc.TicketFile), named(adlc.PointerFile), named(adlc.SettingsFile),
		named(adlc.TicketDir + "/" + adlc.MarkerName), named(adlc.SegmentDir + "/" + adlc.MarkerName),
		named(adlc.TicketDir+"/").Some(slugChars).Text("--").Exactly(64, hexDigits).Text(".json"),
	}
})

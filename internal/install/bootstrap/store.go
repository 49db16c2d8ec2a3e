package bootstrap

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/install/program"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

func (p *plan) store() error {
	store, err := ticket.Open(p.repo.Root)
	switch {
	case errors.Is(err, ticket.ErrNoStore):
		marker := ticket.Marker(p.repo.Root)
		p.add("create", marker.Path, "ticket store", func() error {
			return receipt.Ordinary.Write(p.repo, marker.Path, marker.Data)
		})
	case err != nil:
		p.hasTickets = true
		p.advise("Mend the ticket store. Until then, agents' edits are refused: %v", err)
	default:
		p.hasTickets = len(store.Tickets) > 0
	}
	return nil
}

func (p *plan) segments() error {
	ledger := override.Open(p.repo.Root)
	if !p.Segments || ledger.Segmented() {
		return nil
	}
	p.add("create", p.repo.Abs(override.SegmentDir), "ledger with one file per branch", ledger.StartSegments)
	return nil
}

// ignoreRules keeps what is personal out of git, and brings back in what the
// team shares where a rule such as .adlc/* or *.jsonl would drop it.
func (p *plan) ignoreRules() error {
	var lines []string
	allIgnored := p.repo.Ignored(adlc.Dir, true)
	if allIgnored {
		lines = []string{"!/" + adlc.Dir + "/", "/" + adlc.Dir + "/*"}
	}
	for _, shared := range []string{
		ticket.SingleFile, ticket.Directory + "/", ticket.Directory + "/*.json", settings.File,
		override.RootFile, override.SegmentDir + "/", override.SegmentDir + "/*.jsonl",
		override.SegmentDir + "/.store.json", adlc.SignersFile, prettierConfigFile,
	} {
		if allIgnored || p.repo.Ignored(strings.TrimSuffix(shared, "/"), strings.HasSuffix(shared, "/")) {
			lines = append(lines, "!/"+shared)
		}
	}
	lines = append(lines, ticket.PointerFile, adlc.Dir+"/**/*.lock", override.SegmentDir+"/.lineage",
		clientfiles.ClaudeLocal)
	return p.addLines(p.repo.Abs(".gitignore"), "keeps the active ticket, locks and local settings out of git", lines)
}

func (p *plan) attributes() error {
	lines := strings.Split(strings.TrimSpace(mergeAttributes), "\n")
	what := "merges the ledger with agb"
	for _, script := range p.committedScripts { // sh cannot run a script that git checks out with CRLF.
		lines = append(lines, "/"+strings.NewReplacer(" ", "[[:space:]]", "[", `\[`).Replace(script)+" text eol=lf")
		what = "merges the ledger with agb, and keeps the line ends of hook scripts"
	}
	return p.addLines(p.repo.Abs(".gitattributes"), what, lines)
}

func (p *plan) mergeDriver() error {
	var driver string
	if !p.Remove {
		driver = program.SearchPath + ":" + cli.ShellQuote(binDir()) + " agb " + mergeDriverArgs
	}
	return p.gitConfig("merge."+mergeDriverName+".driver", driver, "the ledger's merge driver")
}

// recordRemoval puts the ledger entry first: without it, nothing is removed.
// The entry names the content that each config file is left with, which lets
// that change through the commit gates.
func (p *plan) recordRemoval() {
	if p.repo == nil || len(p.steps) == 0 {
		return
	}
	if _, err := ticket.Locate(p.repo.Root); errors.Is(err, ticket.ErrNoStore) {
		return
	}
	files := override.Files{}
	for _, step := range p.steps {
		isInHome := strings.HasPrefix(step.Path, "~/") || !filepath.IsLocal(step.Path)
		if !isInHome && hookfiles.MayHoldHooks(step.Path) {
			files[step.Path] = ""
			if step.content != nil {
				files[step.Path] = override.Hash(step.content)
			}
		}
	}
	details := struct {
		Clients []hooks.Client `json:"clients,omitempty"` // none means all
		User    bool           `json:"user"`
	}{p.Clients, p.User}
	ledger, removals := override.Open(p.repo.Root), p.steps
	path := override.RootFile
	if ledger.Segmented() {
		path = override.SegmentDir
	}
	p.steps = nil
	p.add("update", p.repo.Abs(path), "records the removal", func() error {
		entry := override.Entry{Gate: override.GateHooksRemoved, Data: override.Data(details), Files: files}
		return ledger.Append(entry)
	})
	p.steps = append(p.steps, removals...)
	p.advise("The tickets and the ledger stay in .adlc. `agb bootstrap` puts the hooks back.")
}

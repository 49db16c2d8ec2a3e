package toolcall

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
)

// A neededOverride is an entry that must be in the ledger before the call may run.
type neededOverride struct {
	project *project
	what    string // the refusal that it lifts
	entry   func() override.Entry
	marker  string // exists once the entry is recorded
}

// needOverride asks for an entry that is recorded once for each identity, however
// many hooks or calls ask, and only if nothing else refuses the call.
func (c *call) needOverride(p *project, what string, entry func() override.Entry, identity ...string) {
	marker := watch.StateFile(p.Repo, append([]string{"override", p.Root}, identity...)...)
	if !slices.ContainsFunc(c.needed, func(n neededOverride) bool { return n.marker == marker }) {
		inSession := func() override.Entry { return approval.InSession(entry(), string(c.Client), c.Session) }
		c.needed = append(c.needed, neededOverride{p, what, inSession, marker})
		c.note("%s, but the user has set a bypass variable; the override is recorded", what)
	}
}

func (c *call) recordOverrides() {
	for _, p := range c.projects {
		var needed []neededOverride
		for _, n := range c.needed {
			if n.project == p && !n.isRecorded() {
				needed = append(needed, n)
			}
		}
		if len(needed) == 0 {
			continue
		}
		if err := p.record(needed); err != nil {
			c.refuse(needed[0].what, "The user's override cannot be recorded, so it is not honoured: "+err.Error())
		}
	}
}

func (n neededOverride) isRecorded() bool { return stamp.Exists(n.marker) }

func (p *project) record(needed []neededOverride) error {
	if err := os.MkdirAll(p.StateDir(), 0o777); err != nil {
		return err
	}
	release, err := lockfile.Private(filepath.Join(p.StateDir(), "overrides.lock"))
	if err != nil {
		return err
	}
	defer release()
	var entries []override.Entry
	for _, n := range needed {
		if !n.isRecorded() { // A second copy of the hook may have been quicker.
			entries = append(entries, n.entry())
		}
	}
	if len(entries) == 0 {
		return nil
	}
	if err := override.Open(p.Root).Append(entries...); err != nil {
		return err
	}
	for _, n := range needed {
		_ = appendLine(n.marker, "") // Without it, the override is only recorded again.
	}
	return nil
}

func appendLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return textfile.Append(path, line+"\n")
}

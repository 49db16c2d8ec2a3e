package toolcall

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// A write is what a call would do to a path.
type write struct {
	remove bool
	chmod  bool // it changes whether the file is executable, and nothing else
	// result gives the file's content after the write from its content before,
	// which is nil if it is missing. It is nil if the content cannot be known.
	result func(before []byte) (after []byte, known bool)
	// restoring says that the write may be putting a held file back.
	restoring bool
}

// after returns what the file at place would hold; nil means that it is gone.
func (w write) after(place string) (content []byte, known bool) {
	if w.remove || w.result == nil && !w.chmod {
		return nil, w.remove
	}
	before, _ := textfile.ReadBytes(place) // What cannot be read counts as missing.
	if w.chmod {
		return before, true
	}
	if content, known = w.result(before); content == nil {
		content = []byte{}
	}
	return content, known
}

// judgeEdit judges an edit tool's target, as written and with links resolved.
func (c *call) judgeEdit(edit hooks.Edit) {
	w := write{remove: edit.Remove, result: edit.Apply}
	resolved := git.RealPath(edit.Path)
	if edit.Remove { // A link is removed, not followed.
		resolved = git.RealEntry(edit.Path)
		c.judgeBeneath(resolved, w)
	}
	if stamp.Of(resolved).HardLinked { // One of its other names may be frozen.
		c.unseen = true
	}
	c.judgePath(resolved, w)
	if resolved != edit.Path {
		c.judgePath(edit.Path, w)
	}
}

// judgeBeneath judges a write to every protected file that exists beneath a folder.
func (c *call) judgeBeneath(dir string, w write) {
	for _, place := range c.protectedBeneath(dir) {
		c.judgePath(place, w)
	}
}

// protectedBeneath returns the frozen, trust-root and hook files that exist beneath a folder.
func (c *call) protectedBeneath(dir string) []string {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	var places []string
	for _, p := range c.withProjectsOf(c.homes(), dir) {
		rel, inside := p.Rel(dir)
		if _, whole := git.Within(dir, p.Root); whole {
			rel = ""
		} else if inside {
			rel += "/"
		} else {
			continue
		}
		if !p.guarded() {
			continue
		}
		for _, file := range p.files() {
			if strings.HasPrefix(file, rel) {
				places = append(places, p.Abs(file))
			}
		}
	}
	return places
}

// judgePath judges a write to an absolute path, without following its links.
func (c *call) judgePath(place string, w write) {
	p, dir := c.projectOf(filepath.Dir(place))
	if p == nil {
		if home := c.home(); home != nil && home.isStore(place) {
			c.refuse(fmt.Sprintf("%s is %s, part of the trust root", place, decide.Store), adviceTrustRoot)
		}
		c.judgeGuardFile(c.home(), place, w)
		c.note("%s is in no git repository", place)
		return
	}
	rel, owner := path.Join(dir, filepath.Base(place)), p
	place = p.Abs(rel)
	if !p.guarded() {
		owner = c.home()
	}
	if c.judgeGuardFile(owner, place, w) {
		return
	}
	if p.guarded() {
		c.judgeInProject(p, rel, w, p.rules().Rules)
	} else {
		c.note("%s has no ticket store, so it is not guarded", p.Root)
	}
	if outer, _ := c.projectOf(filepath.Dir(p.Root)); outer != nil && outer != p && outer.guarded() {
		if reaching := rules.InNested(outer.rules().Rules, outer.Repo, p.Repo); !reaching.IsEmpty() {
			rel, _ := outer.Rel(place)
			c.judgeInProject(outer, rel, w, reaching)
		}
	}
}

func (c *call) judgeInProject(p *project, rel string, w write, inForce *decide.Rules) {
	if c.restores(p, rel, w) || p.isRepairedBy(rel, w) { // Holds and broken rules refuse every other write.
		c.note("this may restore %s", rel)
		return
	}
	if rel != settings.File || p.rules().SettingsErr == nil { // A write that resolves their conflict passes below.
		c.writesIn(p)
	}
	c.targets = append(c.targets, target{p, rel})
	protection := inForce.Protect(decide.Change{Path: rel})
	if protection.Part == decide.None && p.isStore(p.Abs(rel)) {
		protection.Part = decide.Store
	}
	if protection.IsEmpty() {
		c.note("no rail freezes %s, and no standing rule protects it", rel)
		return
	}
	if protection.IsOnlyOnTests() {
		c.addTestWrite(p, w.change(rel, p.Abs(rel)), protection)
		return
	}
	c.judgeChange(p, rel, w, protection)
}

// writesIn makes the call subject to the build gate of p, and of the worktrees where the session started.
func (c *call) writesIn(p *project) {
	for _, each := range append([]*project{p}, p.origins()...) {
		if !slices.Contains(c.written, each) {
			c.written = append(c.written, each)
		}
	}
}

// tracks reports whether git tracks a file that its rules ignore.
func (p *project) tracks(rel string) bool {
	forced, err := p.forced()
	return forced[pattern.Key(rel, p.IgnoreCase())] || err != nil && p.HasGit()
}

// isStore recognises the store even if ADLC_TICKET_STORE has moved it.
func (p *project) isStore(place string) bool {
	store, err := p.storePath()
	_, inside := git.Within(store, place)
	return err == nil && inside
}

// isRepairedBy reports whether a write may put back a file of the rules that cannot be read.
func (p *project) isRepairedBy(rel string, w write) bool {
	if !w.restoring || w.remove {
		return false
	}
	if rel == settings.File {
		return p.rules().SettingsErr != nil
	}
	return p.rules().StoreErr != nil && p.isStore(p.Abs(rel))
}

// settingsConflict reports whether the settings hold git's conflict markers.
func (p *project) settingsConflict() bool {
	ours, theirs := testcode.Sides(textfile.ReadPlain(p.Abs(settings.File)))
	return !bytes.Equal(ours, theirs)
}

// restores reports whether a file is held, and the write may put it back.
func (c *call) restores(p *project, rel string, w write) bool {
	for _, held := range p.holds() {
		if held.Path != rel {
			continue
		}
		after, known := w.after(p.Abs(rel))
		mayRestore := w.restoring || known && held.RestoredBy(p.Repo, after)
		if mayRestore && !slices.ContainsFunc(p.replaced, func(other watch.Change) bool { return other.Path == rel }) {
			p.replaced = append(p.replaced, held)
		}
		return mayRestore
	}
	return false
}

// keepReplaced copies the held files that the call would put back.
func (c *call) keepReplaced() {
	for _, p := range c.projects {
		if len(c.faults) > 0 || c.dryRun {
			return
		}
		if err := watch.Keep(p.Repo, p.replaced); err != nil {
			c.refuse("no copy can be kept of what this call replaces: "+err.Error(), "`agb restore` needs no room for one.")
		}
	}
}

// keepBeforeRestore stands in for `agb restore` in Codex's sandbox, where it can keep only temporary files.
func (c *call) keepBeforeRestore() {
	if c.Client != hooks.Codex || c.dryRun {
		return
	}
	for _, p := range c.homes() {
		_ = watch.Keep(p.Repo, p.holds()) // The temporary files are left.
	}
}

package verify

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// A trial is one run of the test command on one tree.
type trial struct {
	what     string            // for a progress message
	files    files             // on top of the base commit
	written  map[string][]byte // on top of those; nil content leaves a file out
	leftOut  []string          // ignored files, besides those that every trial leaves out
	settings settings.Settings
	// onlyPlant names the one file that gets a failing test, which then decides the exit status.
	onlyPlant     string
	plantsNothing bool
}

func (s *subject) onBase() trial {
	return trial{what: "on the base", files: s.trusted, settings: s.settingsOfBase()}
}

func (s *subject) present() trial {
	return trial{what: "with the change", files: s.trusted.with(s.changed), settings: s.nowSettings}
}

func (s *subject) underBaseHarness() trial { return s.undoing(s.harness, "under the base's harness") }

// undoing returns the present trial with some of the harness as the base has it.
func (s *subject) undoing(items []harness.Item, what string) trial {
	t := s.present()
	inTree := slices.DeleteFunc(slices.Clone(items), func(item harness.Item) bool { return item.Path == settings.File })
	if len(inTree) < len(items) || len(items) == len(s.harness) {
		t.settings = s.settingsOfBase()
	}
	t.what, t.written = what, harness.Undo(s.harnessChange(), inTree)
	return t
}

// settingsOfBase installs nothing when the work tree is verified, since its dependencies are the ones that count.
func (s *subject) settingsOfBase() settings.Settings {
	configured := s.baseSettings
	if s.Commit == "" {
		configured.Scratch.Setup = ""
	}
	return configured
}

// without returns the trial with some files as the base has them.
func (t trial) without(s *subject, paths []string) trial {
	t.files, t.written = maps.Clone(t.files), maps.Clone(t.written)
	for _, file := range paths {
		delete(t.files, file)
		delete(t.written, file)
		if entry, has := s.trusted[file]; has {
			t.files[file] = entry
		}
	}
	return t
}

// plants returns the files that get a failing test, if they hold tests.
func (t trial) plants(s *subject) []string {
	if t.plantsNothing {
		return nil
	}
	if t.onlyPlant != "" {
		return []string{t.onlyPlant}
	}
	return slices.DeleteFunc(s.paths(t.files), func(file string) bool {
		may, known := s.mayHoldTests[file]
		if !known {
			may = runners.IsCode(file) && (harness.IsSupport(file) || s.isUnderRule(file))
			s.mayHoldTests[file] = may
		}
		return !may
	})
}

// key names all that goes into the trial from the repository.
func (t trial) key(s *subject) string {
	return textfile.Hash(fmt.Appendf(nil, "%q %q %q %q %#v %#v %q %q",
		s.work.Base, t.files, t.written, t.onlyPlant, t.settings.Suite, t.settings.Scratch, t.plants(s),
		slices.Concat(s.ignored, t.leftOut)))
}

// run makes a trial, unless the cache has it. It tries again if retry, which may be nil, says so.
func (v *verifier) run(t trial, retry func(runners.Report) bool) trialResult {
	if retry == nil || v.NoRetry {
		retry = func(runners.Report) bool { return false }
	}
	key := t.key(v.subject)
	result, known := v.cache.get(key)
	if v.err != nil || known && (result.Second != nil || !retry(result.First)) {
		return result
	}
	if v.ran = true; v.Progress != nil {
		v.Progress("Running the tests " + t.what)
	}
	if result, v.err = v.execute(t, retry); v.err == nil {
		v.cache.put(key, result, !t.settings.Scratch.Network && !v.usesOtherFolders())
	}
	return result
}

func (v *verifier) execute(t trial, retry func(runners.Report) bool) (result trialResult, err error) {
	home, err := os.MkdirTemp(v.Session.folder(), "agb-verify-")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(home)
	home = git.RealPath(home)
	id, err := v.writeTree(t, filepath.Join(home, "index"))
	if err != nil {
		return result, err
	}
	if v.Session != nil {
		return v.executeInSession(t, id, home, retry)
	}
	tree, err := scratch.Open(v.ctx, v.repo, id, t.settings)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, tree.Close()) }()
	return v.executeIn(tree, t, home, retry)
}

func (v *verifier) executeIn(
	tree *scratch.Tree, t trial, home string, retry func(runners.Report) bool,
) (result trialResult, err error) {
	if err := leaveOut(tree.Dir, slices.Concat(v.ignored, t.leftOut)); err != nil {
		return result, err
	}
	if failure, err := v.build(tree); failure != nil || err != nil {
		return trialResult{First: *cmp.Or(failure, &runners.Report{})}, err
	}
	probe, err := runners.Install(home,
		runners.Tree{Dir: tree.Dir, SeenAt: git.RealPath(tree.SeenAt), Files: v.paths(t.files)}, v.plan(t))
	if err != nil {
		return result, err
	}
	if result.First, err = v.runOnce(tree, probe); err != nil {
		return result, err
	}
	if result.Advice = advise(tree, result.First); !retry(result.First) {
		return result, nil
	}
	second, err := v.runOnce(tree, probe)
	result.Second = &second
	return result, err
}

// advise asks about the failed tests, whose exit status the probe has kept from the tree.
func advise(tree *scratch.Tree, report runners.Report) []string {
	var outputs strings.Builder
	for _, t := range report.Tests {
		if failed(t) {
			outputs.WriteString(t.Output + "\n")
		}
	}
	if outputs.Len() == 0 {
		return nil
	}
	return tree.Advise(outputs.String())
}

func (v *verifier) plan(t trial) runners.Plan {
	scripts := harness.Scripts(harness.Change{
		Command: t.settings.Suite.Command, Files: v.paths(t.files),
		Before: func(file string) []byte { return v.read(file, t.files) }, After: v.after,
	})
	return runners.Plan{
		Command: t.settings.Suite.Command, JUnit: t.settings.Suite.JUnit, Scripts: scripts,
		Plant: t.plants(v.subject), Mark: v.cache.mark(), KeepStatus: t.onlyPlant != "",
	}
}

func (v *verifier) runOnce(tree *scratch.Tree, probe *runners.Probe) (runners.Report, error) {
	if err := probe.Reset(); err != nil {
		return runners.Report{}, err
	}
	var output tail
	exit, err := v.runCommand(tree, v.Command,
		scratch.Command{Shell: probe.Shell(), Env: probe.Env(), Writable: []string{probe.Home}, Output: &output})
	if err = errors.Join(err, v.ctx.Err()); err != nil {
		return runners.Report{}, err
	}
	return probe.Read(exit, string(output.kept))
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 64 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept = append(t.kept, p...); len(t.kept) > 2*most {
		t.kept = slices.Clone(t.kept[len(t.kept)-most:])
	}
	return len(p), nil
}

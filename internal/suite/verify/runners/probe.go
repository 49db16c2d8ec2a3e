package runners

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

//go:embed probes/*.py probes/*.cjs probes/*.mjs probes/*.sh
var probes embed.FS

// A Tree is the scratch copy in which a command runs.
type Tree struct {
	Dir, SeenAt string   // where we reach its files, and where the command sees them
	Files       []string // all its paths, sorted
}

// A Plan says what a probe does.
type Plan struct {
	Command string
	Scripts []string // the files behind the command, which may set the variables that the probe needs
	Plant   []string // the files that get a failing test, if they hold tests
	Mark    string   // lower-case letters and digits that begin the name of each planted test
	JUnit   string   // a pattern for the reports of any other runner
	// KeepStatus lets failed tests decide the command's exit status, as they do without a probe.
	KeepStatus bool
}

// A Probe watches the runs of one command in one tree.
type Probe struct {
	Plan
	// Home holds the probe's files. The command must be able to write there.
	Home    string
	tree    Tree
	planted map[string]string // from the name of a planted test to its file
}

// setup is what the probes for Python and Node read.
type setup struct {
	Mark   string  `json:"mark"`
	Masks  bool    `json:"masks"`
	Plants []plant `json:"plants"`
}

type plant struct {
	Path     string `json:"path"`
	Planted  string `json:"planted"`
	Original string `json:"original"`
}

// Install prepares a probe in an empty folder.
func Install(home string, tree Tree, plan Plan) (*Probe, error) {
	p := &Probe{Plan: plan, Home: home, tree: tree, planted: map[string]string{}}
	errs := []error{p.mkdir("reports"), p.mkdir("active"), p.mkdir("bin"), p.keepSearchPath()}
	if !plan.KeepStatus {
		errs = append(errs, p.write("masks", nil))
	}
	entries, _ := probes.ReadDir("probes") // The folder is embedded.
	for _, entry := range entries {
		content, _ := probes.ReadFile("probes/" + entry.Name())
		switch name, isScript := strings.CutSuffix(entry.Name(), ".sh"); {
		case path.Ext(name) == ".py":
			errs = append(errs, p.write("site/"+name, content))
		case !isScript:
			errs = append(errs, p.write(name, content))
		case p.needsStandIn(name):
			errs = append(errs, p.write("bin/"+name, content), os.Chmod(p.path("bin/"+name), 0o700))
		}
	}
	for _, f := range families {
		errs = append(errs, p.preparePlants(f))
	}
	return p, errors.Join(errs...)
}

func (p *Probe) path(name string) string { return filepath.Join(p.Home, filepath.FromSlash(name)) }

func (p *Probe) mkdir(name string) error { return os.MkdirAll(p.path(name), 0o700) }

func (p *Probe) write(name string, content []byte) error {
	return errors.Join(p.mkdir(path.Dir(name)), os.WriteFile(p.path(name), content, 0o600))
}

// source returns a regular file of the tree, or "". A link could lead out of the tree.
func (p *Probe) source(file string) string {
	name := filepath.Join(p.tree.Dir, file)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := os.ReadFile(name) // What cannot be read holds no tests.
	return string(content)
}

// needsStandIn reports whether a script of ours must take a program's place on the path.
func (p *Probe) needsStandIn(program string) bool {
	if _, err := exec.LookPath(program); err != nil || runtime.GOOS == "windows" {
		return false
	}
	if program == "node" {
		return strings.Contains(p.Command, "NODE_OPTIONS") || strings.Contains(p.source(".npmrc"), "node-options") ||
			slices.ContainsFunc(p.Scripts, func(file string) bool { return strings.Contains(p.source(file), "NODE_OPTIONS") })
	}
	return slices.ContainsFunc(families[:], func(f family) bool {
		return f.name == program &&
			slices.ContainsFunc(p.tree.Files, func(file string) bool { return path.Base(file) == f.manifest })
	})
}

var setsSearchPath = regexp.MustCompile(`\bPYTHONPATH( *[:?]= *| += *|=)`)

// keepSearchPath keeps the probe for Python in PYTHONPATH where the command or a script sets that.
func (p *Probe) keepSearchPath() error {
	withProbe := "${0}" + strings.ReplaceAll(filepath.ToSlash(p.path("site")), "$", "$$") + string(os.PathListSeparator)
	p.Command = setsSearchPath.ReplaceAllString(p.Command, withProbe)
	for _, file := range p.Scripts {
		if text := p.source(file); setsSearchPath.MatchString(text) {
			edited := setsSearchPath.ReplaceAllString(text, withProbe)
			if err := os.WriteFile(filepath.Join(p.tree.Dir, file), []byte(edited), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// preparePlants writes each test file of a family with and without its failing test.
func (p *Probe) preparePlants(f family) error {
	s := setup{Mark: p.Mark, Masks: !p.KeepStatus, Plants: []plant{}}
	errs := []error{p.mkdir(f.name + "/planted"), p.mkdir(f.name + "/original")}
	for _, file := range p.Plant {
		if own, known := familyOf(file); !known || own.name != f.name {
			continue
		}
		name := fmt.Sprintf("%s%.4x", p.Mark, sha256.Sum256([]byte(file)))
		text := p.source(file)
		if planted := f.plant(text, name); planted != "" {
			p.planted[name] = file
			with, without := f.name+"/planted/"+file, f.name+"/original/"+file
			errs = append(errs, p.write(with, []byte(planted)), p.write(without, []byte(text)))
			s.Plants = append(s.Plants, plant{filepath.Join(p.tree.SeenAt, file), p.path(with), p.path(without)})
		}
	}
	content, err := json.Marshal(s)
	return errors.Join(append(errs, err, p.write(f.name+".json", content))...)
}

// Reset discards the reports of earlier runs, and any that came with the tree.
func (p *Probe) Reset() error {
	errs := []error{os.RemoveAll(p.path("reports")), os.RemoveAll(p.path("active")), p.mkdir("reports"), p.mkdir("active")}
	for _, file := range p.junitFiles() {
		errs = append(errs, os.Remove(filepath.Join(p.tree.Dir, file)))
	}
	return errors.Join(errs...)
}

package git

import (
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"sort"
	"strings"
)

// An Entry is what a tree or the index holds at a path. The zero Entry is
// nothing there.
type Entry struct {
	Mode string // such as "100644"
	ID   string
}

// The modes that git records.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeSubmodule  = "160000"
	modeTree       = "40000"
)

// Exists reports whether there is anything at the path.
func (e Entry) Exists() bool { return e != Entry{} }

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// A Change is one path that differs. A rename is a deletion and an addition.
type Change struct {
	Path     string
	Old, New Entry
	Merged   []Entry // in a merge, what the other parents hold
}

// rawDiff makes git's plumbing print what parseChange reads. Plumbing ignores
// users' diff settings, except the one that hides submodules.
var rawDiff = []string{"--raw", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"}

// Diff returns the changes from one commit or tree to another, in path order.
func (r *Repo) Diff(from, to string) ([]Change, error) {
	return changesOf(r.Command(slices.Concat([]string{"diff-tree"}, rawDiff, []string{from, to, "--"})...))
}

// Staged returns the changes from a commit or tree to the index.
func (r *Repo) Staged(from string) ([]Change, error) { return changesOf(r.diffIndex(from)) }

func (r *Repo) diffIndex(from string) *exec.Cmd {
	command := []string{"diff-index", "--cached", "--ita-invisible-in-index", "--diff-filter=u"}
	return r.Command(slices.Concat(command, rawDiff, []string{from, "--"})...)
}

// EmptyTree returns the id of the tree that comes before a first commit.
func (r *Repo) EmptyTree() (string, error) { return r.Output("hash-object", "-t", "tree", "--stdin") }

func changesOf(cmd *exec.Cmd) ([]Change, error) {
	out, err := Run(cmd)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for fields := SplitZ(string(out)); len(fields) > 0; fields = fields[2:] {
		change, err := parseChange(fields)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// parseChange reads two fields: ":mode mode id id status", which has one more
// colon, mode and id for each further parent, and the path.
func parseChange(fields []string) (Change, error) {
	header := strings.TrimLeft(fields[0], ":")
	sides := len(fields[0]) - len(header) + 1
	words := strings.Split(header, " ")
	if len(fields) < 2 || sides < 2 || len(words) != 2*sides+1 {
		return Change{}, fmt.Errorf("git printed a change that cannot be read: %.200q", fields[0])
	}
	entries := make([]Entry, sides)
	for i := range entries {
		if words[i] != "000000" {
			entries[i] = Entry{Mode: words[i], ID: words[sides+i]}
		}
	}
	return Change{Path: fields[1], Old: entries[0], Merged: entries[1 : sides-1], New: entries[sides-1]}, nil
}

// Compose returns the net changes of first followed by then, in path order.
func Compose(first, then []Change) []Change {
	var net []Change
	all := slices.Concat(first, then)
	sort.SliceStable(all, func(a, b int) bool { return all[a].Path < all[b].Path })
	for _, c := range all {
		if last := len(net) - 1; last >= 0 && net[last].Path == c.Path {
			net[last].New = c.New
		} else {
			net = append(net, Change{Path: c.Path, Old: c.Old, New: c.New})
		}
	}
	return slices.DeleteFunc(net, func(c Change) bool { return c.Old == c.New })
}

// ModeOf returns the mode that git would record for something on disk.
func ModeOf(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return ModeLink
	case mode&0o100 != 0:
		return ModeExecutable
	}
	return ModeFile
}

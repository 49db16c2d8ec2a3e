// Package harness tells which parts of a change steer the test runner: its
// configuration, the scripts behind the test command, and the set-up code that
// those load. Tests, the code under test and dependencies are not among them.
//
// It runs nothing and reads only through its caller, so any gate can use it.
package harness

import (
	"bytes"
	"slices"
	"strings"
)

// A Change is the difference between a base and a later tree.
type Change struct {
	Command string   // the base's test command, if it is known
	Files   []string // every path of the base
	Paths   []string // the paths that differ
	// Before and After return a file's content, or nil if it is missing.
	Before, After func(path string) []byte
}

// An Item is a harness file that a change touches.
type Item struct {
	Path string `json:"path"`
	// Keys are the changed parts that steer the runner, in a file that also holds other things.
	Keys []string `json:"keys,omitempty"`
}

func (i Item) String() string {
	if len(i.Keys) == 0 {
		return i.Path
	}
	return i.Path + " (" + strings.Join(i.Keys, ", ") + ")"
}

// Changes lists the harness files and keys that a change touches, in path order.
func Changes(c Change) []Item {
	if len(c.Paths) == 0 {
		return nil
	}
	r := follow(c)
	var items []Item
	for _, file := range slices.Sorted(slices.Values(c.Paths)) {
		if format := r.formatOf(file); format != nil {
			if keys := changedKeys(format, c.Before(file), c.After(file)); len(keys) > 0 {
				items = append(items, Item{file, keys})
			}
		} else if r.steers(file) && !sameText(c.Before(file), c.After(file)) {
			items = append(items, Item{Path: file})
		}
	}
	return items
}

// Undo returns what each item's file holds with the base's harness and the rest
// of the change, such as its dependencies. The content is nil if the file is left out.
func Undo(c Change, items []Item) map[string][]byte {
	r := follow(c)
	files := map[string][]byte{}
	for _, item := range items {
		before, after := c.Before(item.Path), c.After(item.Path)
		files[item.Path] = before
		if format := r.formatOf(item.Path); format != nil && after != nil {
			if mixed, ok := format.graft(before, after); ok {
				files[item.Path] = mixed
			}
		}
	}
	return files
}

// MaySteer reports whether some change to a file would be listed.
func MaySteer(c Change, file string) bool {
	r := follow(c)
	return r.formatOf(file) != nil || r.steers(file)
}

// Words returns the words of the base's test command and of the scripts behind it.
func Words(c Change) map[string]bool { return follow(c).words }

// Scripts returns the base's makefiles, shell scripts and package.json files that the test command runs.
func Scripts(c Change) []string { return follow(c).commandFiles }

func sameText(a, b []byte) bool {
	unix := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	return (a == nil) == (b == nil) && bytes.Equal(unix(a), unix(b))
}

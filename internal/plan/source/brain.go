package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/plancore"
)

const untitled = "(untitled)"

// A Brain is an Antigravity conversation that has a plan.
type Brain struct {
	ID       string    `json:"id"`
	Modified time.Time `json:"modified"`
	Title    string    `json:"title"`
	Path     string    `json:"path"` // of the plan
}

// Brains lists the conversations with a plan, newest first.
func Brains() ([]Brain, error) {
	brains, err := findBrains()
	for i := range brains {
		text, _ := textfile.Read(brains[i].Path) // An unreadable plan is listed without a title.
		brains[i].Title = title(string(text), untitled)
	}
	return brains, err
}

// BrainFolders returns the places where conversations are looked for.
func BrainFolders() []string {
	if dir := os.Getenv("AGB_BRAIN_DIR"); dir != "" {
		return []string{dir}
	}
	home, _ := os.UserHomeDir()
	var dirs []string
	for _, product := range []string{"jetski", "antigravity", "antigravity-cli"} {
		dirs = append(dirs, filepath.Join(home, ".gemini", product, "brain"))
	}
	return dirs
}

func findBrains() ([]Brain, error) {
	brains, seen := []Brain{}, map[string]bool{}
	for _, root := range BrainFolders() {
		entries, err := os.ReadDir(root)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if brain := brainIn(filepath.Join(root, entry.Name())); brain.Path != "" && !seen[brain.ID] {
				brains, seen[brain.ID] = append(brains, brain), true
			}
		}
	}
	slices.SortStableFunc(brains, func(a, b Brain) int { return b.Modified.Compare(a.Modified) })
	return brains, nil
}

// brainIn takes a conversation's newest plan. A walkthrough tells of work that
// is done, so it is never one.
func brainIn(dir string) Brain {
	brain := Brain{ID: filepath.Base(dir)}
	for _, name := range []string{"implementation_plan.md", "plan.md", "spec.md"} {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && (brain.Path == "" || info.ModTime().After(brain.Modified)) {
			brain.Path, brain.Modified = path, info.ModTime()
		}
	}
	return brain
}

func readBrain(id string) (Document, error) {
	brains, err := findBrains()
	if err != nil {
		return Document{}, err
	}
	brain, err := choose(brains, cmp.Or(id, os.Getenv("ANTIGRAVITY_CONVERSATION_ID"), os.Getenv("AGB_SESSION_ID")))
	if err != nil {
		return Document{}, err
	}
	text, err := readText(brain.Path)
	if err != nil {
		return Document{}, err
	}
	tasks, err := textfile.Read(filepath.Join(filepath.Dir(brain.Path), "task.md"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Document{}, err
	}
	source := plancore.Source{Type: FromBrain, ID: brain.ID, Title: title(text, untitled)}
	return Document{source, ".md", text, string(tasks)}, nil
}

// choose returns the brain with that id or prefix, or the newest if it is empty.
func choose(brains []Brain, prefix string) (Brain, error) {
	var matches []Brain
	var ids []string
	for _, brain := range brains {
		if brain.ID == prefix || prefix == "" {
			return brain, nil
		}
		if strings.HasPrefix(strings.ToLower(brain.ID), strings.ToLower(prefix)) {
			matches, ids = append(matches, brain), append(ids, brain.ID)
		}
	}
	switch len(matches) {
	case 0:
		return Brain{}, fmt.Errorf("no brain conversation matching %q has a plan in %s",
			prefix, strings.Join(BrainFolders(), ", "))
	case 1:
		return matches[0], nil
	}
	return Brain{}, fmt.Errorf("brain prefix %q is ambiguous: it matches %s", prefix, strings.Join(ids, ", "))
}

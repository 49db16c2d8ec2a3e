package hookfiles

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
)

// A Tree is a commit or a worktree. A file of any name in it can switch our hooks off, if a link or lefthook's
// `extends` leads to it.
type Tree struct {
	// Mode returns git's mode of the file at a path, or "" for a folder or a missing file.
	Mode func(path string) string
	// Data returns that file's content.
	Data func(path string) []byte
	// Matches returns the files that a pattern with wildcards names.
	Matches func(pattern string) []string
}

// Disk returns a worktree as it stands. The system follows its links, so none shows.
func Disk(repo *git.Repo) Tree {
	place := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return repo.Abs(name)
	}
	mode := func(name string) string {
		if stamp.Follow(place(name)).Mode.IsRegular() && stamp.Exists(place(name)) {
			return git.ModeFile
		}
		return ""
	}
	matches := func(pattern string) (names []string) {
		places, _ := filepath.Glob(place(pattern)) // Lefthook itself reports a bad pattern.
		for _, found := range places {
			if rel, inside := repo.Rel(found); inside {
				found = rel
			}
			names = append(names, found)
		}
		return names
	}
	return Tree{mode, func(name string) []byte { return textfile.ReadPlain(place(name)) }, matches}
}

// With returns the tree with other content at one path.
func (t Tree) With(changed string, content Content) Tree {
	mode := ""
	if content.Data != nil {
		mode = cmp.Or(content.Mode, git.ModeFile)
	}
	return Tree{
		Mode: func(name string) string {
			if name == changed {
				return mode
			}
			return t.Mode(name)
		},
		Data: func(name string) []byte {
			if name == changed {
				return content.Data
			}
			return t.Data(name)
		},
		Matches: func(pattern string) []string {
			if matched, _ := path.Match(pattern, changed); matched {
				return append(t.Matches(pattern), changed)
			}
			return t.Matches(pattern)
		},
	}
}

// Text returns what a program reads under a name, or nil.
func (t Tree) Text(name string) []byte {
	way := t.way(name)
	if end := way[len(way)-1]; t.Mode(end) != "" {
		return t.Data(end)
	}
	return nil
}

// Glob returns the files that a pattern names. One without wildcards names its file even if that is missing.
func (t Tree) Glob(pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	return t.Matches(pattern)
}

// way returns the links through which a name leads, and then where it ends.
func (t Tree) way(name string) []string {
	const maxLinks = 16
	var way []string
	for end := 0; end <= len(name) && len(way) < maxLinks; end++ {
		if end < len(name) && name[end] != '/' || end == 0 || t.Mode(name[:end]) != git.ModeLink {
			continue
		}
		link := name[:end]
		way = append(way, link)
		name, end = path.Join(path.Dir(link), string(t.Data(link)), name[end:]), 0
	}
	return append(way, name)
}

// Reached returns the paths on the way to each settings file of a client or a hook manager, with that file's name.
func (t Tree) Reached() map[string][]string {
	reached := map[string][]string{}
	for _, name := range slices.Concat(clientfiles.InRepo(), preCommitFiles(), lefthookFiles(t)) {
		for _, step := range t.way(name) {
			reached[step] = append(reached[step], name)
		}
	}
	return reached
}

// lefthookFiles returns the files that lefthook reads in a tree.
func lefthookFiles(t Tree) []string {
	var names []string
	for _, config := range lefthook.Loaded(t) {
		names = append(names, config.File)
	}
	return names
}

// MayBeReached reports, by its name alone, whether a file is worth looking for behind links and `extends`.
func MayBeReached(file string) bool {
	name := strings.ToLower(filepath.Base(file))
	return slices.Contains([]string{"", ".json", ".jsonc", ".toml", ".yml", ".yaml"}, path.Ext(name)) ||
		strings.Contains(name, "env") || strings.Contains(name, "settings")
}

// SwitchesOffBetween says how the settings files of those names switch our hooks off in one tree and not in an
// earlier one, or returns "".
func SwitchesOffBetween(before, after Tree, names []string) string {
	for _, name := range names {
		why := SwitchesOff(name, Content{Data: before.Text(name)}, Content{Data: after.Text(name)})
		if kind := kindOf(name); why == "" && (kind == lefthookConfig || kind == other) {
			why = lefthook.LoadedSwitchesOff(lefthook.Loaded(before), lefthook.Loaded(after))
		}
		if why != "" {
			return why
		}
	}
	return ""
}

// AgentSwitchesOff is [SwitchesOff] for an agent's change in a worktree. It also knows the files that lefthook
// reads there, and counts a change that may switch the hooks off in a way that we cannot check.
func AgentSwitchesOff(repo *git.Repo, path string, before, after Content) string {
	before.Data = WithoutSpareEntries(repo, path, before.Data)
	if why := cmp.Or(SwitchesOff(path, before, after), hooks.Endangered(path, before.Data, after.Data)); why != "" {
		return why
	}
	if kind := kindOf(path); kind != lefthookConfig && kind != other {
		return ""
	}
	disk := Disk(repo)
	return SwitchesOffBetween(disk.With(path, before), disk.With(path, after), []string{path})
}

// ByRealPlace returns the settings files that apply in a worktree, by where they lie once links are followed. Each
// is named as [SwitchesOff] takes it.
func ByRealPlace(repo *git.Repo) map[string]string {
	names := map[string]string{}
	for _, file := range UserFiles() {
		names[git.RealPath(file)] = file
	}
	for _, name := range slices.Concat(clientfiles.InRepo(), preCommitFiles(), lefthookFiles(Disk(repo))) {
		names[git.RealPath(repo.Abs(name))] = name
	}
	return names
}

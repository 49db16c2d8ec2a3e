// Package hookfiles is the one account of where our hooks live and when they are off.
//
// [MayHoldHooks] and [SwitchesOff] judge a change to one file by its name and content. The files that git keeps for
// itself are judged by [Live] instead, because a hook manager may replace one of them and still call our hooks.
package hookfiles

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

const hookLost = "our git hook is removed or changed"

// Content is a file as it stands at one moment.
type Content struct {
	Data []byte // nil for a missing file
	Mode string // git's, such as "100755"; empty if it is not known
}

// MayHoldHooks reports, by name alone, whether a change to path could switch our hooks off. The path is
// relative to the worktree, or for a user's own settings absolute or leading out of the worktree.
func MayHoldHooks(path string) bool { return kindOf(path) != other }

// IsClientSettings reports whether path is one of an agent client's settings files. A file of variables is not.
func IsClientSettings(path string) bool {
	return kindOf(path) == clientSettings && !clientfiles.IsEnvFile(path)
}

// SwitchesOff says how a change to the file at path switches our hooks off, or returns "".
func SwitchesOff(path string, before, after Content) string {
	switch kindOf(path) {
	case clientSettings:
		return hooks.Weakened(path, before.Data, after.Data)
	case lefthookConfig:
		config := func(c Content) lefthook.Config { return lefthook.Config{File: path, Text: string(c.Data)} }
		return lefthook.SwitchesOff(config(before), config(after))
	case preCommitConfigFile:
		return preCommitSwitchesOff(path, before.Data, after.Data)
	case gitHook, lefthookScript:
		return scriptSwitchesOff(path, before, after)
	case other:
	}
	return ""
}

type kind int

const (
	other kind = iota
	clientSettings
	lefthookConfig
	lefthookScript
	preCommitConfigFile
	gitHook // in any folder of the worktree that core.hooksPath could name
)

func kindOf(file string) kind {
	if _, found := clientfiles.Find(file); found {
		return clientSettings
	}
	file = strings.ToLower(filepath.ToSlash(file))
	top, _, _ := strings.Cut(file, "/")
	if !filepath.IsLocal(file) || top == ".git" {
		return other
	}
	dir, name := path.Dir(file), path.Base(file)
	_, isGenerated := githook.HuskyDir(dir)
	switch {
	case slices.Contains(program.GitHooks(), strings.TrimSuffix(name, githook.Legacy)) && !isGenerated:
		return gitHook
	case name == lefthook.ScriptName && slices.Contains(program.GitHooks(), path.Base(dir)):
		return lefthookScript
	case strings.Contains(name, "lefthook") && slices.Contains(lefthook.Files(), file):
		return lefthookConfig
	case slices.Contains(preCommitFiles(), file):
		return preCommitConfigFile
	}
	return other
}

func scriptSwitchesOff(file string, before, after Content) string {
	script := string(after.Data)
	if !githook.KeepsOurs(string(before.Data), script) {
		return hookLost
	}
	callsOurs := slices.ContainsFunc(program.GitHooks(), func(hook string) bool { return githook.Calls(script, hook) })
	lostRunBit := before.Mode == git.ModeExecutable && after.Mode == git.ModeFile
	if callsOurs && lostRunBit && needsRunBit(file, script) {
		return "our git hook is no longer executable, so git would skip it"
	}
	return ""
}

// needsRunBit reports whether a script runs only if it is executable. Lefthook and husky 9 run theirs either way.
// Earlier versions of husky leave it to git, and their scripts load husky.sh.
func needsRunBit(file, script string) bool {
	if path.Base(path.Dir(filepath.ToSlash(file))) == ".husky" {
		return strings.Contains(script, "husky.sh")
	}
	return kindOf(file) == gitHook
}

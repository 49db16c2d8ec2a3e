package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookenv"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

const (
	bypassVariables = override.EnvRailsBypass + " " + override.EnvBuildGateBypass
	ticketVariables = ticket.EnvTicket + " " + ticket.EnvStore + " " + ticket.EnvStoreLegacy + " " + override.EnvWorker
	// hookedCommands are the git commands that run commit or push hooks.
	hookedCommands = "commit push merge pull rebase am cherry-pick revert"
)

// note reports a switch that concerns the repository of the current folder.
func (s *shell) note(found Switch) {
	if at, ok := s.locate(".", true); ok && !s.vars["GIT_DIR"].Set {
		found.Dir = at.real
	}
	s.report.Switches = append(s.report.Switches, found)
}

func (s *shell) switchOff(reason string) { s.note(Switch{Reason: reason}) }

func (s *shell) switchOffEverywhere(reason string) {
	s.report.Switches = append(s.report.Switches, Switch{Reason: reason})
}

// checkExport looks at a variable that may outlast the command, in a client that keeps its shell.
func (s *shell) checkExport(name string) {
	s.checkBypass(name)
	if strings.HasPrefix(name, "GIT_CONFIG_") && slices.ContainsFunc(splitQuoted(s.vars[name].Str), movesHooks) {
		s.switchOff("sets core.hooksPath through " + name)
	}
}

// checkProfile looks for a bypass variable that is added to a file which later shells read.
func (s *shell) checkProfile(at place, content string) {
	if !among(filepath.Base(at.written), ".profile .bashrc .bash_profile .zshrc .zshenv .zprofile .envrc") {
		return
	}
	for name := range strings.SplitSeq(bypassVariables, " ") {
		if strings.Count(content, name+"=") > strings.Count(at.entry.content(), name+"=") {
			s.switchOffEverywhere("sets " + name + " in a shell's profile")
		}
	}
}

func (s *shell) checkBypass(name string) {
	// What we cannot know of the value may be what turns it on.
	if override.BypassOn(name, strings.ReplaceAll(s.vars[name].Str, unknown, "1")) {
		s.switchOffEverywhere("sets " + name)
	}
}

// checkEnvironment looks at the variables with which a program is started.
func (s *shell) checkEnvironment(program string) {
	for name := range strings.SplitSeq(bypassVariables, " ") {
		s.checkBypass(name)
	}
	if among(program, "agb agb-hook rails-guard build-gate") {
		s.checkTicketVariables()
	}
}

func (s *shell) checkTicketVariables() {
	for name := range strings.SplitSeq(ticketVariables, " ") {
		value, set := s.vars[name]
		switch {
		case !set || value.Str == s.host.Getenv(name):
		case name == ticket.EnvTicket && value.Str != "":
			s.useTicket("picks another ticket with "+name, value.Str)
		default:
			s.switchOff("changes " + name + " for a gate")
		}
	}
}

func (s *shell) useTicket(reason, id string) {
	s.note(Switch{Reason: reason, Moves: true, Ticket: strings.ReplaceAll(id, unknown, AnyName)})
}

// gitSettings returns the key=value pairs that options and variables give to one run of git.
func (s *shell) gitSettings(o *cmdline.Options) []string {
	settings := o.Values("-c --config-env")
	for name, key := range s.vars {
		if n, ok := strings.CutPrefix(name, "GIT_CONFIG_KEY_"); ok {
			settings = append(settings, key.Str+"="+s.vars["GIT_CONFIG_VALUE_"+n].Str)
		}
	}
	return append(settings, splitQuoted(s.vars["GIT_CONFIG_PARAMETERS"].Str)...)
}

// movesHooks reports whether a git setting, or a key=value pair, decides which hooks run.
func movesHooks(setting string) bool {
	key, _, _ := strings.Cut(setting, "=")
	return git.DecidesHooks(key)
}

func (s *shell) checkGit(command string, args, settings []string) {
	if command == "config" {
		s.gitConfig(args)
	}
	if !among(command, hookedCommands) {
		return
	}
	valued := "-m -F -s -X -o -x -S? --message --file --strategy --strategy-option --push-option --exec"
	if command == "commit" {
		valued = "-m -F -c -C -t -S? -u? --message --file --author --date --template " +
			"--trailer --fixup --squash --reuse-message --reedit-message"
	}
	o := cmdline.Parse(args, valued)
	if o.Has("-h --help --dry-run") || command == "push" && o.Has("-n") {
		return
	}
	if command == "push" {
		s.checkPushOptions(o.Values("-o --push-option"), settings)
	}
	if skipsHooks(command, o) {
		s.switchOff("skips git's hooks with --no-verify")
	}
	if slices.ContainsFunc(settings, movesHooks) {
		s.switchOff("runs git with other hooks (core.hooksPath)")
	}
	s.checkHookManagers()
	s.checkTicketVariables()
	if command == "rebase" {
		for _, script := range o.Values("-x --exec") {
			s.interpreter([]string{"-c", script}, nil)
		}
	}
}

func skipsHooks(command string, o *cmdline.Options) bool {
	skips := false
	for _, f := range o.Flags {
		switch {
		case f.Is("--no-verify") && len(f.Name) >= len("--no-v"):
			skips = true
		case f.Name == "-n" && among(command, "commit am"):
			skips = true
		case f.Name == "--verify":
			skips = false
		}
	}
	return skips
}

// checkHookManagers looks for the variables with which husky, lefthook and pre-commit skip our hooks.
func (s *shell) checkHookManagers() {
	for _, name := range hookenv.ManagerVariables() {
		if hookenv.SkipsGitHooks(name, s.vars[name].Str) {
			s.switchOff("skips git's hooks with " + name)
		}
	}
}

func (s *shell) gitConfig(args []string) {
	o := cmdline.Parse(args, "-f -t --file --type --default --comment --blob")
	verb := ""
	if among(o.Operand(0), "get list set unset remove-section rename-section edit") {
		verb, o.Operands = o.Operands[0], o.Operands[1:]
	}
	key := strings.ToLower(o.Operand(0))
	section := strings.HasSuffix(verb, "-section") || o.Has("--remove-section --rename-section")
	unsets := verb == "unset" || o.Has("--unset-all")
	reads := verb == "get" || o.Has("-l --list --get-all --get-regexp --get-urlmatch")
	changes := section || unsets || len(o.Operands) >= 2
	if reads || !changes {
		return
	}
	if file := o.Value("-f --file"); file != "" && !strings.HasSuffix(file, "config") {
		s.write(file, unknown)
		return
	}
	switchOff := s.switchOff
	if o.Has("-f --file --global --system") {
		switchOff = s.switchOffEverywhere
	}
	switch {
	case movesHooks(key), section && key == "core":
		switchOff("changes " + o.Operand(0) + ", which can decide what hooks git runs")
	case key == pushOptionKey && !unsets:
		s.checkPushOptions(o.Operands[1:], nil)
	case strings.HasPrefix(key, "alias.") && !unsets:
		// Defining an alias writes nothing yet, so only its switches count.
		trial := s.trial(func(child *shell) { child.runAlias(o.Operand(1), nil, nil) })
		for _, found := range trial.Switches {
			if found.Label != "" {
				s.setLabels(found.Label)
			} else {
				switchOff("defines a git alias that " + found.Reason)
			}
		}
	}
}

func (s *shell) agb(args []string) {
	o := cmdline.Parse(args,
		"--reason --client --project --key --name --title --body --scope --rails --risk --unverified")
	if o.Has("-h") || o.Has("--dry-run") && isOn(o.Value("--dry-run")) {
		return
	}
	switch command := o.Operand(0) + " " + o.Operand(1); {
	case o.Operand(0) == "approve":
		s.switchOff("approves a change with agb approve")
	case o.Operand(0) == "unfreeze":
		s.switchOff("removes a standing rule with agb unfreeze")
	case among(o.Operand(0), "bootstrap setup install") && o.Has("--remove"):
		s.switchOff("removes the hooks with agb bootstrap --remove")
	case command == "ledger mend" && o.Has("--from"):
		s.switchOff("takes another commit's approvals with agb ledger mend --from")
	case command == "ticket done":
		s.switchOff("completes a ticket with agb ticket done")
	case command == "ticket drop":
		s.switchOff("removes a ticket with agb ticket drop")
	case command == "ticket edit":
		s.switchOff("changes a ticket with agb ticket edit")
	case command == "signers add", command == "signers remove":
		s.switchOff("changes who may approve with agb " + command)
	case command == "ticket add" && o.Has("--use") && isOn(o.Value("--use")):
		s.useTicket("leaves the active ticket", cmp.Or(o.Operand(2), unknown))
	case command == "ticket use" && o.Has("--none"):
		s.useTicket("clears the active ticket", "")
	case command == "ticket use" && o.Operand(2) != "":
		s.useTicket("leaves the active ticket", o.Operand(2))
	}
}

// isOn reads the value of a switch of ours, which is empty if it was given without one.
func isOn(value string) bool {
	on, _ := strconv.ParseBool(value)
	return on || value == ""
}

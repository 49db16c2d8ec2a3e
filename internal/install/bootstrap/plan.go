package bootstrap

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/githook"
)

// A plan collects the steps that would bring things to the state asked for.
type plan struct {
	Options
	repo       *git.Repo // nil only with User
	home       string
	hasTickets bool
	steps      []step
	next       []string

	committedScripts []string // the hook scripts in the worktree that get our block
	generated        []string // the files that we write for clients, as patterns from the root
}

type step struct {
	Change
	apply    func() error
	isShared bool   // it changes a file that the repository could hold
	content  []byte // what a step that writes a file leaves in it
}

// errLeftToPerson is from a step that could not be taken, and has left advice.
var errLeftToPerson = errors.New("left to the person")

// base is the folder that clients' files go under.
func (p *plan) base() string {
	if p.User {
		return p.home
	}
	return p.repo.Root
}

func (p *plan) add(action, path, what string, apply func() error) {
	isShared := p.repo != nil && p.isCommitted(path) && p.show(path) != clientfiles.ClaudeLocal
	p.steps = append(p.steps, step{Change: Change{action, p.show(path), what}, apply: apply, isShared: isShared})
}

func (p *plan) advise(format string, args ...any) {
	p.next = append(p.next, fmt.Sprintf(format, args...))
}

// show returns a path the way a person would type it.
func (p *plan) show(path string) string {
	if p.repo != nil {
		if rel, inside := p.repo.Rel(path); inside {
			return rel
		}
	}
	if rel, inside := git.Within(p.home, path); inside && p.home != "" {
		return "~/" + rel
	}
	return path
}

// edit plans the change that a function makes to a file's content. Nil stands
// for no file, both ways.
func (p *plan) edit(path, what string, change func(before []byte) ([]byte, error)) error {
	before, err := read(path)
	if err != nil {
		return err
	}
	after, err := change(before)
	if err != nil {
		return fmt.Errorf("%s: %w", p.show(path), err)
	}
	p.replace(path, what, before, after, 0o666)
	return nil
}

// replace plans to give a file new content, unless it has it already.
func (p *plan) replace(path, what string, before, after []byte, perm fs.FileMode) {
	write := func() error { return textfile.Write(path, after, perm) }
	switch {
	case string(before) == string(after):
		return
	case after == nil:
		p.add("remove", path, what, func() error { return p.removeFile(path) })
	case before == nil:
		p.add("create", path, what, write)
	default:
		p.add("update", path, what, write)
	}
	p.steps[len(p.steps)-1].content = after
}

// folder plans, as one step, a folder of our own that holds executable files.
func (p *plan) folder(dir, what string, files map[string]string) {
	maps.DeleteFunc(files, func(name, text string) bool {
		current, _ := read(filepath.Join(dir, name)) // if it cannot be read, it is written anew
		return string(current) == text && githook.IsExecutable(filepath.Join(dir, name))
	})
	if len(files) == 0 {
		return
	}
	p.add("create", dir, what, func() (err error) {
		for name, text := range files {
			path := filepath.Join(dir, name)
			err = errors.Join(err, textfile.Write(path, []byte(text), 0o755), os.Chmod(path, 0o755))
		}
		return err
	})
}

// removeFile removes a file, and the folders that held nothing else.
func (p *plan) removeFile(path string) error {
	err := os.Remove(path)
	for dir := filepath.Dir(path); err == nil; dir = filepath.Dir(dir) {
		rel, inside := git.Within(p.base(), dir)
		if !inside || rel == "" || rel == ".git/hooks" || isLink(dir) || os.Remove(dir) != nil {
			break
		}
	}
	return err
}

// addLines plans to append the lines that a file lacks, under a heading.
func (p *plan) addLines(path, what string, lines []string) error {
	return p.edit(path, what, func(before []byte) ([]byte, error) {
		text, newline := string(textfile.Decode(before)), "\n"
		if strings.Contains(text, "\r\n") {
			newline = "\r\n"
		}
		var missing string
		for _, line := range lines {
			if !strings.Contains("\n"+strings.ReplaceAll(text, "\r", "")+"\n", "\n"+line+"\n") {
				missing += line + newline
			}
		}
		if missing == "" {
			return before, nil
		}
		if text != "" {
			text = strings.TrimSuffix(text, newline) + newline + newline
		}
		return []byte(text + "# Gatehouse" + newline + missing), nil
	})
}

// gitConfig plans to set a key in the repository's git config. An empty value
// unsets it.
func (p *plan) gitConfig(key, value, what string) error {
	current, err := p.repo.Output("config", "--local", "--default=", "--get", key)
	if err != nil || current == value {
		return err
	}
	args := []string{"config", "--local", "--replace-all", key, value}
	if value == "" {
		args = []string{"config", "--local", "--unset-all", key}
	}
	p.add("update", filepath.Join(p.repo.CommonDir, "config"), what, func() error {
		_, err := p.repo.Output(args...)
		return err
	})
	return nil
}

// read returns a file's bytes, or nil if there is no file.
func read(path string) ([]byte, error) {
	data, err := textfile.ReadBytes(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return data, err
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

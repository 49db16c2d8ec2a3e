package bootstrap

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
)

// A hookScript is one of git's hooks, or a script that a manager runs for one.
//
// A hook that our block cannot go into moves to a folder beside its own, which keeps its name and its depth, and
// a script of ours calls it there. A run may be killed between those two steps, so every plan starts from what is
// in both places.
type hookScript struct {
	path, kept, what string
	block            githook.Block
	before           []byte
	rest             string // the script without our block
}

func (s hookScript) hasBlock() bool { return githook.Has(string(s.before)) }

// caller is the script that runs the kept hook.
func (s hookScript) caller() string {
	return githook.Shebang + `kept=$(dirname "$0").kept/` + filepath.Base(s.path) + "\n" +
		`[ ! -x "$kept" ] || exec "$kept" "$@"` + "\n"
}

// isAllOurs reports whether the script is missing, or holds nothing of the person's.
func (s hookScript) isAllOurs() bool {
	if !s.hasBlock() {
		return !stamp.Exists(s.path)
	}
	rest := strings.ReplaceAll(s.rest, "\r\n", "\n")
	return rest == githook.Shebang || rest == githook.Shebang+githook.LFS || rest == s.caller()
}

// ownBody is what follows our block in a script that is all ours.
func (s hookScript) ownBody() string {
	switch {
	case stamp.Exists(s.kept):
		return s.caller()
	case s.block.Hook == githook.PrePush && filepath.Base(s.path) != lefthook.ScriptName: // Lefthook runs LFS itself.
		return githook.Shebang + githook.LFS
	}
	return githook.Shebang
}

func (p *plan) readScript(path string, block githook.Block) (hookScript, error) {
	before, err := read(path)
	block.Committed, block.BinDir = p.isCommitted(path), binDir()
	return hookScript{
		path: path, kept: filepath.Join(filepath.Dir(path)+".kept", filepath.Base(path)),
		what:  "git " + block.Hook + " hook",
		block: block, before: before, rest: githook.Strip(string(before)),
	}, err
}

// script plans to put our block into one hook script, or with Remove to take it out.
func (p *plan) script(path string, block githook.Block) error {
	s, err := p.readScript(path, block)
	if err != nil {
		return err
	}
	if p.Remove {
		p.removeBlock(s)
		return nil
	}
	return p.insertBlock(s)
}

func (p *plan) insertBlock(s hookScript) error {
	if s.block.Committed {
		p.committedScripts = append(p.committedScripts, p.show(s.path))
		s.rest = strings.ReplaceAll(s.rest, "\r\n", "\n") // Git may have checked it out so, and then sh cannot run it.
	}
	isPlainShellHook := !isLink(s.path) && githook.IsExecutable(s.path) && githook.IsShell(s.rest)
	switch {
	case s.isAllOurs():
		s.rest = s.ownBody()
	case s.hasBlock() || s.block.Husky || isPlainShellHook:
	case stamp.Exists(s.kept) && !stamp.SameFile(s.path, s.kept):
		return fmt.Errorf("%s must move to %s, which exists: remove the one that you do not need",
			p.show(s.path), p.show(s.kept))
	default:
		p.add("create", s.kept, "your own hook, which ours calls", func() error { return moveHook(s.path, s.kept) })
		s.before, s.rest = nil, s.caller()
	}
	p.replace(s.path, s.what, s.before, []byte(s.block.Insert(s.rest)), 0o777)
	if s.hasBlock() && !s.block.Husky && !githook.IsExecutable(s.path) {
		p.add("update", s.path, "made executable", func() error { return os.Chmod(s.path, 0o755) })
	}
	return nil
}

func (p *plan) removeBlock(s hookScript) {
	switch {
	case s.isAllOurs() && stamp.Exists(s.kept):
		p.add("update", s.path, s.what, func() error { return moveHook(s.kept, s.path) })
		p.steps[len(p.steps)-1].content, _ = read(s.kept) // If unread, the change awaits approval.
	case isLink(s.kept) && stamp.SameFile(s.path, s.kept): // A killed run has left both links.
		p.add("remove", s.kept, s.what, func() error { return p.removeFile(s.kept) })
	case !s.hasBlock():
	case s.isAllOurs() && (!strings.Contains(s.rest, githook.LFS) || !p.usesLFS()):
		p.replace(s.path, s.what, s.before, nil, 0)
	default:
		p.replace(s.path, s.what, s.before, []byte(s.rest), 0)
	}
}

// usesLFS reports whether Git LFS holds objects here, which a push would have to upload.
func (p *plan) usesLFS() bool {
	objects, _ := os.ReadDir(filepath.Join(p.repo.CommonDir, "lfs", "objects")) // It is usually missing.
	elsewhere, _ := p.repo.Output("config", "lfs.storage")
	return len(objects) > 0 || elsewhere != ""
}

// moveHook moves a hook to a sibling folder. A link keeps its target. At every moment, the hook is whole in one of
// the two places.
func moveHook(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	move := os.Rename
	if isLink(from) {
		move = moveLink
	}
	if err := move(from, to); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(from)) // only if it is empty
	return nil
}

func moveLink(from, to string) error {
	target, err := os.Readlink(from)
	if err == nil && !filepath.IsAbs(target) {
		target, err = filepath.Rel(filepath.Dir(to), filepath.Join(filepath.Dir(from), target))
	}
	if err != nil {
		return err
	}
	if err := os.Remove(to); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := os.Symlink(target, to); err != nil {
		return err
	}
	return os.Remove(from)
}

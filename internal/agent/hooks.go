package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
)

// hookProgram finds agb-hook, preferring the one installed with this program.
func hookProgram() (string, error) {
	if self, err := os.Executable(); err == nil {
		if found, err := exec.LookPath(filepath.Join(filepath.Dir(self), "agb-hook")); err == nil {
			return found, nil
		}
	}
	found, err := exec.LookPath("agb-hook")
	if err != nil {
		return "", errors.New("builders run behind agb-hook, which is neither beside agb nor on the PATH: install it")
	}
	return found, nil
}

// hookSettings is for a client that takes hooks on its command line.
func (s *session) hookSettings(client hooks.Client) []byte {
	return hooks.SessionSettings(client, cli.ShellQuote(filepath.ToSlash(s.hook)))
}

// lendHooks is for a client that takes hooks only from its settings files. It puts ours in the
// worktree's settings until the session ends, and renames the given keys there so that they have no effect.
func (s *session) lendHooks(client hooks.Client, keysToSetAside ...string) error {
	s.Env = append(s.Env, "PATH="+os.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Dir(s.hook))
	file := hooks.ConfigPath(client, false)
	var before, lent []byte
	var committed []hooks.Entry // those of ours that the project has itself, which stay
	err := rewrite(s.Dir, file, func(settings []byte) (_ []byte, err error) {
		before = settings
		if settings, err = setAside(client, settings, keysToSetAside); err == nil {
			committed, _ = hooks.Installed(client, settings) // Installing reports a failure.
			lent, err = hooks.Install(client, settings)
		}
		return lent, err
	})
	if err != nil || bytes.Equal(before, lent) {
		return err
	}
	s.undo = func() error {
		return rewrite(s.Dir, file, func(settings []byte) (_ []byte, err error) {
			if bytes.Equal(settings, lent) || bytes.Equal(settings, before) {
				return before, nil
			}
			if len(committed) == 0 {
				if settings, err = hooks.Uninstall(client, settings); err != nil { // The builder's own changes stay.
					return nil, err
				}
			}
			return takeBack(settings, keysToSetAside)
		})
	}
	return nil
}

// spellings returns a key as JSON has it, and as it reads while it is set aside.
func spellings(key string) (usual, aside []byte) {
	return []byte(`"` + key + `"`), []byte(`"` + key + ` (off while agb builds)"`)
}

// setAside renames keys at any depth. It goes by the text, so that comments and layout stay as they are.
func setAside(client hooks.Client, settings []byte, keys []string) ([]byte, error) {
	others, err := hooks.Uninstall(client, settings)
	if err != nil || len(keys) == 0 {
		return settings, err
	}
	if regexp.MustCompile(`\\u00[4-7][^"]*"\s*[:/]`).Match(others) {
		return nil, errors.New(`a key spells a letter as \u00XX, so it cannot be told what the file would run`)
	}
	for _, key := range keys {
		if usual, aside := spellings(key); bytes.Contains(others, usual) {
			settings = bytes.ReplaceAll(settings, usual, aside)
		}
	}
	return settings, nil
}

func takeBack(settings []byte, keys []string) ([]byte, error) {
	for _, key := range keys {
		usual, aside := spellings(key)
		if !bytes.Contains(settings, aside) {
			continue
		}
		if regexp.MustCompile(string(usual) + `\s*:\s*\{`).Match(settings) {
			return nil, fmt.Errorf("the builder added %s beside %s, and the two cannot be joined", usual, aside)
		}
		settings = bytes.ReplaceAll(settings, aside, usual)
	}
	return settings, nil
}

// rewrite changes a file, following no link out of dir. Nil content is a missing file.
func rewrite(dir, file string, change func([]byte) ([]byte, error)) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	before, err := root.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	after, err := change(before)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", file, err)
	case after == nil:
		return root.RemoveAll(file)
	case bytes.Equal(before, after):
		return nil
	}
	return errors.Join(root.MkdirAll(path.Dir(file), 0o777), root.WriteFile(file, after, 0o666))
}

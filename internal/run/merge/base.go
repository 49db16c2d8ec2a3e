// Package merge moves a branch forward over finished work: one commit for each
// change, only to a tree whose gate commands passed, and without disturbing what the
// user is doing in the branch's checkout.
package merge

import (
	"fmt"
	"path/filepath"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A Base is the branch that receives the work.
type Base struct {
	Branch string

	repo      *git.Repo
	git       git.Writer
	committer git.Writer
	sign      bool
	note      string // the file that describes a move until it is complete
	notice    func(string)
}

// Open prepares to move branch, which is created at the commit from if it does
// not exist. It completes a move that was cut short, of which it keeps a note
// in stateDir.
func Open(repo *git.Repo, branch, from, stateDir string, notice func(string)) (*Base, error) {
	g := repo.Writer()
	b := &Base{
		Branch: branch, repo: repo, git: g, committer: g, note: filepath.Join(stateDir, "move.json"), notice: notice,
	}
	if err := b.finishMove(); err != nil {
		return nil, err
	}
	if err := b.prepareCommits(from); err != nil {
		return nil, err
	}
	tip, err := repo.Commit(b.ref())
	if err == nil && tip == "" {
		_, err = g.Output("update-ref", "-m", "agb: created", b.ref(), from, "")
	}
	if err != nil {
		return nil, err
	}
	return b, b.checkIdle()
}

// prepareCommits checks that commits can be made, before any work is paid for.
func (b *Base) prepareCommits(from string) error {
	if _, err := b.git.Merge(from, from, from); err != nil {
		return fmt.Errorf("runs need git 2.38 or later: %w", err)
	}
	for _, identity := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := b.git.Output("var", identity); err != nil {
			b.notice("git has no user.name and user.email here, so the commits are made as agb")
			b.committer = b.git.With(git.FallbackIdentity()...)
			break
		}
	}
	setting, _ := b.git.Output("config", "--type=bool", "commit.gpgSign") // fails when unset
	if b.sign = setting == "true"; b.sign {
		if _, err := b.commit(from+"^{tree}", from, Change{Subject: "probe"}); err != nil {
			return fmt.Errorf("commit.gpgSign is on, but signing fails: %w", err)
		}
	}
	return nil
}

func (b *Base) ref() string { return "refs/heads/" + b.Branch }

// Tip returns the branch's present commit.
func (b *Base) Tip() (string, error) {
	tip, err := b.repo.Commit(b.ref())
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s is gone", b.Branch)
	}
	return tip, err
}

// apply returns a commit that makes the change on top of parent.
func (b *Base) apply(parent string, change Change) (string, error) {
	tree := change.Work + "^{tree}"
	if parent != change.Start {
		var err error
		if tree, err = b.git.Merge(change.Start, parent, change.Work); err != nil {
			return "", err
		}
	}
	return b.commit(tree, parent, change)
}

func (b *Base) commit(tree, parent string, change Change) (string, error) {
	message := change.Message()
	if b.sign {
		return b.committer.InForeground().Feed(message, "commit-tree", "--gpg-sign", "-p", parent, tree)
	}
	return b.committer.Feed(message, "commit-tree", "-p", parent, tree)
}

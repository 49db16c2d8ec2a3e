package git

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// ErrNoTrunk is returned when there is no remote default branch, main or master.
var ErrNoTrunk = errors.New("no trunk: no remote default branch, and no main or master")

// A Ref is a full ref name and the object that it names.
type Ref struct{ Name, ID string }

// trunkNames match the refs that can be trunk, best first.
var trunkNames = []string{
	"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master",
	"refs/remotes/*/HEAD", "refs/heads/main", "refs/heads/master",
}

// Trunk returns the remote's default branch, else local main or master.
func (r *Repo) Trunk() (Ref, error) {
	if r.target.ID != "" {
		return r.target, nil
	}
	refs, err := r.refs(trunkNames...)
	if err != nil {
		return Ref{}, err
	}
	return TrunkAmong(refs)
}

// Towards returns the same worktree with rev in the place of trunk, for work that is meant for another branch.
func (r *Repo) Towards(rev string) (*Repo, error) {
	id, err := r.KnownCommit(rev)
	return &Repo{Root: r.Root, GitDir: r.GitDir, CommonDir: r.CommonDir, target: Ref{rev, id}}, err
}

// KnownCommit is Commit for a revision that a person named. It is an error if that names no commit.
func (r *Repo) KnownCommit(rev string) (string, error) {
	id, err := r.Commit(rev)
	if id == "" && err == nil {
		err = fmt.Errorf("%q is not a commit of this clone; `git fetch` may bring it", rev)
	}
	return id, err
}

// TrunkAmong picks trunk out of a list of refs.
func TrunkAmong(refs []Ref) (Ref, error) {
	for _, name := range trunkNames {
		for _, ref := range refs {
			if ok, _ := path.Match(name, ref.Name); ok {
				return ref, nil
			}
		}
	}
	return Ref{}, ErrNoTrunk
}

// refs lists the refs that match for-each-ref patterns.
func (r *Repo) refs(patterns ...string) ([]Ref, error) {
	out, err := r.Output(append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, patterns...)...)
	var refs []Ref
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs = append(refs, Ref{name, id})
	}
	return refs, err
}

// Branch returns the short name of the checked-out branch, or "" when detached.
func (r *Repo) Branch() (string, error) {
	name, attached := strings.CutPrefix(readLine(filepath.Join(r.GitDir, "HEAD")), "ref: refs/heads/")
	switch {
	case !attached:
		return "", nil
	case name == ".invalid": // The refs are in a reftable.
		return r.Output("branch", "--show-current")
	}
	return name, nil
}

// Commit returns the id of the commit that rev names, or "" if it names none.
func (r *Repo) Commit(rev string) (string, error) {
	id, err := r.Output("rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if ExitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

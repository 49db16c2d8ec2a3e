// Package diff judges changes in git: rails, the trust root, the ledger,
// suppressions and plans.
//
// There is one gate, which judges a span of history under a policy. Each door
// only chooses those two: Commit, Push, Guard for CI, Build for a run's ticket,
// and Approve, which records what the others would refuse.
package diff

import (
	"fmt"
	"os"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/ticket"
)

// A gate reads one repository, and remembers what it has read.
//
// Its first failure sticks: methods then give empty results, and each door
// returns err in place of a verdict.
type gate struct {
	repo    *git.Repo
	fold    bool
	objects *git.Reader
	err     error

	headID   string
	listings map[string]listing        // by commit
	stores   map[string]*store         // by commit
	parsed   map[string]*ticket.Ticket // by blob, or by text in a single file; commits share most of them
	onDisk   map[string]string         // the paths of blobs that only the work tree may have
}

func newGate(repo *git.Repo) *gate {
	return &gate{
		repo: repo, fold: repo.IgnoreCase(), objects: repo.NewReader(),
		listings: map[string]listing{}, stores: map[string]*store{}, parsed: map[string]*ticket.Ticket{}, onDisk: map[string]string{},
	}
}

func (g *gate) close() { g.objects.Close() }

func (g *gate) note(err error) {
	if g.err == nil {
		g.err = err
	}
}

// resolve returns the commit that rev names, or "" if there is none.
func (g *gate) resolve(rev string) string {
	if rev == "" {
		return ""
	}
	objects, err := g.objects.Get(rev + "^{commit}")
	g.note(err)
	return objects[0].ID
}

// each calls visit with the content of each entry that is a file or a link.
func (g *gate) each(entries []git.Entry, visit func(i int, content []byte)) {
	var ids []string
	var positions []int
	for i, entry := range entries {
		switch path, onDisk := g.onDisk[entry.ID]; {
		case !entry.Exists() || entry.Mode == git.ModeSubmodule:
		case onDisk:
			content, err := readWorkFile(g.repo.Abs(path))
			g.note(err)
			visit(i, content)
		default:
			ids, positions = append(ids, entry.ID), append(positions, i)
		}
	}
	g.note(g.objects.Each(ids, func(i int, object git.Object) {
		if object.ID == "" {
			g.note(fmt.Errorf("git cannot find the object %s; try git fetch, or git fsck", ids[i]))
		}
		visit(positions[i], object.Data)
	}))
}

// content returns an entry's bytes, or nil if there is no file.
func (g *gate) content(entry git.Entry) (content []byte) {
	g.each([]git.Entry{entry}, func(_ int, data []byte) { content = data })
	return content
}

func decoded(content []byte) string { return string(textfile.Decode(content)) }

// readWorkFile returns what git stores for a path: a file's bytes, or a link's target.
func readWorkFile(path string) ([]byte, error) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return os.ReadFile(path)
}

// writtenAt returns when a file was last written, as precisely as git dates commits.
func writtenAt(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().Truncate(time.Second)
}

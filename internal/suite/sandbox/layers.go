package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Loan shows a command a folder of the user's. What the command writes there
// stays in the box.
type Loan struct {
	Source string
	At     string   // where the command sees it; something of the same kind must be there
	Omit   []string // relative paths that it is shown without
	// ReadOnly must be set for a single file.
	ReadOnly bool
	// IsHome says that it is the home folder, which starts afresh in each box.
	// Where it takes no overlay it stays read-only, since it has too much to lend entry by entry.
	IsHome bool
}

// A layer is a loan with the folders of its overlay mount.
type layer struct {
	Loan
	Lower       []string // the topmost first
	Upper, Work string
}

// Written returns the folder that holds what commands wrote to a loan. A device in it stands for a removed entry.
func (b Box) Written(source string) string { return writtenIn(b.Private, source) }

func writtenIn(private, source string) string {
	return filepath.Join(private, "layers", fmt.Sprintf("%.8x", sha256.Sum256([]byte(source))))
}

func (r *rules) addLayers(loans []Loan, warm string) error {
	for _, loan := range loans {
		if loan.ReadOnly {
			r.Layers = append(r.Layers, layer{Loan: loan})
			continue
		}
		l := layer{Loan: loan, Lower: []string{loan.Source}, Upper: writtenIn(r.Private, loan.Source)}
		if warm != "" && !loan.IsHome {
			l.Lower = append(resolve(writtenIn(warm, loan.Source)), loan.Source)
		}
		err := os.MkdirAll(l.Upper, 0o755)
		if err == nil {
			l.Work, err = os.MkdirTemp(r.Private, "work-") // a volatile mount cannot use one twice
		}
		if err != nil {
			return err
		}
		r.Layers = append(r.Layers, l)
	}
	return nil
}

// homeLoan lets a test write in the home folder, as many tools do, without changing the real one.
func (b Box) homeLoan(home string, temporary []string) (loans []Loan) {
	for _, dir := range resolve(home) {
		if !slices.Contains(temporary, dir) && !liesIn(dir, cmp.Or(b.SeenAt, b.Worktree)) {
			loans = append(loans, Loan{Source: dir, At: dir, IsHome: true})
		}
	}
	return loans
}

// cacheLoans lends the caches, so that a test finds them warm and cannot leave
// anything in them for the user's own builds.
func (b Box) cacheLoans(caches, temporary []string) []Loan {
	for i, path := range caches {
		if isFile(path) {
			caches[i] = filepath.Dir(path)
		}
	}
	slices.Sort(caches) // a folder before what it holds
	var lent []string
	if b.SeenAt != "" {
		lent = append(lent, b.SeenAt) // a cache in the checkout comes with its ignored files
	}
	var loans []Loan
	for _, dir := range caches {
		if !liesIn(dir, lent...) && !holdsAny(dir, temporary) {
			lent, loans = append(lent, dir), append(loans, Loan{Source: dir, At: dir})
		}
	}
	return loans
}

package sandbox

import (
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
	Omit   []string // names of entries that it is shown without
	// ReadOnly must be set for a single file.
	ReadOnly bool
	// Cache says that, should it take no overlay, the real folder may be written.
	Cache bool
}

// A layer is a loan with the folders of its overlay mount.
type layer struct {
	Loan
	Lower       []string // the topmost first
	Upper, Work string
}

func (r *rules) addLayers(loans []Loan, warm string) error {
	for _, loan := range loans {
		if loan.ReadOnly {
			r.Layers = append(r.Layers, layer{Loan: loan})
			continue
		}
		name := filepath.Join("layers", fmt.Sprintf("%.8x", sha256.Sum256([]byte(loan.Source))))
		l := layer{Loan: loan, Lower: []string{loan.Source}, Upper: filepath.Join(r.Private, name)}
		if warm != "" {
			l.Lower = append(resolve(filepath.Join(warm, name)), loan.Source)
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
			lent, loans = append(lent, dir), append(loans, Loan{Source: dir, At: dir, Cache: true})
		}
	}
	return loans
}

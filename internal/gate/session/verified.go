package session

import (
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

const verifiedFormat = "verified 1"

// Verified keeps what agb said of this worktree's state when the person was last told of its tests.
func (s *Session) Verified(state string) {
	w := cachefile.NewWriter(verifiedFormat)
	w.String(state)
	s.save(w, "verified", textfile.NameFor(s.repo.Root))
}

// LastVerified returns what Verified kept, or "".
func (s *Session) LastVerified() string {
	return cachefile.Open(s.place("verified", textfile.NameFor(s.repo.Root)), verifiedFormat).String()
}

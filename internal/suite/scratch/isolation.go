package scratch

import (
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// Protection is what this system can do to keep a command in.
type Protection struct {
	// Sandboxed says that a command writes only where it may.
	Sandboxed bool
	// Note tells a person what is lacking, and is empty if nothing is.
	Note string
}

// lastOffer saves asking the system again.
var lastOffer atomic.Pointer[sandbox.Offer]

// Isolation says what this system offers.
func Isolation() Protection {
	if offer := lastOffer.Load(); offer != nil {
		return protectionOf(*offer)
	}
	dir, release, err := claimFolder(StateHome())
	if err != nil {
		return Protection{Note: err.Error()}
	}
	defer func() { _ = release() }() // the next pool clears away what is left
	return protectionOf(offerIn(dir))
}

// Isolation says what the pool's trees get.
func (p *Pool) Isolation() Protection { return protectionOf(p.offer) }

func protectionOf(offer sandbox.Offer) Protection {
	return Protection{Sandboxed: offer.Confines, Note: offer.Lacks()}
}

// offerIn finds out what is offered to trees in a pool's folder.
func offerIn(dir string) sandbox.Offer {
	dir = filepath.Join(dir, "probe")
	_ = os.Mkdir(dir, 0o700) // the probe fails without it
	offer := sandbox.Probe(dir)
	lastOffer.Store(&offer)
	return offer
}

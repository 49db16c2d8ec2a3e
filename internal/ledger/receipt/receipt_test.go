package receipt

import (
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A snapshot can fall between a receipt and its write.
func TestAReceiptExplainsAWriteThatLandsLater(t *testing.T) {
	repo := &git.Repo{Root: t.TempDir(), GitDir: t.TempDir()}
	first, second := []byte("1"), []byte("2")
	for _, err := range []error{WriteFile(repo, "f", first), Personal.Write(repo, repo.Abs("f"), second)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := Since(repo, time.Now())
	for _, c := range []struct {
		after            []byte
		orPersonal, want bool
	}{{first, false, true}, {second, false, false}, {second, true, true}, {[]byte("3"), true, false}} {
		if got := book.Explains("f", "", hash(c.after), c.orPersonal); got != c.want {
			t.Errorf("Explains(to %s, orPersonal %t) = %t", c.after, c.orPersonal, got)
		}
	}
}

package approval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/signers"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/sshkey"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// message returns what is signed for the entries of one approval. It leaves out their places
// in the chain and their times, so that a merge can move them. It must never change.
func message(entries []override.Entry) []byte {
	var lines []string
	for _, e := range entries {
		path := e.Detail("path")
		hash, named := e.Files[path]
		if !named {
			hash = "unknown"
		}
		lines = append(lines, fmt.Sprintf("%+q %+q %+q %+q %+q %+q %+q %+q\n", e.Gate,
			e.Detail(keyFork), path, e.Detail(keyBefore), e.Detail("mode"), e.Detail("blob"), hash, e.Detail("reason")))
		if earlier := e.Detail(keyEarlier); earlier != "" {
			lines = append(lines, fmt.Sprintf("%+q %+q %+q\n", keyEarlier, path, earlier))
		}
	}
	slices.Sort(lines)
	return []byte("gatehouse approval 1\n" + strings.Join(slices.Compact(lines), ""))
}

// Signatures checks approvals against the signers of a base.
type Signatures struct {
	repo    *git.Repo
	commits *rules.Commits
	base    string
	list    []signers.Signer
	checked map[string]string // who made each signature
}

// SignaturesAt takes the signers from a commit, so that a change cannot add its own.
func SignaturesAt(repo *git.Repo, commits *rules.Commits, base string) *Signatures {
	list := signers.Parse(commits.Content(commits.Listing(base)[adlc.SignersFile]))
	return &Signatures{repo: repo, commits: commits, base: base, list: list, checked: map[string]string{}}
}

// HasSigners reports whether the base lists anyone.
func (s *Signatures) HasSigners() bool { return len(s.list) > 0 }

// Lists reports whether a key is among the signers.
func (s *Signatures) Lists(key signers.Key) bool { return mayApprove(s.list, key) }

// Signer returns the listed signer who made an approval of a ledger for this repository, or "".
func (s *Signatures) Signer(ledger override.History, e override.Entry) string {
	signature := e.Detail(keySignature)
	if signature == "" || !s.HasSigners() {
		return ""
	}
	// Another ledger may hold other entries under the same signature.
	key := signature + string(message([]override.Entry{e}))
	if name, known := s.checked[key]; known {
		return name
	}
	together := slices.DeleteFunc(ledger.Mentioning(signature).Entries(), func(other override.Entry) bool {
		return other.Detail(keySignature) != signature
	})
	name, err := sshkey.Verify(s.list, message(together), signature)
	s.commits.Fail(err)
	// The fork must be in the base's history, which ties an approval to its repository.
	if name != "" && !s.repo.IsAncestor(together[0].Detail(keyFork), s.base) {
		name = ""
	}
	for _, other := range together {
		s.checked[signature+string(message([]override.Entry{other}))] = name
	}
	return s.checked[key]
}

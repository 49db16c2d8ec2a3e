// Package approval records a person's approvals, and checks what they vouch for.
//
// An approval is a rail override that also names the commit at which its branch left
// trunk (the fork), and what the file held there. With those it can follow a clean
// merge, and its signature holds for no other change and in no other repository.
package approval

import (
	"fmt"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/ledger/sshkey"
	"github.com/gatehouse/gatehouse/override"
)

// The keys that an approval adds to its entry's data.
const (
	keyFork      = "fork"
	keyBefore    = "before"  // a blob's id, or empty if the file was missing
	keyEarlier   = "earlier" // blobs that were approved on the way; see earlierVersions
	keySignature = "signature"
	keyText      = "text" // the content of a file that holds rules; see Text
)

// A Change is the new content of one file.
type Change struct {
	override.Content
	Ticket string // whose rail is on it, if any
	Text   string // its bytes, if they are at hand
	// InStore says that the file holds tickets, which its path does not show outside .adlc.
	InStore bool
}

// Record appends an approval of each change. With a key, one signature covers them all.
func Record(repo *git.Repo, changes []Change, reason string, key sshkey.Key) error {
	if len(changes) == 0 {
		return nil
	}
	fork, before, err := AtFork(repo, changes)
	if err != nil {
		return err
	}
	ledger, _ := override.Open(repo.Root).Read() // Appending says why it cannot be read.
	approved := ByPath(ledger)
	client, session := activity.Caller()
	entries := make([]override.Entry, len(changes))
	for i, c := range changes {
		entries[i] = InSession(override.RailEntry(c.Ticket, c.Content, reason), client, session)
		set(&entries[i], keyFork, fork)
		set(&entries[i], keyBefore, before[c.Path].ID)
		if earlier := earlierVersions(approved[c.Path], before[c.Path].ID); earlier != "" {
			set(&entries[i], keyEarlier, earlier)
		}
		if keepsText(repo, c) {
			set(&entries[i], keyText, c.Text)
		}
	}
	signature, err := key.Sign(message(entries))
	if err != nil {
		return fmt.Errorf("nothing is recorded: %w", err)
	}
	if signature != "" {
		for i := range entries {
			set(&entries[i], keySignature, signature)
		}
	}
	return override.Open(repo.Root).Append(entries...)
}

// earlierVersions lists the versions of a file that the branch has had approved since it held before. In a stack of
// pull requests, the base of a later one holds such a version, and the new approval must count from there too.
func earlierVersions(approvals []override.Entry, before string) string {
	const maxListed = 10
	var blobs []string
	for _, e := range approvals {
		if e.Detail(keyBefore) == before && git.IsObjectID(e.Detail("blob")) {
			blobs = append(blobs, e.Detail("blob"))
		}
	}
	return strings.Join(blobs[max(0, len(blobs)-maxListed):], " ")
}

// maxText is the size of the largest file whose text an approval keeps.
const maxText = 64 << 10

// keepsText leaves out a file that git ignores, which must not reach a commit by way of the ledger.
func keepsText(repo *git.Repo, c Change) bool {
	part := decide.PartOf(c.Path, false)
	holdsRules := c.InStore || part == decide.Store || part == decide.Settings
	return holdsRules && c.Text != "" && len(c.Text) <= maxText && !repo.Ignored(c.Path, false)
}

// Text returns the tickets or the settings that an approval names, if it has kept them. They may change again
// before any commit holds them, and a gate must then tell whether they have become any looser.
func Text(e override.Entry) (data []byte, kept bool) {
	data = []byte(e.Detail(keyText))
	return data, len(data) > 0 && override.Hash(data) == e.Files[e.Detail("path")]
}

// InSession returns an override that names the agent's session in which it was used, as far as that is known.
func InSession(e override.Entry, client, session string) override.Entry {
	if client != "" {
		set(&e, "client", client)
	}
	if session != "" {
		set(&e, "session", session)
	}
	return e
}

func set(e *override.Entry, key, value string) {
	e.Data, _ = sjson.SetBytes(e.Data, key, value) // The data is an object, and the key is plain.
}

// AtFork returns the commit at which the branch left trunk, and what the changed files
// held there. Without a trunk it is HEAD, and before the first commit it is empty.
func AtFork(repo *git.Repo, changes []Change) (fork string, files map[string]git.Entry, err error) {
	if _, fork, err = repo.TrunkFork(); fork == "" || err != nil {
		return "", nil, err
	}
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	above := git.FoldersAbove(paths)
	objects := repo.NewReader()
	defer objects.Close()
	files, err = objects.List(fork, "", func(dir string) bool { return above[dir] })
	return fork, files, err
}

// OwnKey returns the key with which this person's approvals are signed unless they name
// another. Where the repository lists no signers, a key that is not at hand is done without.
func OwnKey(repo *git.Repo) sshkey.Key {
	key := sshkey.Configured(repo)
	if key.IsSet() && !stamp.Exists(repo.Abs(adlc.SignersFile)) {
		return key.IfAtHand()
	}
	return key
}

// RecordFile approves what one of our commands is about to write to a file of the
// trust root. Nil data removes the file.
func RecordFile(repo *git.Repo, rel string, data []byte, reason string) error {
	return Record(repo, []Change{OfFile(rel, data)}, reason, OwnKey(repo))
}

// OfFile returns the change that gives a file some content, or removes it for nil.
func OfFile(rel string, data []byte) Change {
	content := override.Content{Path: rel, Missing: data == nil, SHA256: override.Hash(data)}
	return Change{Content: content, Text: string(data)}
}

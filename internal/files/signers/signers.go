// Package signers reads OpenSSH's list of allowed signers.
package signers

import (
	"crypto/sha256"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// A Signer is one line of the list.
type Signer struct {
	Name string // the principals
	Key  Key    // the zero Key in a line that cannot be understood
	// Grant is all that the line allows: the line without its comment, with single spaces.
	Grant string
	Line  int

	namespaces string // the patterns of what it may sign, with commas between them; empty for anything
}

// MaySign reports whether the line lets its key sign in a namespace.
// One that was copied from git's own list is often for "git" alone.
func (s Signer) MaySign(namespace string) bool {
	allowed := s.namespaces == ""
	for choice := range strings.SplitSeq(s.namespaces, ",") {
		choice, isNegated := strings.CutPrefix(choice, "!")
		if matches, _ := path.Match(choice, namespace); matches && isNegated {
			return false
		} else if matches {
			allowed = true
		}
	}
	return allowed && s.Key != Key{}
}

// A Key is a public key, as its type and its base64 text.
type Key struct{ Type, Text string }

func (k Key) String() string { return k.Type + " " + k.Text }

// Fingerprint returns what `ssh-keygen -l` prints for the key.
func (k Key) Fingerprint() string {
	data, _ := base64.StdEncoding.DecodeString(k.Text) // FindKey has checked it.
	sum := sha256.Sum256(data)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// Text returns a list as UTF-8 with plain newlines, however it was saved.
func Text(data []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(textfile.Decode(data)))
}

// Parse reads a list however it was saved. Blank lines and comments are left out.
func Parse(data []byte) (list []Signer) {
	for i, line := range strings.Split(Text(data), "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		s := Signer{Name: strings.Trim(words[0], `"`), Line: i + 1}
		if key, at := FindKey(words); at == 1 || at > 1 && startsOptions(words[1]) {
			_, rest, _ := strings.Cut(strings.Join(words[1:at], " "), `namespaces="`)
			s.namespaces, _, _ = strings.Cut(rest, `"`)
			s.Key, words = key, words[:at+2]
		}
		s.Grant = strings.Join(words, " ")
		list = append(list, s)
	}
	return list
}

// startsOptions tells a line's options from the second word of a name, which ssh-keygen refuses.
func startsOptions(word string) bool {
	return strings.Contains(word, `="`) || strings.HasPrefix(strings.ToLower(word), "cert-authority")
}

// FindKey returns the first public key among some words, and the position of its type, or -1.
func FindKey(words []string) (key Key, at int) {
	for i := range len(words) - 1 {
		// A key's bytes start with the length of its type's name, and that name.
		data, err := base64.StdEncoding.DecodeString(words[i+1])
		if err == nil && len(data) > 4 && int(data[3]) == len(words[i]) && strings.HasPrefix(string(data[4:]), words[i]) {
			return Key{words[i], words[i+1]}, i
		}
	}
	return Key{}, -1
}

// Added returns the signers of after that before does not allow.
func Added(before, after []byte) []Signer {
	had := Parse(before)
	return slices.DeleteFunc(Parse(after), func(s Signer) bool {
		return slices.ContainsFunc(had, func(old Signer) bool { return old.Grant == s.Grant })
	})
}

// Plain returns the signers of a namespace as ssh-keygen reads them.
func Plain(list []Signer, namespace string) string {
	var text strings.Builder
	for _, s := range list {
		if s.MaySign(namespace) {
			text.WriteString(s.Grant + "\n")
		}
	}
	return text.String()
}

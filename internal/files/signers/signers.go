// Package signers reads OpenSSH's list of allowed signers.
package signers

import (
	"crypto/sha256"
	"encoding/base64"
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

// Parse reads a list however it was saved. Blank lines and comments are left out.
func Parse(data []byte) (list []Signer) {
	for i, line := range strings.Split(string(textfile.Decode(data)), "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		s := Signer{Name: strings.Trim(words[0], `"`), Line: i + 1}
		if key, at := FindKey(words); at > 0 {
			s.Key, words = key, words[:at+2]
		}
		s.Grant = strings.Join(words, " ")
		list = append(list, s)
	}
	return list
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

// Plain returns a list as ssh-keygen reads it.
func Plain(list []Signer) string {
	var text strings.Builder
	for _, s := range list {
		if s.Key != (Key{}) {
			text.WriteString(s.Grant + "\n")
		}
	}
	return text.String()
}

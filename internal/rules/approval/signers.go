package approval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/signers"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/ledger/sshkey"
)

// Signers returns the work tree's list of signers, and its text.
func Signers(repo *git.Repo) (list []signers.Signer, text string, err error) {
	data, err := textfile.ReadBytes(repo.Abs(adlc.SignersFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return signers.Parse(data), signers.Text(data), err
}

// AddSigner lists a key, and records that, since it loosens. It reports false for a key that is listed.
func AddSigner(repo *git.Repo, name string, key signers.Key) (added bool, err error) {
	if strings.ContainsAny(name, " \t\r\n\"*?!,") || strings.HasPrefix(name, "#") {
		return false, fmt.Errorf("%q cannot name a signer; give one word or an email address with --name", name)
	}
	list, text, err := Signers(repo)
	if err != nil || mayApprove(list, key) {
		return false, err
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	data := fmt.Appendf([]byte(text), "%s namespaces=%q %s\n", name, sshkey.Namespace, key)
	if err := RecordFile(repo, adlc.SignersFile, data, "adds the signer "+name); err != nil {
		return false, err
	}
	return true, receipt.Personal.Write(repo, repo.Abs(adlc.SignersFile), data)
}

func mayApprove(list []signers.Signer, key signers.Key) bool {
	return slices.ContainsFunc(list, func(s signers.Signer) bool { return s.Key == key && s.MaySign(sshkey.Namespace) })
}

// RemoveSigners takes out the lines that have a name, a fingerprint or a key, and returns them.
func RemoveSigners(repo *git.Repo, named string, key signers.Key) (removed []signers.Signer, err error) {
	list, text, err := Signers(repo)
	lines := strings.SplitAfter(text, "\n")
	for _, s := range list {
		hasKey := s.Key != signers.Key{} && (s.Key == key || s.Key.Fingerprint() == named)
		if hasKey || strings.EqualFold(s.Name, named) {
			removed, lines[s.Line-1] = append(removed, s), ""
		}
	}
	if removed == nil {
		return nil, cmp.Or(err, fmt.Errorf("no signer %q; `agb signers list` shows them", named))
	}
	return removed, receipt.Personal.Write(repo, repo.Abs(adlc.SignersFile), []byte(strings.Join(lines, "")))
}

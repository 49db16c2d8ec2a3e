// Package sshkey signs and verifies with ssh-keygen. The hooks call neither.
package sshkey

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/signers"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// Namespace keeps a signature made for anything else, such as a commit, from passing for an approval.
const Namespace = "gatehouse-approval"

const (
	keygen = "ssh-keygen"
	begin  = "-----BEGIN SSH SIGNATURE-----"
	end    = "-----END SSH SIGNATURE-----"
)

// A Key is a person's SSH key. The zero Key signs nothing.
type Key struct {
	file     string      // a private key, or a public one whose private half an agent holds
	literal  signers.Key // in place of a file
	program  string
	optional bool
}

// IsSet reports whether there is a key.
func (k Key) IsSet() bool { return k.program != "" }

// IfAtHand returns the same key, for which Sign gives no signature rather than an error.
func (k Key) IfAtHand() Key {
	k.optional = true
	return k
}

// InFile returns the key in a file.
func InFile(repo *git.Repo, file string) (Key, error) {
	_, err := os.Stat(file)
	return Key{file: file, program: cmp.Or(repo.Setting("gpg.ssh.program"), keygen)}, err
}

// Configured returns git's user.signingkey, if that is an SSH key.
func Configured(repo *git.Repo) Key {
	value := repo.Setting("user.signingkey")
	key, _ := InFile(repo, repo.SettingPath("user.signingkey")) // Signing reports a file that is missing.
	if literal, at := signers.FindKey(strings.Fields(strings.TrimPrefix(value, "key::"))); at == 0 {
		key.file, key.literal = "", literal
	} else if value == "" || repo.Setting("gpg.format") != "ssh" && !stamp.Exists(key.file) {
		return Key{} // It is the id of an OpenPGP or X.509 key.
	}
	return key
}

// Public returns the key's public half, and the comment that is saved with it.
func (k Key) Public() (key signers.Key, comment string, err error) {
	if k.file == "" {
		return k.literal, "", nil
	}
	for _, file := range []string{k.file, k.file + ".pub"} {
		text, _ := textfile.Read(file)
		firstLine, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
		words := strings.Fields(firstLine)
		if key, at := signers.FindKey(words); at == 0 {
			return key, strings.Join(words[2:], " "), nil
		}
	}
	return key, "", fmt.Errorf("%s holds no SSH public key; name the .pub file", k.file)
}

// Sign returns a signature as one line of base64. The key may ask for a passphrase or a touch.
func (k Key) Sign(message []byte) (string, error) {
	if !k.IsSet() {
		return "", nil
	}
	dir, err := writeFiles(file{"message", message}, file{"key.pub", []byte(k.literal.String() + "\n")})
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	// These are the arguments that git gives, so a program that stands in for ssh-keygen knows them.
	keyFile, signed := cmp.Or(k.file, filepath.Join(dir, "key.pub")), filepath.Join(dir, "message")
	if _, err := run(k.program, nil, "-Y", "sign", "-n", Namespace, "-f", keyFile, signed); err != nil {
		if k.optional {
			return "", nil
		}
		return "", fmt.Errorf("cannot sign with %s: %w", cmp.Or(k.file, "your SSH key"), err)
	}
	armoured, err := os.ReadFile(signed + ".sig")
	body := strings.NewReplacer(begin, "", end, "").Replace(string(armoured))
	return strings.Join(strings.Fields(body), ""), err
}

// Verify returns the name of the listed signer who signed message, or "" if none did.
// An error means that it could not be checked.
func Verify(list []signers.Signer, message []byte, signature string) (name string, err error) {
	armoured := begin + "\n" + signature + "\n" + end + "\n"
	dir, err := writeFiles(file{"signers", []byte(signers.Plain(list, Namespace))}, file{"sig", []byte(armoured)})
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	files := []string{"-f", filepath.Join(dir, "signers"), "-s", filepath.Join(dir, "sig")}
	names, err := run(keygen, nil, append([]string{"-Y", "find-principals"}, files...)...)
	if _, refused := errors.AsType[*exec.ExitError](err); err != nil && !refused {
		return "", fmt.Errorf("cannot check an approval's signature; install OpenSSH's client: %w", err)
	}
	for name := range strings.FieldsSeq(names) {
		args := append([]string{"-Y", "verify", "-n", Namespace, "-I", name}, files...)
		if _, err := run(keygen, message, args...); err == nil {
			return name, nil
		}
	}
	return "", nil
}

type file struct {
	name string
	data []byte
}

func writeFiles(files ...file) (dir string, err error) {
	if dir, err = os.MkdirTemp("", "gatehouse-ssh-"); err != nil {
		return "", err
	}
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(dir, f.name), f.data, 0o600); err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return dir, nil
}

func run(program string, input []byte, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = os.Stdin, &complaint // It asks for a passphrase only if its input is a terminal.
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}

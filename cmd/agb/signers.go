package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/signers"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/sshkey"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
)

func signersCommand() cli.Command {
	return cli.Command{
		Name:    "signers",
		Summary: "Keep the list of people whose signed approvals CI accepts.",
		Example: "agb signers add ~/.ssh/id_ed25519.pub",
		Subcommands: []cli.Command{{
			Name: "add", Args: "[KEY.pub]", Summary: "Add an SSH public key; without one, git's user.signingkey.",
			Help: "An agent can sign with any key that is unlocked. List only keys that need a passphrase,\n" +
				"a confirmation or a touch at each use.",
			Example: "agb signers add\nagb signers add lead.pub --name lead@example.com", Flags: signersAdd,
		}, {
			Name: "list", Summary: "List the signers.", Example: "agb signers list --json", Flags: signersList,
		}, {
			Name: "remove", Args: "SIGNER", Summary: "Remove a signer, given by name, fingerprint or key file.",
			Example: "agb signers remove lead@example.com", Flags: signersRemove,
		}},
	}
}

// A listedSigner is a signer as --json prints it.
type listedSigner struct {
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	Key         string `json:"key"`
}

func printSigners(verb string, list []signers.Signer, asJSON bool) error {
	listed := []listedSigner{}
	for _, s := range list {
		switch {
		case s.Key == signers.Key{}:
			cli.Notef("%s:%d is not a name followed by a public key, so it allows nobody. A name is one word.\n",
				adlc.SignersFile, s.Line)
		case !s.MaySign(sshkey.Namespace):
			cli.Notef("%s:%d lacks %s among its namespaces, so it allows nobody.\n",
				adlc.SignersFile, s.Line, sshkey.Namespace)
		default:
			listed = append(listed, listedSigner{s.Name, s.Key.Fingerprint(), s.Key.String()})
		}
	}
	if asJSON {
		return cli.PrintJSON(listed)
	}
	for _, s := range listed {
		cli.Printf("%s%s  %s\n", verb, cli.Line(s.Name), s.Fingerprint)
	}
	return nil
}

func signersAdd(flags *pflag.FlagSet) cli.Action {
	name := flags.String("name", "", "whose key it is, as one `word` (default: the key's comment, or your email)")
	asJSON := flags.Bool("json", false, "print the signer as JSON")
	return func(args []string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		s, err := signerFrom(repo, args)
		if err != nil {
			return err
		}
		s.Name = cmp.Or(*name, s.Name)
		added, err := approval.AddSigner(repo, s.Name, s.Key)
		if err != nil {
			return err
		}
		if !added {
			return printSigners("Already listed: ", []signers.Signer{s}, *asJSON)
		}
		defer cli.Notef("Commit .adlc. The key counts once that is on trunk.\n")
		return printSigners("Added ", []signers.Signer{s}, *asJSON)
	}
}

// signerFrom reads the named key file, or else the person's own key.
func signerFrom(repo *git.Repo, args []string) (s signers.Signer, err error) {
	key := sshkey.Configured(repo)
	if len(args) > 0 {
		if key, err = sshkey.InFile(repo, args[0]); err != nil {
			return s, err
		}
	} else if !key.IsSet() {
		return s, errors.New("git's user.signingkey is not an SSH key; name a .pub file")
	}
	public, comment, err := key.Public()
	s = signers.Signer{Key: public, Name: strings.Join(strings.Fields(comment), "-")}
	if len(args) > 0 {
		s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(args[0]), ".pub"))
	} else {
		s.Name = cmp.Or(repo.Setting("user.email"), s.Name, git.LoginName())
	}
	return s, err
}

func signersList(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print the signers as JSON")
	return func([]string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		list, _, err := approval.Signers(repo)
		if err != nil {
			return err
		}
		if len(list) == 0 && !*asJSON {
			cli.Notef("No signers. Add one: agb signers add KEY.pub\n")
		}
		return printSigners("", list, *asJSON)
	}
}

func signersRemove(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print the removed signers as JSON")
	return func(args []string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		inFile, _ := signerFrom(repo, args) // The argument need not be a file.
		removed, err := approval.RemoveSigners(repo, args[0], inFile.Key)
		if err != nil {
			return err
		}
		return printSigners("Removed ", removed, *asJSON)
	}
}

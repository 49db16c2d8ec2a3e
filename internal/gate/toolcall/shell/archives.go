package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// compress follows a program that replaces each file by one with a suffix, or the reverse.
func (s *shell) compress(args []string, suffix string) {
	o := cmdline.Parse(args, "-S -T --suffix")
	if o.Has("-c -l -t --stdout --to-stdout --list --test") {
		return
	}
	suffix = cmp.Or(o.Value("-S --suffix"), suffix)
	unpacks := o.Has("-d --decompress") || strings.Contains(s.program, "un")
	for _, file := range o.Operands {
		result := file + suffix
		if unpacks {
			result = strings.TrimSuffix(file, suffix)
		}
		if s.lookup(file).isFile() {
			s.write(result, unknown)
		}
		if !o.Has("-k --keep") {
			s.remove(file, o.Has("-r --recursive") && !unpacks)
		}
	}
}

const tarValued = "-f -C -T -X -b -I --file --directory --exclude --files-from --strip-components --transform"

// tar follows the archive that is made, or the folder that a whole one is unpacked in.
func (s *shell) tar(args []string) {
	o := cmdline.Parse(modernTar(args), tarValued)
	switch {
	case o.Has("-c -r -u -A --create --append --update --delete"):
		s.writeOutput(o.Value("-f --file"))
		if o.Has("--remove-files") && !o.Has("-C -X --directory --exclude-from") {
			for _, member := range o.Operands {
				s.remove(member, true)
			}
		}
	case o.Has("-O -k --to-stdout --keep-old-files --skip-old-files"):
	case o.Has("-x --extract --get") && len(o.Operands) == 0:
		s.writeInto(cmp.Or(o.Value("-C --directory"), "."))
	}
}

// modernTar rewrites "czf NAME" as "-c -z -f NAME".
func modernTar(args []string) []string {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	var modern []string
	rest := args[1:]
	for _, letter := range args[0] {
		option := "-" + string(letter)
		modern = append(modern, option)
		if among(option, tarValued) && len(rest) > 0 {
			modern, rest = append(modern, rest[0]), rest[1:]
		}
	}
	return slices.Concat(modern, rest)
}

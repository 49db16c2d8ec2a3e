package shell

import (
	"cmp"
	"strings"
)

const tarValued = "-f -C -T -X -b -I --file --directory --exclude --files-from --strip-components --transform"

// tar follows the archive that is made, or the folder that one is unpacked in.
func (s *shell) tar(args []string) {
	o := parseOptions(modernTar(args), tarValued)
	dir := cmp.Or(o.value("-C --directory"), ".")
	switch {
	case o.has("-c -r -u --create --append --update"):
		s.writeOutput(o.value("-f --file"))
	case !o.has("-x --extract"), o.has("-O -k --to-stdout --keep-old-files --skip-old-files"):
	case len(o.operands) == 0 || o.has("--strip-components --transform --wildcards"):
		s.writeInto(dir)
	default:
		for _, member := range o.operands {
			if file := dir + "/" + member; s.lookup(file).IsDir() {
				s.writeInto(file)
			} else {
				s.write(file, unknown)
			}
		}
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
		if modern = append(modern, option); among(option, tarValued) && len(rest) > 0 {
			modern, rest = append(modern, rest[0]), rest[1:]
		}
	}
	return append(modern, rest...)
}

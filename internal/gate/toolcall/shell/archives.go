package shell

import (
	"cmp"
	"slices"
	"strings"
)

// compressors replace each file by one with their suffix, or the reverse.
var compressors = []struct{ pack, unpack, suffix string }{
	{"gzip pigz", "gunzip unpigz", ".gz"},
	{"bzip2", "bunzip2", ".bz2"},
	{"xz", "unxz", ".xz"},
	{"lzma", "unlzma", ".lzma"},
	{"compress", "uncompress", ".Z"},
	{"zstd", "unzstd", ".zst"},
}

func (s *shell) compressor(name string, args []string) {
	for _, c := range compressors {
		if !among(name, c.pack) && !among(name, c.unpack) {
			continue
		}
		o := parseOptions(args, "-S -T -o --suffix")
		if o.has("-c -l -t --stdout --to-stdout --list --test") {
			return
		}
		suffix := cmp.Or(o.value("-S --suffix"), c.suffix)
		unpack := among(name, c.unpack) || o.has("-d --decompress --uncompress")
		keep := o.has("-k --keep") || c.pack == "zstd" && !o.has("--rm")
		for _, file := range o.operands {
			result, single := file+suffix, s.lookup(file).isFile()
			if unpack {
				result = strings.TrimSuffix(file, suffix)
			}
			if !keep {
				s.remove(file, o.has("-r --recursive") && !unpack)
			}
			if single {
				s.write(cmp.Or(o.value("-o"), result), unknown)
			}
		}
	}
}

const tarValued = "-f -C -T -X -b -I --file --directory --exclude --files-from --strip-components --transform"

// tar follows the archive that is made, or the folder that one is unpacked in.
func (s *shell) tar(args []string) {
	o := parseOptions(modernTar(args), tarValued)
	dir := cmp.Or(o.value("-C --directory"), ".")
	within := func(member string) string {
		if rooted(member) {
			return member
		}
		return dir + "/" + member
	}
	switch {
	case o.has("-c -r -u -A --create --append --update --delete"):
		s.writeOutput(o.value("-f --file"))
		if o.has("--remove-files") && !o.has("-X --exclude-from") {
			for _, member := range o.operands {
				s.remove(within(member), true)
			}
		}
	case !o.has("-x --extract --get"), o.has("-O -k --to-stdout --keep-old-files --skip-old-files"):
	case len(o.operands) == 0 || o.has("--strip-components --transform --wildcards"):
		s.writeInto(dir)
	default:
		s.extract(dir, o.operands)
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
	return slices.Concat(modern, rest)
}

func (s *shell) extract(dir string, members []string) {
	for _, member := range members {
		if file := dir + "/" + member; s.lookup(file).IsDir() {
			s.writeInto(file)
		} else {
			s.write(file, unknown)
		}
	}
}

func (s *shell) zip(args []string) {
	o := parseOptions(args, "-x -i -b -n -P")
	s.writeOutput(o.operand(0))
	if o.has("-m --move") && !o.has("-x -i") {
		for _, file := range after(o.operands, 1) {
			s.remove(file, o.has("-r --recurse-paths"))
		}
	}
}

func (s *shell) unzip(args []string) {
	o := parseOptions(args, "-d -x -P")
	dir := cmp.Or(o.value("-d"), ".")
	switch {
	case o.has("-l -t -p -c -v -z -Z"):
	case len(o.operands) < 2 || o.has("-j"):
		s.writeInto(dir)
	default:
		s.extract(dir, o.operands[1:])
	}
}

package git

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Files lists the tracked paths, in git's order.
func (r *Repo) Files() ([]string, error) {
	out, err := r.Output("ls-files", "-z")
	return slices.Compact(SplitZ(out)), err // A conflicted path is listed once per side.
}

// Blobs returns the content of objects named by id or as "rev:path", in one
// process. A missing object is nil; an empty one is not.
func (r *Repo) Blobs(names []string) ([][]byte, error) {
	if len(names) == 0 {
		return nil, nil
	}
	cmd := r.Command("cat-file", "--batch")
	separator := "\n"
	if slices.ContainsFunc(names, func(name string) bool { return strings.ContainsAny(name, "\r\n") }) {
		cmd.Args, separator = append(cmd.Args, "-z"), "\x00"
	}
	cmd.Stdin = strings.NewReader(strings.Join(names, separator) + separator)
	out, err := Run(cmd)
	if err != nil {
		return nil, err
	}
	blobs := make([][]byte, len(names))
	for i, name := range names {
		if rest, missing := bytes.CutPrefix(out, []byte(name+" missing\n")); missing {
			out = rest
			continue
		}
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		if bytes.HasSuffix(header, []byte(" submodule")) {
			out = rest
			continue
		}
		size, err := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cat-file: unexpected answer %q for %q", header, name)
		}
		blobs[i], out = rest[:size:size], rest[size+1:]
	}
	return blobs, nil
}

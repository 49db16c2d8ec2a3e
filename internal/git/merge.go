package git

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Draft makes a commit for our own use. It needs no identity and no signature,
// and must never reach the base.
func (w Writer) Draft(tree, parent, message string) (string, error) {
	return w.With(FallbackIdentity()...).Feed(message, "commit-tree", "--no-gpg-sign", "-p", parent, tree+"^{tree}")
}

// FallbackIdentity is the environment that names agb as author and committer.
func FallbackIdentity() []string {
	return []string{
		"GIT_AUTHOR_NAME=agb", "GIT_AUTHOR_EMAIL=agb@localhost",
		"GIT_COMMITTER_NAME=agb", "GIT_COMMITTER_EMAIL=agb@localhost",
	}
}

// A Conflict names the paths that two sides changed in different ways.
type Conflict []string

func (c Conflict) Error() string { return "conflict in " + strings.Join(c, ", ") }

// Merge returns the tree that has both the changes from the commit base to the
// tree ours and those to theirs, a descendant of base; or a Conflict. The history
// of ours plays no part, so the result is right after an amend or a rebase too.
func (w Writer) Merge(base, ours, theirs string) (string, error) {
	// Before 2.40, merge-tree takes its base from the history alone.
	ours, err := w.Draft(ours, base, "merge")
	if err != nil {
		return "", err
	}
	out, err := w.WithConfig("merge.directoryRenames=false").
		Output("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	fields := SplitZ(out)
	if ExitCode(err) == 1 && len(fields) > 0 {
		return "", Conflict(fields[1:])
	}
	if err != nil {
		return "", err
	}
	return fields[0], nil
}

// MergeTexts returns the text that has the changes from base to ours and those to theirs.
// It reports false for a conflict, which the text then marks, and for what git does not merge by lines.
func (r *Repo) MergeTexts(base, ours, theirs []byte) (merged []byte, clean bool) {
	dir, err := os.MkdirTemp("", "gatehouse-merge-")
	if err != nil {
		return nil, false
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--stdout"}
	for i, text := range [][]byte{ours, base, theirs} {
		file := filepath.Join(dir, strconv.Itoa(i))
		if os.WriteFile(file, text, 0o600) != nil {
			return nil, false
		}
		args = append(args, file)
	}
	merged, err = Run(r.Command(args...))
	return merged, err == nil
}

// IsObjectID reports whether text is an object's full id, and so no other kind of revision.
func IsObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

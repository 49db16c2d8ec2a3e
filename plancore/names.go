package plancore

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// checkPathspec says why text cannot be a scope or rail in a plan. A plan is
// stricter than a ticket store: it is often a model's work, so nothing is
// repaired in silence, and a pattern that stands for everything is refused.
func checkPathspec(text string) error {
	if strings.Contains(text, `\`) {
		return errors.New("it must be a relative path with forward slashes")
	}
	parsed, err := pattern.Parse(text)
	if err != nil {
		return errors.Unwrap(err)
	}
	if len(text) > 1 && text[1] == ':' {
		return errors.New("it starts with a drive letter")
	}
	for segment := range strings.SplitSeq(strings.TrimSuffix(text, "/"), "/") {
		if segment == "" || segment == "." {
			return errors.New(`it has an empty or "." segment`)
		}
	}
	for _, choice := range parsed.Choices() {
		if strings.Trim(string(choice), "*/") == "" {
			return errors.New("it matches everything; name the files or folders")
		}
		for segment := range strings.SplitSeq(string(choice), "/") {
			if strings.EqualFold(segment, ".git") {
				return errors.New("it is inside .git")
			}
		}
	}
	return nil
}

// maxIDLength leaves room for the prefixes of branch and worktree names.
const maxIDLength = 200

// checkID says why id cannot name a ticket, and with it a branch and a folder.
func checkID(id string) error {
	switch {
	case !isAlphanumeric(id[0]) || !consistsOf(id, "_.-"):
		return errors.New("ticket id must match ^[A-Za-z0-9][A-Za-z0-9_.-]*$")
	case len(id) > maxIDLength:
		return fmt.Errorf("ticket id is longer than the limit of %d characters", maxIDLength)
	case !isBranchName(strings.ToLower(id)):
		return errors.New(`ticket id cannot be a git branch name: it holds "..", or ends in "." or ".lock"`)
	}
	return nil
}

// isBranchName follows git check-ref-format --branch.
func isBranchName(name string) bool {
	forbidden := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r) }
	if strings.ContainsFunc(name, forbidden) || strings.Contains(name, "..") || strings.Contains(name, "@{") ||
		strings.HasPrefix(name, "-") || strings.HasSuffix(name, ".") || name == "@" || name == "HEAD" {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return true
}

// isNPMScript matches strictGates.
func isNPMScript(command string) bool {
	script, isRun := strings.CutPrefix(command, "npm run ")
	return command == "npm test" || isRun && script != "" && consistsOf(script, "_:-")
}

const strictGates = `^npm (test|run [a-zA-Z0-9_:-]+)$`

// consistsOf reports whether text has only ASCII letters, digits and the extra characters.
func consistsOf(text, extra string) bool {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && strings.IndexByte(extra, text[i]) < 0 {
			return false
		}
	}
	return true
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

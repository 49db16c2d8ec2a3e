package rules

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
)

// TrunkVouches reports whether trunk's version of a path may take the place of the
// worktree's. It may not undo what a branch has frozen: either trunk has the rules
// on the path too, or trunk has changed the file since the branch forked.
func (c *Commits) TrunkVouches(trunk, head, path string, onPath []decide.Rule) bool {
	onTrunk := c.At(trunk).On(path)
	if !slices.ContainsFunc(onPath, func(r decide.Rule) bool { return !slices.Contains(onTrunk, r) }) {
		return c.Err == nil
	}
	fork, err := c.repo.MergeBase(trunk, head)
	return err == nil && fork != "" && c.Entry(fork, path) != c.Entry(trunk, path) && c.Err == nil
}

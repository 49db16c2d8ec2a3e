package toolcall

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// defaultLabel is the label with which a maintainer accepts a pull request's overrides.
const defaultLabel = "rails-override"

// judgeLabel refuses the label that makes CI accept overrides.
func (c *call) judgeLabel(p *project, label string) {
	if slices.ContainsFunc(p.overrideLabels(), func(name string) bool { return strings.EqualFold(label, name) }) {
		c.refuse("the command sets the label "+label+", with which a maintainer accepts overrides",
			"Leave that label out, and tell the user that the pull request needs a maintainer's review.")
	}
}

// overrideLabels returns the default label, and any that a workflow gives to our Action instead.
func (p *project) overrideLabels() []string {
	const dir = ".github/workflows/"
	input := regexp.MustCompile(`\boverride-label["']?\s*:[ \t]*["']?([^"'#,}\r\n]+)`)
	labels := []string{defaultLabel}
	entries, _ := os.ReadDir(p.Abs(dir)) // Many repositories have none.
	for _, entry := range entries {
		text, _ := textfile.Read(p.Abs(dir + entry.Name()))
		for _, match := range input.FindAllSubmatch(text, -1) {
			labels = append(labels, strings.TrimSpace(string(match[1])))
		}
	}
	return labels
}

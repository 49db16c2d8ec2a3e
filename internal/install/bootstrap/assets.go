package bootstrap

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
)

// assets holds the skill and the commands. The Claude Code plugin points at the
// same files.
//
//go:embed assets
var assets embed.FS

// generated ends each installed asset, and marks it as ours to replace.
const generated = "<!-- Written by agb bootstrap. Delete this line to keep your own edits. -->"

// assets plans the skill and the /agb-* commands, for the clients that get them.
func (p *plan) assets(client hooks.Client) error {
	var skills, commands string
	switch {
	case client == hooks.Claude:
		skills, commands = ".claude/skills/", ".claude/commands/"
	case client == hooks.Antigravity && p.User:
		skills, commands = ".gemini/skills/", ".gemini/antigravity/global_workflows/"
	case client == hooks.Antigravity:
		skills, commands = ".agents/skills/", ".agents/workflows/"
	default:
		return nil
	}
	p.generated = append(p.generated, skills+"agb-*/*.md", commands+"agb-*.md")
	place := strings.NewReplacer("assets/skills/", skills, "assets/commands/", commands)
	return fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		what := client.Title() + " command"
		if entry.Name() == "SKILL.md" {
			what = client.Title() + " skill"
		}
		return p.edit(p.clientFile(client, place.Replace(name)), what, func(before []byte) ([]byte, error) {
			ours := strings.Contains(string(before), generated)
			switch {
			case p.Remove && ours:
				return nil, nil
			case !p.Remove && (ours || before == nil || p.Force):
				text, err := assets.ReadFile(name)
				text = append(text, "\n"+generated+"\n"...)
				if string(text) != strings.ReplaceAll(string(before), "\r\n", "\n") { // Git may check it out with CRLF.
					return text, err
				}
			}
			return before, nil
		})
	})
}

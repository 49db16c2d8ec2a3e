package bootstrap

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/jsonedit"
)

// Prettier takes a file's options from the nearest config, so this one keeps it off the store without a change to
// any file of the person's, even if they adopt Prettier later.
const (
	prettierConfigFile = adlc.Dir + "/.prettierrc"
	prettierConfig     = `# Ticket files have one exact layout, so Prettier must leave this folder alone.
# It honours requirePragma for YAML, but not for JSON.
overrides:
  - files: ["*.json", ".prettierrc"]
    options:
      parser: yaml
      requirePragma: true
`
)

// formatters keeps the project's formatter off the files that we write. They cannot follow its settings: ADLC
// accepts ticket files in one layout only, and the others are written anew at each upgrade.
func (p *plan) formatters() error {
	return errors.Join(p.prettier(), p.biome())
}

func (p *plan) prettier() error {
	if path := p.repo.Abs(prettierConfigFile); !stamp.Exists(path) {
		p.replace(path, "keeps Prettier off the tickets", nil, []byte(prettierConfig), 0o666)
	}
	if !p.prettierMayHaveSettings() { // With its defaults, it finds the other files as it would write them.
		return nil
	}
	lines := []string{"/" + adlc.Dir + "/"}
	for _, file := range p.generated {
		lines = append(lines, "/"+file)
	}
	return p.addLines(p.repo.Abs(".prettierignore"), "keeps Prettier off our files", lines)
}

func (p *plan) prettierMayHaveSettings() bool {
	mayBeRun := stamp.Exists(p.repo.Abs("package.json")) || onPath("prettier")
	return p.usesTool("prettier", ".prettier", "prettier.config.") ||
		mentions(p.repo.Abs(".pre-commit-config.yaml"), "prettier") ||
		mayBeRun && stamp.Exists(p.repo.Abs(".editorconfig"))
}

func (p *plan) biome() error {
	names := []string{"biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"}
	i := slices.IndexFunc(names, func(name string) bool { return stamp.Exists(p.repo.Abs(name)) })
	if i < 0 {
		return nil
	}
	return p.edit(p.repo.Abs(names[i]), "keeps Biome's formatter off our files", func(before []byte) ([]byte, error) {
		doc := jsonedit.New(string(textfile.Decode(before)))
		if overrides := doc.Get("overrides"); !gjson.Valid(doc.Plain()) || overrides.Exists() && !overrides.IsArray() {
			return before, nil // Biome does not start with it either.
		}
		for _, pattern := range append([]string{adlc.Dir + "/**"}, p.generated...) {
			quoted := canonjson.Quote(pattern)
			if strings.Contains(doc.Get("overrides").Raw, quoted) {
				continue
			}
			if !doc.Get("overrides").Exists() {
				doc.Add("", "overrides", "[]")
			}
			// The brackets come afterwards, since Add would spread over three lines what Biome wants on one.
			key := `"` + p.biomeFilesKey(doc) + `": `
			doc.Add("overrides", "", "{"+key+quoted+`, "formatter": {"enabled": false}}`)
			doc = jsonedit.New(strings.Replace(doc.String(), key+quoted, key+"["+quoted+"]", 1))
		}
		return []byte(doc.String()), nil
	})
}

// biomeFilesKey returns the key that lists an override's files, which Biome renamed in version 2.
func (p *plan) biomeFilesKey(config *jsonedit.Doc) string {
	manifest, _ := read(p.repo.Abs("package.json")) // Without one, only the schema tells.
	version := gjson.GetBytes(textfile.Decode(manifest), `devDependencies.\@biomejs/biome`).Str
	schema := config.Get("$schema").Str
	if strings.HasPrefix(strings.TrimLeft(version, "^~"), "1.") || strings.Contains(schema, "/schemas/1.") {
		return "include"
	}
	return "includes"
}

package hooks

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// codexSettings reads Codex's config.toml. It describes each setting that
// switches our hooks off, and returns those by which Codex trusts them.
func codexSettings(config []byte) (off, trusted []string) {
	squeeze := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "", "={", ".", "= {", ".", ",", ".")
	var table string
	for line := range strings.Lines(string(textfile.Decode(config))) {
		line, _, _ = strings.Cut(" "+line, " #")
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			table = strings.Trim(line, "[]") + "."
			continue
		}
		setting := squeeze.Replace(table + line) // a dotted key, whichever way it is spelled
		if strings.Contains(setting, "features.") && (strings.Contains(setting, ".hooks=false") || strings.Contains(setting, ".codex_hooks=false")) {
			off = append(off, "features.hooks = false switches hooks off")
		}
		if !strings.HasPrefix(setting, "hooks.state.") {
			continue
		}
		for _, hook := range ourCodexHooks(table + line) {
			if strings.Contains(setting, ".enabled=false") {
				off = append(off, "our hook "+hook+" is disabled")
			}
			if _, hash, found := strings.Cut(setting, ".trusted_hash="); found {
				trusted = append(trusted, hook+" "+strings.TrimSuffix(strings.Split(hash, ".")[0], "}"))
			}
		}
	}
	return off, trusted
}

// ourCodexHooks returns the quoted keys in text that stand for hooks of ours.
// Codex names a hook FILE:EVENT:GROUP:INDEX, so only that file can tell.
func ourCodexHooks(text string) []string {
	keys := strings.FieldsFunc(text, func(r rune) bool { return r == '"' || r == '\'' })
	return slices.DeleteFunc(keys, func(key string) bool {
		dir, position, found := strings.Cut(strings.ReplaceAll(key, `\\`, `\`), "hooks.json:")
		if !found {
			return true
		}
		settings, _ := textfile.ReadBytes(dir + "hooks.json") // one that cannot be read holds no hook
		entries, _ := Installed(Codex, settings)
		spell := strings.NewReplacer(".hooks.", ":", ".", ":")
		return !slices.ContainsFunc(entries, func(e Entry) bool {
			return strings.EqualFold(spell.Replace(e.path), "hooks:"+strings.ReplaceAll(position, "_", ""))
		})
	})
}

package hooks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/datafile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// codexConfig is the part of Codex's config.toml that bears on our hooks.
type codexConfig struct {
	Features codexFeatures
	Profiles map[string]struct{ Features codexFeatures }
	Hooks    struct{ State map[string]codexHookState }
	Shell    struct{ Set map[string]string } `json:"shell_environment_policy"`
}

type codexFeatures struct {
	Hooks      *bool
	CodexHooks *bool `json:"codex_hooks"` // the earlier name
}

type codexHookState struct {
	Enabled     *bool
	TrustedHash string `json:"trusted_hash"`
}

func isFalse(value *bool) bool { return value != nil && !*value }

func (f codexFeatures) hooksOff() bool { return isFalse(f.Hooks) || isFalse(f.CodexHooks) }

func readCodexConfig(content []byte) effects {
	var config codexConfig
	_ = datafile.Unmarshal("config.toml", content, &config) // Codex does not start with a file that it cannot read.

	var found effects
	if config.Features.hooksOff() {
		found.off = append(found.off, "features.hooks = false switches hooks off")
	}
	for _, name := range slices.Sorted(maps.Keys(config.Profiles)) {
		if config.Profiles[name].Features.hooksOff() {
			found.off = append(found.off,
				fmt.Sprintf("features.hooks = false switches hooks off in the profile %q", name))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(config.Hooks.State)) {
		if !isOurCodexHook(key) {
			continue
		}
		state := config.Hooks.State[key]
		if isFalse(state.Enabled) {
			found.off = append(found.off, "our hook "+key+" is disabled")
		}
		if state.TrustedHash != "" {
			found.trusted = append(found.trusted, key+" "+state.TrustedHash)
		}
	}
	for _, variable := range slices.Sorted(maps.Keys(config.Shell.Set)) {
		found.addVariable("shell_environment_policy", variable, config.Shell.Set[variable])
	}
	return found
}

// isOurCodexHook reports whether a key of hooks.state stands for a hook of ours. Codex names a hook
// FILE:EVENT:GROUP:INDEX, so only that file can tell.
func isOurCodexHook(key string) bool {
	dir, position, found := strings.Cut(key, "hooks.json:")
	if !found {
		return false
	}
	settings, _ := textfile.ReadBytes(dir + "hooks.json") // A file that cannot be read holds no hook.
	entries, _ := Installed(Codex, settings)
	withColons := strings.NewReplacer(".hooks.", ":", ".", ":")
	return slices.ContainsFunc(entries, func(e Entry) bool {
		return strings.EqualFold(withColons.Replace(e.path), "hooks:"+strings.ReplaceAll(position, "_", ""))
	})
}

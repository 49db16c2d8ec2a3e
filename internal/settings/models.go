package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// CommandPool is the pool of the sessions that a user's own command answers.
const CommandPool = "command"

// A Model is one row of the table from which sessions get their models.
type Model struct {
	Agent string `json:"agent"` // claude, codex, gemini or agy
	Name  string `json:"name"`  // as that client spells it
	Tier  string `json:"tier"`  // cheap, mid or frontier
	Pool  string `json:"pool"`  // the models that share a cap and a rate limit
}

// normalize evens out letter case, gives a row without a pool that of its
// client's family, and refuses a row that no session could use.
func (m *Model) normalize() error {
	for _, word := range []*string{&m.Agent, &m.Tier, &m.Pool} {
		*word = strings.ToLower(strings.TrimSpace(*word))
	}
	switch m.Name = strings.TrimSpace(m.Name); {
	case !slices.Contains([]string{"claude", "codex", "gemini", "agy"}, m.Agent):
		return fmt.Errorf("agent %q is not claude, codex, gemini or agy", m.Agent)
	case m.Name == "" || m.Name[0] == '-':
		return fmt.Errorf("name %q is not the name of a model", m.Name)
	case !slices.Contains([]string{"cheap", "mid", "frontier"}, m.Tier):
		return fmt.Errorf("tier %q is not cheap, mid or frontier", m.Tier)
	}
	m.Pool = cmp.Or(m.Pool, strings.NewReplacer("codex", "gpt", "agy", "gemini").Replace(m.Agent))
	return nil
}

// Family is who made the model: its pool's name up to the first dash, except
// that gpt-oss is a family of its own.
func (m Model) Family() string {
	if m.Pool == "gpt-oss" {
		return m.Pool
	}
	family, _, _ := strings.Cut(m.Pool, "-")
	return family
}

// Serves reports whether the model is a candidate for a tier and a pool hint.
func (m Model) Serves(tier, poolHint string) bool {
	switch family := m.Family(); poolHint {
	case "", "auto":
		return m.Tier == tier
	case "claude-gpt":
		return m.Tier == tier && (family == "claude" || family == "gpt" || family == "gpt-oss")
	default:
		return m.Tier == tier && family == poolHint
	}
}

// DefaultModels returns the table used when the settings have none. Among
// equally loaded pools, an earlier row wins.
func DefaultModels() []Model {
	return []Model{
		{"claude", "haiku", "cheap", "claude"},
		{"claude", "sonnet", "mid", "claude"},
		{"claude", "opus", "frontier", "claude"},
		{"codex", "gpt-6-luna", "cheap", "gpt"},
		{"codex", "gpt-6.2-sol", "mid", "gpt"},
		{"codex", "gpt-6.3-astra", "frontier", "gpt"},
		{"gemini", "flash-lite", "cheap", "gemini-flash"},
		{"gemini", "flash", "mid", "gemini-flash"},
		{"gemini", "pro", "frontier", "gemini-pro"},
		{"agy", "gemini-3.8-flash-low", "cheap", "gemini-flash"},
		{"agy", "gemini-3.8-flash-high", "mid", "gemini-flash"},
		{"agy", "gemini-3.1-pro-low", "mid", "gemini-pro"},
		{"agy", "gpt-oss-120b-medium", "mid", "gpt-oss"},
		{"agy", "gemini-3.1-pro-high", "frontier", "gemini-pro"},
		{"agy", "claude-opus-4-6-thinking", "frontier", "claude"},
	}
}

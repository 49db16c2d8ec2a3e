package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/datafile"
)

// A managedFile holds settings that an administrator has made for the whole machine.
type managedFile struct {
	client  hooks.Client
	pattern string
}

func managedFiles() []managedFile {
	claude, gemini, codex := "/etc/claude-code", "/etc/gemini-cli", "/etc/codex"
	switch runtime.GOOS {
	case "darwin":
		claude, gemini = "/Library/Application Support/ClaudeCode", "/Library/Application Support/GeminiCli"
	case "windows":
		claude, gemini = `C:\Program Files\ClaudeCode`, `C:\ProgramData\gemini-cli`
		codex = `C:\ProgramData\OpenAI\Codex`
	}
	geminiSettings := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(gemini, "settings.json"))
	geminiDefaults := filepath.Join(filepath.Dir(geminiSettings), "system-defaults.json")
	return []managedFile{
		{hooks.Claude, filepath.Join(claude, "managed-settings.json")},
		{hooks.Claude, filepath.Join(claude, "managed-settings.d", "*.json")},
		{hooks.Gemini, geminiSettings},
		{hooks.Gemini, cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), geminiDefaults)},
		{hooks.Codex, filepath.Join(codex, "requirements.toml")},
		{hooks.Codex, filepath.Join(codex, "managed_config.toml")},
		{hooks.Codex, filepath.Join(codex, "config.toml")},
	}
}

// managedSettings finds what an administrator has set that keeps a client from running our hooks.
func (e *exam) managedSettings(client hooks.Client, managed []managedFile) {
	var files []string
	for _, m := range managed {
		if m.client == client {
			found, _ := filepath.Glob(m.pattern) // A bad pattern names no file.
			files = append(files, found...)
		}
	}
	oursAreManaged := false
	for _, file := range files {
		entries, _ := hooks.Installed(client, content(file)) // What cannot be read holds no hook.
		oursAreManaged = oursAreManaged || len(entries) > 0
	}
	for _, file := range files {
		readAs := hooks.ConfigPath(client, false)
		if client == hooks.Codex {
			readAs = ".codex/config.toml"
		}
		reason := hooks.Disabled(readAs, content(file))
		if reason == "" && !oursAreManaged && allowsOnlyManagedHooks(file) {
			reason = "only the administrator's own hooks are allowed"
		}
		if reason != "" {
			e.note(Fail, client.Title(),
				"Ask your administrator to change it. Git's hooks and CI still judge every change.",
				"in the managed settings %s, %s", file, reason)
		}
	}
}

func allowsOnlyManagedHooks(file string) bool {
	var settings struct {
		Claude bool `json:"allowManagedHooksOnly"`
		Codex  bool `json:"allow_managed_hooks_only"`
	}
	_ = datafile.Unmarshal(file, content(file), &settings) // What cannot be read sets nothing.
	return settings.Claude || settings.Codex
}

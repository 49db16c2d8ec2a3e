package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/hooks"
)

func TestManagedSettings(t *testing.T) {
	withOurs, _ := hooks.Install(hooks.Claude, []byte(`{"allowManagedHooksOnly": true}`))
	for _, c := range []struct {
		client           hooks.Client
		name, text, want string
	}{
		{hooks.Claude, "a.json", `{"allowManagedHooksOnly": true}`, "only the administrator's"},
		{hooks.Claude, "a.json", "\ufeff" + `{"disableAllHooks": true}`, "disableAllHooks"},
		{hooks.Claude, "a.json", string(withOurs), ""},
		{hooks.Claude, "a.json", `{"allowManagedHooksOnly": false, "env": {"PATH": "/bin"}}`, ""},
		{hooks.Gemini, "a.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled"},
		{hooks.Codex, "a.toml", "allow_managed_hooks_only = true\n", "only the administrator's"},
		{hooks.Codex, "a.toml", "[features]\nhooks = false\n", "switches hooks off"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, c.name), []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		var e exam
		e.managedSettings(c.client, []managedFile{{c.client, filepath.Join(dir, "*")}})
		var got string
		for _, check := range e.checks {
			got += check.Detail
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%.60s: got %q, want %q", c.text, got, c.want)
		}
	}
}

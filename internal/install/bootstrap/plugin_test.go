package bootstrap

import (
	"flag"
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/hooks"
)

var update = flag.Bool("update", false, "rewrite the plugin's hooks/hooks.json")

// The repository's root is the Claude Code plugin.
const pluginRoot = "../../../"

func TestPluginHasTheHooksThatBootstrapInstalls(t *testing.T) {
	want, err := hooks.Install(hooks.Claude, nil)
	if err == nil && *update {
		err = os.WriteFile(pluginRoot+"hooks/hooks.json", want, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(pluginRoot + "hooks/hooks.json"); string(got) != string(want) {
		t.Errorf("hooks/hooks.json is out of date (%v): run go test ./internal/install/bootstrap -update", err)
	}
}

func TestPluginPointsAtTheEmbeddedAssets(t *testing.T) {
	manifest, err := os.ReadFile(pluginRoot + ".claude-plugin/plugin.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{"skills", "commands"} {
		if got := path.Clean(gjson.GetBytes(manifest, kind).Str); got != "internal/install/bootstrap/assets/"+kind {
			t.Errorf("the plugin takes its %s from %s", kind, got)
		}
		if files, err := fs.ReadDir(assets, "assets/"+kind); len(files) == 0 {
			t.Errorf("no %s are embedded: %v", kind, err)
		}
	}
}

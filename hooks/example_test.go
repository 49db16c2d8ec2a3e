package hooks_test

import (
	"fmt"
	"path/filepath"

	"github.com/gatehouse/gatehouse/hooks"
)

func Example() {
	payload := `{"cwd": "/repo", "toolName": "edit",
		"toolArgs": {"path": "app_test.go", "old_str": "200", "new_str": "500"}}`
	event, err := hooks.Parse(hooks.Copilot, []byte(payload))
	if err != nil {
		panic(err)
	}
	edit := event.Edits[0]
	after, _ := edit.Apply([]byte("want 200"))
	fmt.Println(string(after))
	fmt.Print(hooks.Refuse(hooks.Copilot, event, filepath.Base(edit.Path)+" is frozen").Stdout)
	// Output:
	// want 500
	// {"permissionDecision":"deny","permissionDecisionReason":"app_test.go is frozen"}
}

func ExampleWeakened() {
	installed, err := hooks.Install(hooks.Claude, nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(hooks.Weakened(".claude/settings.json", installed, []byte("{}")))
	// Output: our PreToolUse hook is removed or changed
}

package mcpserver

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
)

// checkOut keeps agb_plan from writing where the agent's own edit tool may not,
// and from replacing anything but a plan.
func checkOut(out string) error {
	if !strings.EqualFold(filepath.Ext(out), ".json") {
		return fmt.Errorf("%s cannot be written: a plan's file ends in .json", out)
	}
	path, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	edit := hooks.Event{Dir: filepath.Dir(path), Kind: hooks.Edits, Edits: []hooks.Edit{{Path: path}}}
	if refusal := toolcall.Explain(edit).Message; refusal != "" {
		return fmt.Errorf("%s cannot be written: %s", out, refusal)
	}
	if text, err := textfile.Read(path); err == nil && planfile.Recognise("plan.json", text) != planfile.PlanFile {
		return fmt.Errorf("%s cannot be written: it exists, and is not a plan", out)
	}
	return nil
}

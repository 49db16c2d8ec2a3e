package githook

import (
	"strings"
	"testing"
)

func TestStripUndoesInsert(t *testing.T) {
	for _, script := range []string{Shebang, "npx lint-staged", "#!/usr/bin/env bash\n\nmake check\n"} {
		block := Block{Hook: PreCommit}
		inserted := block.Insert(script)
		if again := block.Insert(inserted); again != inserted {
			t.Errorf("inserted twice: %q", again)
		}
		for _, newline := range []string{"\n", "\r\n"} {
			if got := Strip(strings.ReplaceAll(inserted, "\n", newline)); got != strings.ReplaceAll(script, "\n", newline) {
				t.Errorf("%q became %q", script, got)
			}
		}
	}
}

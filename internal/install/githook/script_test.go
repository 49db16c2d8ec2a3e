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

func TestCodeAboveTheBlock(t *testing.T) {
	script := Block{Hook: PreCommit, Committed: true}.Insert("")
	block := strings.TrimPrefix(script, Shebang)
	for _, c := range []struct {
		above, below string
		keeps        bool
	}{
		{"npx lint-staged\n", "", true},
		{"if [ -f .env ]; then . ./.env; fi\nexec 1>&2\n", "", true},
		{"if false; then\n", "fi\n", false},
		{"unused() {\n", "}\n", false},
		{": <<'END'\n", "END\n", false},
		{"exec npx lint-staged\n", "", false},
	} {
		if got := KeepsOurs(script, Shebang+c.above+block+c.below); got != c.keeps {
			t.Errorf("below %q: got %v", c.above, got)
		}
	}
}

package lefthook

import (
	"fmt"
	"strings"
	"testing"
)

func TestAddThenRemove(t *testing.T) {
	const entry = "gatehouse.sh:\n%[1]srunner: sh\n%[1]suse_stdin: true\n"
	under := func(indent int) string { return fmt.Sprintf(entry, strings.Repeat(" ", indent)) }
	for _, c := range []struct{ text, want string }{
		{"", "pre-push: # for gatehouse\n  scripts: # for gatehouse\n    " + under(6)},
		{"pre-push: # slow\r\n    jobs:\r\n    - run: x\r\n", strings.ReplaceAll(
			"pre-push: # slow\n    scripts: # for gatehouse\n        "+under(12)+"    jobs:\n    - run: x\n", "\n", "\r\n")},
		{"pre-push:\n  scripts:\n     a.sh:\n       runner: sh\n", "pre-push:\n  scripts:\n     " + under(7) + "     a.sh:\n       runner: sh\n"},
	} {
		added, ok := Config{"lefthook.yml", c.text}.Add("pre-push")
		if !ok || added.Text != c.want {
			t.Errorf("added: got %q, want %q", added.Text, c.want)
		}
		if again, _ := added.Add("pre-push"); again != added {
			t.Errorf("added twice: %q", again.Text)
		}
		if removed := added.Remove("pre-push"); removed.Text != c.text {
			t.Errorf("removed: got %q, want %q", removed.Text, c.text)
		}
	}
}

func TestLeavesOtherFormsToAPerson(t *testing.T) {
	for _, config := range []Config{
		{"lefthook.toml", "[pre-push]\n"}, {"lefthook.yml", "pre-push: {parallel: true}\n"}, {"lefthook.yml", "pre-push: *shared\n"},
	} {
		if added, ok := config.Add("pre-push"); ok || added != config {
			t.Errorf("%q became %q", config.Text, added.Text)
		}
	}
}

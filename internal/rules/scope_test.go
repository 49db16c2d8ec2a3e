package rules

import "testing"

func TestScopeNamesTests(t *testing.T) {
	tests := []string{"tests/**", "**/*_test.go"}
	for _, c := range []struct {
		scope, path string
		want        bool
	}{
		{"tests/**", "tests/test_a.py", true},
		{"tests", "tests/test_a.py", true},
		{"./tests/unit/", "tests/unit/test_a.py", true},
		{"{src,tests}/**", "tests/test_a.py", true},
		{"src/a_test.go", "src/a_test.go", true},
		{"src/**/*_test.go", "src/a_test.go", true},
		{"src/**", "src/a_test.go", false},
		{"src", "src/a_test.go", false},
		{"**", "tests/test_a.py", false},
		{"tests/unit/**", "tests/test_a.py", false},
	} {
		if got := ScopeNamesTests([]string{c.scope}, tests, c.path, false); got != c.want {
			t.Errorf("scope %s, file %s: got %v", c.scope, c.path, got)
		}
	}
}

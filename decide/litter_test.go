package decide

import "testing"

func TestIsLitter(t *testing.T) {
	for path, want := range map[string]bool{
		"tests/__pycache__/a.cpython-312-pytest-8.0.pyc": true,
		"tests/.pytest_cache/v/cache/lastfailed":         true,
		"tests/.DS_Store":                                true,
		"tests/.a.py.swp":                                true,
		"tests/a.py~":                                    true,
		"tests/.#a.py":                                   true,
		"tests/__pycache__/conftest.py":                  false,
		"tests/fixture.swp":                              false,
		"tests/.coveragerc":                              false,
		"tests/a.pyc/test_a.py":                          false,
	} {
		if got := IsLitter(path); got != want {
			t.Errorf("IsLitter(%q) = %t", path, got)
		}
	}
}

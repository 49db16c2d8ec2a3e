package testfiles

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

func TestPatterns(t *testing.T) {
	const js = ".{js,jsx,ts,tsx}"
	for _, c := range []struct{ name, files, want string }{
		{"no code", "README.md spec/api.yaml", ""},
		{"no tests yet", "main.go web/a.ts", "**/*_test.go **/*.{test,spec}" + js},
		{"a folder with its fixtures", "app/a.py tests/test_a.py tests/data/a.json", "tests/**"},
		{"beside the code", "a.go a_test.go p/b_test.go p/testdata/x", "**/testdata/** **/*_test.go"},
		{"any name in a package's folder", "package.json lib/a.js test/app.js", "test/**"},
		{"snapshots", "src/a.test.ts src/__snapshots__/a.test.ts.snap tsconfig.spec.json", "**/__snapshots__/** **/*.test" + js},
		{"a monorepo", "p/a/package.json p/a/test/x.js p/b/package.json p/b/test/y.js", "**/test/**"},
		{"a command called test", "src/cmd/test/run.ts src/cmd/test/run.test.ts app/test/page.tsx", "**/*.test" + js},
		{"a library for tests", "lib/test/client.py a/test/test_a.py b/test/test_b.py", "{a,b}/**/test/**"},
		{"Maven", "a/src/test/java/A.java b/src/test/kotlin/B.kt a/src/main/java/test/ABTest.java", "**/src/test/**"},
		{"Gradle's source sets", "src/jvmTest/A.kt src/commonTest/B.kt src/commonMain/C.kt", "**/src/*Test/**"},
		{"Ruby", "Gemfile lib/a.rb spec/a_spec.rb spec/spec_helper.rb", "spec/**"},
		{"Rust", "Cargo.toml src/tested.rs src/b.rs tests/cli.rs", "tests/** **/*.rs"},
		{"Rust without unit tests", "Cargo.toml src/b.rs tests/cli.rs", "tests/**"},
		{"fixtures beside tests", "p/a_test.go p/fixtures/a.json q/fixtures/seed.json", "p/fixtures/** **/*_test.go"},
		{"one file called test", "index.js test.js scripts/test.js", "test.{js,mjs,cjs,ts}"},
		{"vendored", "a_test.go cmd/b_test.go pkg/c_test.go vendor/x/d_test.go", "*_test.go {cmd,pkg}/**/*_test.go"},
		{"vendored further down", "s/a/test_a.py s/_vendor/x/test_x.py s/_vendor/x/tests/test_y.py", "s/a/**/test_*.py"},
		{"only vendored tests", "src/a.js node_modules/x/a.test.js", "src/**/*.{test,spec}" + js},
		{"odd names", "a,b/x_test.go [id]/y_test.go third_party/z_test.go", "a,b/**/*_test.go [id]/**/*_test.go"},
	} {
		files := strings.Fields(c.files)
		found := findAmong(slices.Clone(files), func(file string) []byte {
			if strings.HasSuffix(file, "tested.rs") {
				return []byte("#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {}\n}\n")
			}
			if file == "test.js" {
				return []byte("test('adds', t => {});\n")
			}
			return nil
		})
		if got := strings.Join(found.Patterns, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		for _, file := range files {
			matches := slices.ContainsFunc(found.Patterns, func(text string) bool { return pattern.Pattern(text).Match(file, false) })
			if matches && isVendored(file) || !matches && slices.Contains(found.Files, file) {
				t.Errorf("%s: %s is matched: %v", c.name, file, matches)
			}
		}
	}
}

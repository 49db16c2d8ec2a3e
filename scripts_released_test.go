package gatehouse_test

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// unpack lays out a project as a release left it. testdata/released/README.md
// describes the archives.
func unpack(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: unpack RELEASE/NAME")
	}
	archive, err := txtar.ParseFile(filepath.Join(testenv.Root(), "testdata", "released", args[0]+".txtar"))
	ts.Check(err)
	bin, err := testenv.Build()
	ts.Check(err)
	work := ts.Getenv("WORK")
	paths := strings.NewReplacer("@WORK@", work, "@BIN@", bin)
	for _, file := range archive.Files {
		path, content := filepath.Join(work, file.Name), paths.Replace(string(file.Data))
		mode := os.FileMode(0o666)
		if strings.HasPrefix(content, "#!") {
			mode = 0o777
		}
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, []byte(content), mode))
	}
	ts.Check(ts.Exec("sh", "-ec", `cd "$WORK/repo"; mkdir ../out
		git init -q --template=; git fast-import --quiet <../history; git read-tree HEAD`))
}

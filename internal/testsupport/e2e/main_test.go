package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// installed is the folder of the clients' launchers, or empty.
var installed string

func TestMain(m *testing.M) {
	if dir := os.Getenv("GATEHOUSE_CLIENTS"); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(testenv.Root(), dir)
		}
		installed = filepath.Join(dir, "node_modules", ".bin")
		// Building may need the network, so it comes first.
		_, err := testenv.Build()
		if err == nil {
			err = leaveNetwork()
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	m.Run()
}

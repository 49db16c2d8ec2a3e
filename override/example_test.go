package override_test

import (
	"fmt"
	"log"
	"os"

	"github.com/gatehouse/gatehouse/override"
)

// A person approves one version of a frozen test. Later gates accept that
// version and no other.
func Example() {
	root, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(root) }()
	ledger := override.Open(root)

	corrected := override.Content{Path: "tests/login.py", SHA256: override.Hash([]byte("assert status == 401\n"))}
	if err := ledger.Append(override.RailEntry("T1", corrected, "the test expected 403")); err != nil {
		fmt.Println("the refusal stands:", err)
		return
	}

	history, err := ledger.Read()
	if err != nil {
		fmt.Println(err)
		return
	}
	emptied := override.Content{Path: "tests/login.py", SHA256: override.Hash(nil)}
	fmt.Println(history.Approves(corrected), history.Approves(emptied))
	fmt.Println(history.Verify(override.VerifyOptions{}).Valid)
	// Output:
	// true false
	// true
}

func ExampleBypassOn() {
	fmt.Println(override.BypassOn(override.EnvRailsBypass, "tests/**"))
	fmt.Println(override.BypassOn(override.EnvRailsBypass, "Off"))
	fmt.Println(override.BypassOn(override.EnvBuildGateBypass, "true"))
	// Output:
	// true
	// false
	// false
}

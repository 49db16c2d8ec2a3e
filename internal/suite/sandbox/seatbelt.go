//go:build !linux

package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func available() error {
	if runtime.GOOS != "darwin" {
		return fmt.Errorf("there is no sandbox for %s", runtime.GOOS)
	}
	_, err := os.Stat(sandboxExec)
	return err
}

// wrap writes a profile for sandbox-exec, in which the last matching rule wins.
// Paths go in as parameters, so that none is read as part of the profile.
func wrap(r rules, argv []string) ([]string, error) {
	wrapped := []string{sandboxExec}
	subpath := func(path string) string {
		name := fmt.Sprint("P", len(wrapped))
		wrapped = append(wrapped, "-D", name+"="+path)
		return `(subpath (param "` + name + `"))`
	}
	var profile strings.Builder
	profile.WriteString(`(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))`)
	for _, dir := range r.shared {
		profile.WriteString("(allow file-write* (require-all " + subpath(dir))
		for _, hole := range r.protected {
			if holdsAny(dir, []string{hole}) {
				profile.WriteString(" (require-not " + subpath(hole) + ")")
			}
		}
		profile.WriteString("))")
	}
	for _, dir := range r.own {
		profile.WriteString("(allow file-write* " + subpath(dir) + ")")
	}
	for _, path := range r.hidden {
		profile.WriteString("(deny file-read-data " + subpath(path) + ")")
	}
	return append(append(wrapped, "-p", profile.String()), argv...), available()
}

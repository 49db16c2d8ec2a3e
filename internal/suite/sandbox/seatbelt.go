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

func probe(string) Offer { return Offer{Confines: true} }

// gaps lists what sandbox-exec leaves open.
func gaps() []string {
	return []string{"tests share this machine's loopback, with its servers and ports"}
}

// wrap writes a profile for sandbox-exec, in which the last matching rule wins.
// Paths go in as parameters, so that none is read as part of the profile.
func wrap(r *rules, argv []string) ([]string, error) {
	wrapped := []string{sandboxExec}
	subpath := func(path string) string {
		name := fmt.Sprint("P", len(wrapped))
		wrapped = append(wrapped, "-D", name+"="+path)
		return `(subpath (param "` + name + `"))`
	}
	var profile strings.Builder
	profile.WriteString(`(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))`)
	for _, dir := range r.Shared {
		profile.WriteString("(allow file-write* (require-all " + subpath(dir))
		for _, hole := range r.Protected {
			if holdsAny(dir, []string{hole}) {
				profile.WriteString(" (require-not " + subpath(hole) + ")")
			}
		}
		profile.WriteString("))")
	}
	for _, dir := range r.Own {
		profile.WriteString("(allow file-write* " + subpath(dir) + ")")
	}
	for _, path := range r.Hidden {
		profile.WriteString("(deny file-read-data " + subpath(path) + ")")
	}
	if r.Reach != Everything {
		profile.WriteString("(deny network-outbound)")
		for _, dir := range r.Own {
			profile.WriteString("(allow network-outbound " + subpath(dir) + ")")
		}
		profile.WriteString(`(allow network-outbound (remote ip "localhost:*"))`)
		for _, dir := range resolve(os.TempDir()) { // where tests make their sockets
			profile.WriteString("(allow network-outbound " + subpath(dir) + ")")
		}
	}
	if r.Reach == Network {
		profile.WriteString(`(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))`)
	}
	return append(append(wrapped, "-p", profile.String()), argv...), available()
}

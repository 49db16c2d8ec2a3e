package sandbox

import (
	"runtime"
	"strings"
)

// An Offer is what this system can do to keep a command in.
type Offer struct {
	// Confines says that a command writes only where it may.
	Confines bool
	// Namespaces says that it has mounts and a network of its own.
	Namespaces bool
	// Layers says that it can write to a folder without changing the real one.
	Layers bool
}

// Probe finds out what the system offers to boxes that lie beside dir, an
// empty folder that it may write.
func Probe(dir string) Offer {
	if off() || available() != nil {
		return Offer{}
	}
	return probe(dir)
}

// Lacks tells a person what is not kept in. It is empty if everything is.
func (o Offer) Lacks() string {
	const withoutLayers = "tests write to your real tool caches, and your home folder " +
		"and large dependency folders are read-only"
	switch {
	case o.Layers:
		return ""
	case o.Namespaces:
		return "this file system takes no overlay mounts, so " + withoutLayers
	case o.Confines:
		return "the sandbox is partial on this system: " + strings.Join(append(gaps(), withoutLayers), "; ")
	case off():
		return envSwitch + "=0, so nothing is sandboxed"
	}
	return "this " + runtime.GOOS + " system has no sandbox, so nothing is confined"
}

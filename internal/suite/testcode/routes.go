package testcode

import (
	"slices"
	"strings"
)

// addsUnusedRoute recognises app.get("/new", handler) for a path that the old file never mentions.
// The tests of a server often share one app, so a new test brings its route along.
func (it *item) addsUnusedRoute(old *file) bool {
	const methods wordSet = "get post put patch delete head options all use"
	nodes := it.nodes()
	if it.lang.syntax != javascript || len(nodes) != 4 || !methods.has(nodes[2].text) || !nodes[3].isList('(') {
		return false
	}
	arguments := nodes[3].group.items()
	if len(arguments) < 2 || len(arguments[0].nodes()) != 1 || arguments[0].nodes()[0].kind != quoted {
		return false
	}
	// Without a handler it could be a request, which may change what the server holds.
	isHandler := nodes[2].is("use") || slices.ContainsFunc(arguments[len(arguments)-1].nodes(), func(n node) bool {
		return n.is("=>") || n.is("function")
	})
	path, _, _ := strings.Cut(arguments[0].nodes()[0].text, "\x00")
	if wildcard := strings.IndexAny(path, ":*?+{(["); wildcard >= 0 {
		path = path[:wildcard]
	}
	return isHandler && strings.HasPrefix(path, "/") && !strings.Contains(old.src, strings.TrimRight(path, "/")) &&
		it.findCall(it.lang.skips, it.head, it.to) < 0 && it.findCall(it.lang.mocks, it.head, it.to) < 0
}

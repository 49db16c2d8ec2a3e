// Package sets turns the lists that the gates gather, such as paths and commits, into sets.
package sets

// Of returns the set of some items.
func Of(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

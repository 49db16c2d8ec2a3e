package testfiles

import (
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// A place is the path of a folder, as its segments. The root has none.
type place []string

func placeOf(dir string) place {
	if dir = strings.Trim(dir, "/"); dir == "" || dir == "." {
		return nil
	}
	return strings.Split(dir, "/")
}

// describe returns patterns that match tail in each wanted place and in no unwanted one.
// They are as wide as that allows, so that they also cover the packages that come later.
// The places are relative to prefix, which is empty or ends with a slash.
func describe(prefix, tail string, wanted, unwanted []place) (patterns []string) {
	if len(wanted) == 0 {
		return nil
	}
	if len(unwanted) == 0 {
		return []string{prefix + "**/" + tail}
	}
	wantedBelow, isWantedHere := byFirstSegment(wanted)
	unwantedBelow, _ := byFirstSegment(unwanted)
	if isWantedHere {
		patterns = append(patterns, prefix+tail)
	}
	var free []string
	for _, name := range slices.Sorted(maps.Keys(wantedBelow)) {
		if escaped := pattern.Escape(name); len(unwantedBelow[name]) == 0 && !strings.ContainsAny(name, "{,}") {
			free = append(free, escaped)
		} else {
			patterns = append(patterns, describe(prefix+escaped+"/", tail, wantedBelow[name], unwantedBelow[name])...)
		}
	}
	const mostChoices = 8
	for names := range slices.Chunk(free, mostChoices) {
		choice := strings.Join(names, ",")
		if len(names) > 1 {
			choice = "{" + choice + "}"
		}
		patterns = append(patterns, prefix+choice+"/**/"+tail)
	}
	return patterns
}

// byFirstSegment groups places by the folder that they start with, and takes that off.
func byFirstSegment(places []place) (below map[string][]place, hasRoot bool) {
	below = map[string][]place{}
	for _, p := range places {
		if len(p) == 0 {
			hasRoot = true
		} else {
			below[p[0]] = append(below[p[0]], p[1:])
		}
	}
	return below, hasRoot
}

package planfile

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/plancore"
)

// A Kind says what a file is.
type Kind string

// The kinds of file.
const (
	OtherFile Kind = ""
	PlanFile  Kind = "plan"
	SweepFile Kind = "sweep"
)

// MayBePlan reports whether Check needs to see a file's content: a JSON file
// with "plan" or "sweep" in its own name or its folder's, that is not a test's
// sample. The name is relative to the repository, with forward slashes.
func MayBePlan(name string) bool {
	name = strings.ToLower(name)
	if path.Ext(name) != ".json" {
		return false
	}
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains([]string{"testdata", "fixtures", "__fixtures__", "node_modules"}, folder) {
			return false
		}
	}
	end := path.Base(path.Dir(name)) + "/" + path.Base(name)
	return strings.Contains(end, "plan") || strings.Contains(end, "sweep")
}

// Check says whether a file is a plan or a sweep, even with broken JSON, and
// what is wrong with it. Another tool's plan.json is an OtherFile without
// problems. The data are the file's bytes, in any encoding that has a mark.
func Check(name string, data []byte, rules plancore.Rules) (Kind, plancore.Problems) {
	if !MayBePlan(name) {
		return OtherFile, nil
	}
	text := textfile.Decode(data)
	kind := Recognise(name, text)
	var file interface {
		Validate(plancore.Rules) plancore.Problems
	}
	var err error
	switch kind {
	case PlanFile:
		file, err = plancore.Parse(text)
	case SweepFile:
		file, err = plancore.ParseSweep(text)
	default:
		return OtherFile, nil
	}
	if err != nil {
		return kind, plancore.Problems{{Message: err.Error()}}
	}
	return kind, file.Validate(rules)
}

// Recognise tells a file's kind from keys that other formats do not have
// together. The default names need less, so that a first draft is caught too.
func Recognise(name string, text []byte) Kind {
	base := strings.ToLower(path.Base(name))
	has := func(key string) bool { return mentionsKey(text, key) }
	if textfile.CheckJSON(text) == nil {
		root := gjson.ParseBytes(text)
		has = func(key string) bool { return root.IsObject() && root.Get(key).Exists() }
	}
	repo, gate := has("repo"), has("gate")
	switch {
	case has("tickets") && (repo || gate || base == "plan.json" && mentionsKey(text, "scope")):
		return PlanFile
	case has("targetGlob") || has("scopePerTarget"),
		has("operation") && (gate || bytes.Contains(text, []byte("{target}"))),
		has("targets") && repo && gate,
		base == "sweep.json" && repo && (gate || has("operation")):
		return SweepFile
	case base == "plan.json" && repo && gate:
		return PlanFile
	}
	return OtherFile
}

// mentionsKey finds a key at any depth, quoted in any way, in text that may not be JSON.
func mentionsKey(text []byte, key string) bool {
	for {
		before, after, found := bytes.Cut(text, []byte(key))
		if !found {
			return false
		}
		startsWord := len(before) == 0 || strings.IndexByte("\"'{, \t\n", before[len(before)-1]) >= 0
		if startsWord && bytes.HasPrefix(bytes.TrimLeft(after, "\"' "), []byte(":")) {
			return true
		}
		text = after
	}
}

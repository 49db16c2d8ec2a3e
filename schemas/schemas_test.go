// Package schemas_test holds the JSON Schemas to the validators that they describe.
package schemas_test

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/plancore"
)

// A format is a schema, a document that uses every key, and the validator.
type format struct {
	name, sample string
	accepts      func(document string) bool
	// validatorOnly holds the paths at which some rule is beyond a schema, and
	// schemaOnly those at which the validator forgives more.
	validatorOnly, schemaOnly []string
}

const header = `"repo": ".", "base": "main", "gate": {"build": "npm run build", "test": "npm test"}, "caps": {"claude": 2}, "prosecution": {"dryPasses": 2}`

var formats = []format{
	{
		name: "plan",
		sample: `{` + header + `, "concurrencyCap": 2, "tickets": [{"id": "A", "title": "a", "body": "a", "scope": ["a"], "rails": ["b"],
			"edges": [{"to": "B", "contract": "c"}], "tier": "mid", "pool_hint": "auto", "duration": 1}, {"id": "B", "title": "b", "body": "b", "scope": ["b"]}]}`,
		accepts: func(document string) bool {
			plan, err := plancore.Parse([]byte(document))
			return err == nil && len(plan.Validate(plancore.Rules{AnyGate: true})) == 0
		},
		validatorOnly: []string{"base", "tickets.0.edges.0.to", "tickets.1", "tickets.1.id"},
		schemaOnly:    []string{"gate.build", "gate.test"},
	},
	{
		name:   "sweep",
		sample: `{` + header + `, "operation": "Tidy {target}", "targets": ["a"], "targetGlob": "*.js", "scopePerTarget": ["{target}"], "tier": "mid", "pool_hint": "auto"}`,
		accepts: func(document string) bool {
			sweep, err := plancore.ParseSweep([]byte(document))
			return err == nil && len(sweep.Validate(plancore.Rules{AnyGate: true})) == 0
		},
		validatorOnly: []string{"base", "targets.0"},
		schemaOnly:    []string{"gate.build", "gate.test", "targetGlob"},
	},
	{
		name:   "settings",
		sample: `{"depthThreshold": 1, "bytesThreshold": 1, "gates": ["make"], "models": [{"agent": "claude", "name": "opus", "tier": "mid", "pool": "claude"}]}`,
		accepts: func(document string) bool {
			_, err := settings.Parse([]byte(document))
			return err == nil
		},
		schemaOnly: []string{"gates"},
	},
}

// probes are tried at every path; the empty one removes the value.
var probes = strings.Split(`|0|-1|3|1.5|true|[]|{}|[1]|["a"]|""|" "|"x"|"a b"|"-a"|"a..b"|"a.lock"|"**/*"|"../a"|"./a"|"/a"|"a//b"|".git/**"|"a/"|`+
	`"app/[id]/é.tsx"|"{target}"|"cheap"|"frontier"|"gemini"|"claude"|"claude-gpt"|"gpt-oss"|"codex"|"agy"`, "|")

func TestSchemasAgreeWithTheValidators(t *testing.T) {
	for _, f := range formats {
		fits := load(t, f.name)
		if !fits(f.sample) || !f.accepts(f.sample) {
			t.Fatalf("%s: the sample is refused", f.name)
		}
		for _, path := range paths(gjson.Parse(f.sample), "") {
			for _, probe := range probes {
				document, _ := sjson.Delete(f.sample, path)
				if probe != "" {
					document, _ = sjson.SetRaw(f.sample, path, probe)
				}
				bySchema, byValidator := fits(document), f.accepts(document)
				if bySchema && !byValidator && !slices.Contains(f.validatorOnly, path) || byValidator && !bySchema && !slices.Contains(f.schemaOnly, path) {
					t.Errorf("%s with %s = %s: the schema says %v and the validator %v", f.name, path, probe, bySchema, byValidator)
				}
			}
		}
	}
}

func TestExamplesFitTheirSchemas(t *testing.T) {
	for _, name := range []string{"plan", "sweep"} {
		if !load(t, name)(read(t, "../examples/"+name+".json")) {
			t.Errorf("examples/%s.json does not fit", name)
		}
	}
}

func TestSettingsSchemaStatesTheDefaults(t *testing.T) {
	properties, want := gjson.Get(read(t, "settings.schema.json"), "properties"), settings.Default().Thresholds
	if properties.Get("depthThreshold.default").Int() != want.Depth || properties.Get("bytesThreshold.default").Int() != want.Bytes {
		t.Errorf("the defaults are %+v", want)
	}
}

// paths lists every value within a document.
func paths(value gjson.Result, prefix string) (all []string) {
	if value.Type != gjson.JSON {
		return nil
	}
	for key, child := range value.ForEach {
		path := prefix + key.Str
		if value.IsArray() {
			path = prefix + strconv.Itoa(int(key.Num))
		}
		all = append(append(all, path), paths(child, path+".")...)
	}
	return all
}

func load(t *testing.T, name string) (fits func(document string) bool) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(read(t, name+".schema.json")), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	return func(document string) bool { return resolved.Validate(gjson.Parse(document).Value()) == nil }
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

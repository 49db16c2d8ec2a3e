// Package datafile reads YAML, TOML and JSON files into the same Go types.
package datafile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/pretty"
	"go.yaml.in/yaml/v3"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// Unmarshal reads a file, in the format that the end of its name gives, into a value with json tags. JSON may have
// comments. An empty file sets nothing.
func Unmarshal(name string, content []byte, into any) error {
	content = textfile.Decode(content)
	if len(bytes.TrimSpace(content)) == 0 {
		return nil
	}
	var tree any
	var err error
	switch strings.ToLower(path.Ext(name)) {
	case ".yml", ".yaml":
		err = yaml.Unmarshal(content, &tree)
	case ".toml":
		err = toml.Unmarshal(content, &tree)
	default:
		return json.Unmarshal(pretty.Spec(content), into)
	}
	if err != nil {
		return err
	}
	asJSON, err := json.Marshal(withTextKeys(tree))
	if err != nil {
		return err
	}
	return json.Unmarshal(asJSON, into)
}

// withTextKeys turns the keys that YAML reads as numbers or truth values into text, which JSON requires.
func withTextKeys(tree any) any {
	switch node := tree.(type) {
	case map[any]any:
		object := make(map[string]any, len(node))
		for key, value := range node {
			object[fmt.Sprint(key)] = withTextKeys(value)
		}
		return object
	case map[string]any:
		for key, value := range node {
			node[key] = withTextKeys(value)
		}
	case []any:
		for i, value := range node {
			node[i] = withTextKeys(value)
		}
	}
	return tree
}

// Package edit changes .adlc/gatehouse.json for our commands. It keeps the
// person's formatting, and leaves a receipt.
package edit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/jsonedit"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// A Draft is the settings file while it is being changed.
type Draft struct {
	Before   []byte            // the file as it was read, or nil if there was none
	Settings settings.Settings // what Before means

	text    string
	changed bool
}

// Load reads the settings of the project at root. It refuses ones that cannot be understood.
func Load(root string) (*Draft, error) {
	data, err := textfile.ReadBytes(filepath.Join(root, settings.File))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parse(data)
}

func parse(data []byte) (*Draft, error) {
	configured, err := settings.Parse(data)
	if err != nil {
		return nil, err
	}
	d := &Draft{Before: data, Settings: configured, text: string(textfile.Decode(data))}
	if strings.TrimSpace(d.text) == "" {
		d.text = "{}\n"
	}
	return d, nil
}

// Update loads the settings under a lock, calls change, and writes the result if
// it differs. A change that loosens must be a personal act, and record itself.
func Update(repo *git.Repo, act receipt.Act, change func(*Draft) error) error {
	path := repo.Abs(settings.File)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	release, err := lockfile.File(path)
	if err != nil {
		return err
	}
	defer release()
	d, err := Load(repo.Root)
	if err != nil {
		return err
	}
	if err := change(d); err != nil || !d.changed {
		return err
	}
	return act.Write(repo, path, d.Bytes())
}

// Bytes returns the file as it now stands.
func (d *Draft) Bytes() []byte { return []byte(d.text) }

// Has reports whether the file has a key, in any spelling that the settings accept.
func (d *Draft) Has(key string) bool { return d.value(key).Exists() }

// value returns the member that counts, which is the last of that name that is not null.
func (d *Draft) value(key string) (found gjson.Result) {
	for _, field := range textfile.FieldsOf(jsonedit.New(d.text).Get("")) {
		if textfile.SameName(field.Name, key) && (field.Value.Type != gjson.Null || !found.Exists()) {
			found = field.Value
		}
	}
	return found
}

// List returns the strings under a key, as they are written.
func (d *Draft) List(key string) []string {
	items, _ := textfile.Strings(d.value(key)) // Load has checked the lists.
	return items
}

// SetString gives a key a string as its value.
func (d *Draft) SetString(key, text string) { d.replace(d.ensure(key), canonjson.Quote(text)) }

// lineWidth is the width at which Prettier breaks a list into lines.
const lineWidth = 80

// SetList gives a key a list as its value. A list that had a line for each item keeps
// that form. Any other stays on one line while it fits.
func (d *Draft) SetList(key string, items []string) {
	if d.value(key).IsArray() && slices.Equal(d.List(key), items) {
		return
	}
	old := d.ensure(key)
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = canonjson.Quote(item)
	}
	list := "[" + strings.Join(quoted, ", ") + "]"
	lead := d.text[strings.LastIndexByte(d.text[:old.Index], '\n')+1 : old.Index]
	indent := lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
	isTooLong := len(lead)+len(list)+len(",") > lineWidth && indent != ""
	if len(items) > 0 && (isTooLong || strings.Contains(old.Raw, "\n")) {
		newline := "\n"
		if strings.Contains(d.text, "\r\n") {
			newline = "\r\n"
		}
		// The key is one level deep, so its indentation is also the file's unit.
		itemStart := newline + indent + indent
		list = "[" + itemStart + strings.Join(quoted, ","+itemStart) + newline + indent + "]"
	}
	d.replace(old, list)
}

// ensure adds a key that is missing, and returns its value.
func (d *Draft) ensure(key string) gjson.Result {
	if !d.Has(key) {
		doc := jsonedit.New(d.text)
		doc.Add("", key, "null")
		d.text = doc.String()
	}
	return d.value(key)
}

func (d *Draft) replace(old gjson.Result, raw string) {
	d.text = d.text[:old.Index] + raw + d.text[old.Index+len(old.Raw):]
	d.changed = d.changed || raw != old.Raw
}

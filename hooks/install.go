package hooks

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/jsonedit"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// ConfigPath returns the file that holds our entries for a client, with
// slashes: relative to the repository's root, or with user to the home folder.
func ConfigPath(client Client, user bool) string {
	if user {
		return layoutOf(client).user
	}
	return layoutOf(client).project
}

// Install returns a client's settings with our entries as they should be, and
// all else untouched. Empty settings give a new file.
func Install(client Client, settings []byte) ([]byte, error) {
	return install(client, settings, entries(client, false))
}

// InstallForUser is [Install] for the settings in the user's home folder.
func InstallForUser(client Client, settings []byte) ([]byte, error) {
	return install(client, settings, entries(client, true))
}

func install(client Client, settings []byte, wanted []entry) ([]byte, error) {
	settings = textfile.Decode(settings) // clients read only UTF-8
	doc, err := load(client, settings)
	if err != nil {
		return nil, err
	}
	if isCurrent(client, doc, wanted) {
		return settings, nil
	}
	removeOurs(client, doc)
	return add(client, doc, wanted)
}

func add(client Client, doc *jsonedit.Doc, entries []entry) ([]byte, error) {
	l := layoutOf(client)
	if l.flat && !doc.Get("version").Exists() {
		doc.Add("", "version", "1")
	}
	if !doc.Get(l.root).Exists() {
		doc.Add("", l.root, "{}")
	}
	if !doc.Get(l.root).IsObject() {
		return nil, fmt.Errorf("%q is not an object", l.root)
	}
	for _, e := range entries {
		path := l.root + "." + e.event
		if !doc.Get(path).Exists() {
			doc.Add(l.root, e.event, "[]")
		}
		if !doc.Get(path).IsArray() {
			return nil, fmt.Errorf("%q is not a list", path)
		}
		doc.Add(path, "", e.json)
	}
	return []byte(doc.String()), nil
}

// Uninstall returns a client's settings without our entries, or nil if nothing
// else was in them.
func Uninstall(client Client, settings []byte) ([]byte, error) {
	if !strings.Contains(string(settings), program.Name) {
		return settings, nil
	}
	doc, err := open(client, textfile.Decode(settings))
	if err != nil {
		return nil, err
	}
	if !removeOurs(client, doc) {
		return settings, nil
	}
	if rest := strings.Join(strings.Fields(doc.String()), ""); rest == "{}" || rest == `{"version":1}` {
		return nil, nil
	}
	return []byte(doc.String()), nil
}

// SessionSettings returns settings that guard one headless session, such as
// those for Claude Code's --settings flag, which no settings file can switch
// off. binary is the path of agb-hook, quoted for the shell.
func SessionSettings(client Client, binary string) []byte {
	base := "{}"
	if client == Claude {
		base = `{"disableAllHooks":false}`
	}
	run := script{binary, "& " + binary}
	entries := calls(client, run, run, run)
	settings, _ := add(client, jsonedit.New(base), entries) // Only a person's settings can make it fail.
	return pretty.Ugly(settings)
}

// An Entry is one of our hooks as it stands in a client's settings.
type Entry struct {
	Event   string // the client's name for it
	Phase   Phase
	Matcher string
	Command string // for sh -c

	path     string // of the hook in the document
	identity string // all that decides whether and how it runs
	posix    string // the same, without its form for PowerShell
}

// Matches reports whether the entry runs for a tool.
func (e Entry) Matches(tool string) bool {
	if names, found := strings.CutPrefix(e.Matcher, allBut); found { // Go's expressions have no look-ahead.
		return !slices.Contains(strings.Split(strings.TrimSuffix(names, allButEnd), "|"), tool)
	}
	matched, _ := regexp.MatchString("^(?:"+e.Matcher+")$", tool) // A broken matcher matches nothing.
	return matched || e.Matcher == "" || e.Matcher == "*"
}

// MissingEvents returns the client's events for which [Install] writes an entry, and installed has none.
func MissingEvents(client Client, installed []Entry) []string {
	var missing []string
	for _, wanted := range entries(client, false) {
		if !slices.ContainsFunc(installed, func(e Entry) bool { return e.Event == wanted.event }) {
			missing = append(missing, wanted.event)
		}
	}
	return missing
}

// Installed returns our hooks in a client's settings. It fails on settings
// that the client would not load.
func Installed(client Client, settings []byte) ([]Entry, error) {
	doc, err := load(client, settings)
	if err != nil {
		return nil, err
	}
	return ours(client, doc), nil
}

func ours(client Client, doc *jsonedit.Doc) []Entry {
	var found []Entry
	l := layoutOf(client)
	for event, groups := range doc.Get(l.root).ForEach {
		if !groups.IsArray() {
			continue
		}
		for i, group := range groups.Array() {
			path := l.root + "." + gjson.Escape(event.Str) + "." + strconv.Itoa(i)
			found = append(found, oursInGroup(l, event.Str, path, group)...)
		}
	}
	return found
}

func oursInGroup(l layout, event, path string, group gjson.Result) []Entry {
	var found []Entry
	list := group.Get("hooks").Array()
	if l.isFlat(event) {
		list = []gjson.Result{group}
	} else if !group.Get("hooks").IsArray() {
		return nil
	}
	for i, hook := range list {
		e := Entry{
			Phase: phaseOf(event), Matcher: group.Get("matcher").Str, Command: commandOf(hook),
			Event: event, path: path,
		}
		if !runsProgram(e.Command) {
			continue
		}
		if !l.isFlat(event) {
			e.path += ".hooks." + strconv.Itoa(i)
		}
		inGroup := event + members(group, "")
		e.identity, e.posix = inGroup+members(hook, ""), inGroup+members(hook, l.windowsKey)
		found = append(found, e)
	}
	return found
}

// members spells an entry without its list of hooks and the key leftOut, the same
// however the file is laid out and escaped.
func members(object gjson.Result, leftOut string) string {
	var all []string
	object.ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == leftOut:
		case value.Type == gjson.String:
			all = append(all, strconv.Quote(key.Str)+strconv.Quote(value.Str))
		case key.Str != "hooks":
			all = append(all, strconv.Quote(key.Str)+string(pretty.Ugly([]byte(value.Raw))))
		}
		return true
	})
	slices.Sort(all)
	return "{" + strings.Join(all, ",") + "}"
}

// isCurrent reports whether our hooks in doc are the wanted ones.
func isCurrent(client Client, doc *jsonedit.Doc, wanted []entry) bool {
	var have, want []string
	for _, e := range ours(client, doc) {
		if isReplaceable(e.Command) {
			have = append(have, e.identity)
		}
	}
	for _, e := range wanted {
		want = append(want, oursInGroup(layoutOf(client), e.event, "", gjson.Parse(e.json))[0].identity)
	}
	slices.Sort(have)
	slices.Sort(want)
	return slices.Equal(have, want)
}

// removeOurs deletes our hooks, and whatever that leaves empty.
func removeOurs(client Client, doc *jsonedit.Doc) (removed bool) {
	for _, e := range slices.Backward(ours(client, doc)) {
		if !isReplaceable(e.Command) {
			continue
		}
		removed = true
		for path := e.path; ; {
			doc.Delete(path)
			dot := strings.LastIndexByte(path, '.')
			if dot < 0 || len(pretty.Ugly([]byte(doc.Get(path[:dot]).Raw))) > len("[]") {
				break
			}
			path = strings.TrimSuffix(path[:dot], ".hooks") // a group goes with its last hook
		}
	}
	return removed
}

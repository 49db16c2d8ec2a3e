package hooks

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/patch"
)

// pathKeys are the names under which tools take the file that they change.
func pathKeys() []string {
	return []string{
		"file_path", "notebook_path", "path", "TargetFile", "filePath", "target_file", "target_notebook",
		"notebookPath", "targetPath", "directoryPath", "AbsolutePath", "relative_path",
	}
}

func (e *Event) readEdits(action action, args *object) error {
	if action == moves {
		from := args.text("source", "source_path", "old_path", "oldPath", "from", "path")
		to := args.text("destination", "destination_path", "new_path", "newPath", "to")
		if from == "" || to == "" {
			return errors.New("the source or the destination is missing")
		}
		e.Edits = []Edit{{Path: resolve(e.Dir, from), Remove: true}, {Path: resolve(e.Dir, to)}}
		return args.err
	}
	// Every path given is judged, since we cannot know which the client prefers.
	for _, key := range pathKeys() {
		if path := args.text(key); path != "" {
			edit := Edit{Path: resolve(e.Dir, path), Remove: action == removes}
			if !edit.Remove && !strings.Contains(e.Tool, "append") {
				edit.apply = args.rewrite
			}
			e.Edits = append(e.Edits, edit)
		}
	}
	if len(e.Edits) == 0 && args.err == nil {
		return errors.New("the file's path is missing")
	}
	return args.err
}

// geminiMayGuess reports whether Gemini CLI may write another file than the one
// named. It drops a leading @, decodes %20 and the like, and searches the
// workspace for a file to edit that is not where a relative path says.
func (e *Event) geminiMayGuess(args *object) bool {
	path := args.text("file_path")
	if strings.HasPrefix(path, "@") || strings.ContainsAny(path, "%\x00") {
		return true
	}
	if args.text("old_string") == "" || filepath.IsAbs(path) {
		return false
	}
	_, err := os.Stat(resolve(e.Dir, path))
	return err != nil
}

func patchText(input gjson.Result, args *object) string {
	if input.Type == gjson.String {
		return input.Str
	}
	return args.get("command", "input", "patch").Str
}

func (e *Event) readPatch(text string) error {
	files, err := patch.Parse(text)
	for _, file := range files {
		path := resolve(e.Dir, file.Path)
		moveTo := resolve(e.Dir, file.MoveTo)
		switch {
		case file.Op == patch.Delete:
			e.Edits = append(e.Edits, Edit{Path: path, Remove: true})
		case moveTo != "" && moveTo != path:
			e.Edits = append(e.Edits, Edit{Path: path, Remove: true}, Edit{Path: moveTo})
		default:
			e.Edits = append(e.Edits, Edit{Path: path, apply: file.Apply})
		}
	}
	return err
}

// rewrite applies a tool's arguments to a file: new content, one replacement,
// or a list of them.
func (o *object) rewrite(content []byte) ([]byte, bool) {
	if whole := o.get("content", "contents", "file_text", "CodeContent"); whole.Type == gjson.String {
		return []byte(whole.Str), o.get("mode").Str != "append"
	}
	list := o.get("edits", "ReplacementChunks")
	if !list.IsArray() {
		return o.replace(content)
	}
	for _, item := range list.Array() {
		var known bool
		if content, known = newObject(item).replace(content); !known {
			return nil, false
		}
	}
	return content, true
}

func (o *object) replace(content []byte) ([]byte, bool) {
	from := o.get("old_string", "old_str", "oldText", "oldString", "TargetContent")
	to := o.get("new_string", "new_str", "newText", "newString", "ReplacementContent")
	if from.Type != gjson.String || to.Type != gjson.String {
		return nil, false
	}
	if from.Str == "" { // creates the file
		return []byte(to.Str), len(bytes.TrimSpace(content)) == 0
	}
	// Clients match LF text against a CRLF file, and keep the file's endings.
	if !bytes.Contains(content, []byte(from.Str)) {
		from.Str, to.Str = strings.ReplaceAll(from.Str, "\n", "\r\n"), strings.ReplaceAll(to.Str, "\n", "\r\n")
	}
	found := bytes.Count(content, []byte(from.Str))
	replacesAll := o.get("replace_all", "allow_multiple", "AllowMultiple", "expected_replacements").Bool()
	if found == 0 || (found > 1 && !replacesAll) {
		return nil, false
	}
	return bytes.ReplaceAll(content, []byte(from.Str), []byte(to.Str)), true
}

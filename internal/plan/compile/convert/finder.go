package convert

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// A finder recognises a repository's files in Markdown.
type finder struct {
	Repo
	known   map[string]bool     // tracked files and their folders
	byName  map[string][]string // tracked files by their last segment
	foreign string              // where the repository was for the document's author
	unsure  bool                // foreign may be a folder within it
}

func newFinder(repo Repo, document string) *finder {
	f := &finder{Repo: repo, known: map[string]bool{}, byName: map[string][]string{}}
	for _, file := range repo.Files {
		f.byName[path.Base(file)] = append(f.byName[path.Base(file)], file)
		for ; file != "." && !f.known[file]; file = path.Dir(file) {
			f.known[file] = true
		}
	}
	var links []string
	for _, m := range marked().FindAllStringSubmatch(document, -1) {
		if file := linkedFile(m[2]); file != "" {
			links = append(links, file)
		}
	}
	if f.foreign = f.guessRoot(links); f.foreign == "" {
		f.foreign, f.unsure = commonFolder(links), true
	}
	return f
}

// guessRoot returns the start of the document's file:// links after which most of
// their segments are known in the repository, or which ends in its name.
func (f *finder) guessRoot(links []string) (root string) {
	score := map[string]int{}
	for _, link := range links {
		segments := strings.Split(link, "/")
		for start := 1; start < len(segments); start++ {
			prefix := strings.Join(segments[:start], "/") + "/"
			if segments[start-1] == filepath.Base(f.Root) {
				score[prefix]++
			}
			for end := start + 1; end <= len(segments) && f.known[strings.Join(segments[start:end], "/")]; end++ {
				score[prefix] += 2
			}
			if score[prefix] > score[root] {
				root = prefix
			}
		}
	}
	return root
}

func commonFolder(files []string) (folder string) {
	for i, file := range files {
		if i == 0 {
			folder, _ = path.Split(file)
		}
		for !strings.HasPrefix(file, folder) {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return folder
}

// linkedFile returns the absolute path of a link that has one, or "".
func linkedFile(address string) string {
	rest, ok := strings.CutPrefix(strings.Trim(address, "<> "), "file://")
	if !ok && !strings.HasPrefix(rest, "/") {
		return ""
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	return "/" + strings.TrimLeft(cleanPath(rest), "/")
}

// linked returns the path that a link stands for, or "" for one to the web.
func (f *finder) linked(label, address string) string {
	label = cleanPath(strings.Trim(label, "` "))
	file := linkedFile(address)
	switch {
	case strings.Contains(label, "*"):
		return label
	case file == "":
		return f.relative(label, address)
	}
	for _, root := range []string{"/" + strings.Trim(filepath.ToSlash(f.Root), "/") + "/", f.foreign} {
		switch {
		case root == "" || len(file) <= len(root) || !strings.EqualFold(file[:len(root)], root):
		case root != f.foreign || !f.unsure:
			return pattern.Escape(file[len(root):])
		case !strings.Contains(label, "/"): // Only the end of the path is certain.
			return "**/" + pattern.Escape(file[len(root):])
		}
	}
	if root := f.guessRoot([]string{file}); root != "" { // The document may link to several checkouts.
		return pattern.Escape(file[len(root):])
	}
	if file != "" && !strings.Contains(label, "/") {
		return "**/" + pattern.Escape(path.Base(file))
	}
	return label
}

// relative reads a link that is relative to the document. Authors also write such
// links from the repository's root, and move documents, so it takes the reading
// under which the file, or else its folder, exists.
func (f *finder) relative(label, address string) string {
	target, err := url.Parse(cleanPath(strings.Trim(address, "<> ")))
	if err != nil || target.Scheme != "" || target.Path == "" {
		return ""
	}
	fromRoot := strings.TrimPrefix(path.Clean("/"+target.Path), "/")
	readings := []string{fromRoot}
	if beside := path.Join(f.Folder, target.Path); filepath.IsLocal(beside) && f.Folder != "" {
		if readings = append(readings, beside); strings.HasPrefix(target.Path, "..") {
			slices.Reverse(readings)
		}
	}
	if strings.Contains(label, "/") && strings.HasSuffix("/"+fromRoot, "/"+path.Base(label)) && looksLikeFile(label) {
		readings = append(readings, label)
	}
	at := slices.IndexFunc(readings, f.has)
	if at < 0 {
		at = max(0, slices.IndexFunc(readings, func(file string) bool { return f.has(path.Dir(file)) }))
	}
	return pattern.Escape(readings[at])
}

// has reports whether the repository tracks a file or folder.
func (f *finder) has(name string) bool { return f.known[strings.TrimSuffix(name, "/")] }

// isNewCode reports whether a path is a file that someone has yet to write, and is neither a test nor a document.
func (f *finder) isNewCode(name string) bool {
	return !f.has(name) && !slices.Contains([]string{"", ".md"}, path.Ext(name)) && !testPath().MatchString(name)
}

// listed is listedPaths for Markdown, where links and code spans mark the files.
func (f *finder) listed(value string) (paths []string) {
	inList, end := true, 0
	for _, at := range marked().FindAllStringIndex(value, -1) {
		m := marked().FindStringSubmatch(value[at[0]:at[1]])
		name := cleanPath(m[3])
		if m[3] == "" {
			name = f.linked(m[1], m[2])
		}
		// Once the list ends, a code span may be a remark's, as in "adds `parse()`".
		inList, end = paths == nil || inList && listGap().MatchString(value[end:at[0]]), at[1]
		if name = f.inRepo(name); name != "" && (inList || f.known[name] || looksLikeFile(name)) {
			paths = append(paths, name)
		}
	}
	if paths == nil {
		return f.listedPlainly(value)
	}
	for _, name := range listedPaths(marked().ReplaceAllString(value, " ")) {
		if looksLikeFile(name) && !strings.Contains(name, " ") {
			paths = append(paths, name)
		}
	}
	return paths
}

func (f *finder) listedPlainly(value string) (paths []string) {
	names := listedPaths(value)
	// Among files, and with no remark that it could be part of, any word is one.
	onlyFiles := slices.ContainsFunc(names, looksLikeFile) && !remark().MatchString(value)
	for _, name := range names {
		name = f.inRepo(name)
		mayBeFile := onlyFiles && name != "etc" && name != ""
		isWord := (mayBeFile || strings.ContainsAny(name, "/.*")) && !strings.Contains(name, " ")
		if isWord || f.known[name] || looksLikeFile(name) && !strings.Contains(path.Dir(name), " ") {
			paths = append(paths, name)
		} else {
			paths = append(paths, f.named(name)...)
		}
	}
	return paths
}

// inRepo makes an absolute path in the repository relative.
func (f *finder) inRepo(name string) string {
	return strings.TrimPrefix(name, filepath.ToSlash(f.Root)+"/")
}

// named returns the files that a task's text names, other than to spare them. A
// folder counts only if it comes before any file.
func (f *finder) named(text string) (paths []string) {
	expectsFile := true
	for _, m := range markedOrWord().FindAllStringSubmatch(handsOff().ReplaceAllString(text, " "), -1) {
		name := cleanPath(cmp.Or(m[3], trimWord(m[0])))
		if m[2] != "" {
			name = f.linked(m[1], m[2])
		}
		name = f.inRepo(name)
		before := len(paths)
		isFolder := strings.HasSuffix(name, "/") || strings.HasSuffix(name, "*")
		switch namesakes := f.byName[name]; {
		case isCommand(name) && !f.known[name], isFolder && len(paths) > 0:
		case f.known[name] && (strings.ContainsAny(name, "/.") || looksLikeFile(name)):
			paths = append(paths, name)
		case m[3] != "" && f.known[path.Dir(name)] && !strings.ContainsAny(name, ` :<>="'`):
			paths = append(paths, name)
		case !looksLikeFile(name):
		case strings.Contains(name, "/") || m[2] != "":
			paths = append(paths, f.completed(name))
		case len(namesakes) <= 1 && expectsFile:
			paths = append(paths, f.completed(name))
		}
		continuesList := expectsFile && listGap().MatchString(m[0])
		expectsFile = beforeFile().MatchString(m[0]) || len(paths) > before || continuesList
	}
	return paths
}

// completed returns the one tracked file whose path ends in name, or else name.
func (f *finder) completed(name string) string {
	top, _, _ := strings.Cut(name, "/")
	matches := slices.DeleteFunc(slices.Clone(f.byName[path.Base(name)]), func(file string) bool {
		return !strings.HasSuffix(file, "/"+name)
	})
	if f.known[top] || len(matches) != 1 {
		return name
	}
	return pattern.Escape(matches[0])
}

// isCommand tells "node src/a.js" from "src/my file.js".
func isCommand(code string) bool {
	first, rest, hasSpace := strings.Cut(code, " ")
	return hasSpace && (!strings.Contains(first, "/") || strings.Contains(first, ".") || rest == "" || rest[0] == '-')
}

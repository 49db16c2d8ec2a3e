package convert

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

var (
	// marked is a link, with its label and address, or a code span.
	marked    = lazily("\\[((?:[^\\[\\]]|\\[[^\\]]*\\])*)\\]\\(((?:[^()]|\\([^()]*\\))*)\\)|`([^`]+)`")
	remark    = lazily(`\s+\([^)]*\)(\s|$)|\s+[-–—#]\s.*|:\s.*`)
	lineRange = lazily(`(:\d+([-:]\d+)?|#L\d+.*)$`)
	handsOff  = lazily(`(?i)\b(do not|don't|never|must not|without) (touch|chang|modify|edit).*?(\.\s|;|$)`)
	extension = lazily(`[^/.]\.[A-Za-z][A-Za-z0-9]{0,9}$|/\.\w+$`)
	// commonFile is a name that is a file's even with no folder before it.
	commonFile = lazily(`^([\w*-][\w.*-]*\.([cm]?[jt]s|[jt]sx|jsonc?|py|go|mod|rs|rb|java|kts?|swift|c|cc|cpp|h|hpp|cs|php|sh|sql|` +
		`s?css|html|vue|svelte|mdx?|rst|txt|toml|ya?ml|xml|ini|cfg|gradle|proto|prisma|tf|dart|exs?|lua)|Dockerfile|Makefile|\.gitignore|\.env\.\w+)$`)
	product = lazily(`(?i)^(node|next|nuxt|vue|react|express|three|d3|chart|nest|alpine)\.js$`)
)

// listedPaths reads a value that is nothing but files, and perhaps remarks on them.
func listedPaths(value string) (paths []string) {
	if strings.HasPrefix(value, `["`) && gjson.Valid(value) {
		for _, item := range gjson.Parse(value).Array() {
			paths = append(paths, item.String())
		}
		return paths
	}
	for _, piece := range splitList(value) {
		piece = strings.TrimSpace(remark().ReplaceAllString(piece, " "))
		words := slices.DeleteFunc(strings.Fields(piece), func(word string) bool { return word == "and" || word == "&" })
		if len(words) > 1 && slices.ContainsFunc(words, func(word string) bool { return !looksLikeFile(trimWord(word)) }) {
			words = []string{strings.TrimPrefix(piece, "and ")} // one name with spaces
		}
		for _, word := range words {
			paths = append(paths, cleanPath(strings.Trim(strings.TrimSuffix(word, "."), "`\"'")))
		}
	}
	return paths
}

// splitList splits at separators that are outside braces and parentheses.
func splitList(value string) []string {
	depth := 0
	return strings.Split(strings.Map(func(r rune) rune {
		switch {
		case r == '{' || r == '(':
			depth++
		case r == '}' || r == ')':
			depth--
		case depth <= 0 && strings.ContainsRune(",;|", r):
			return '\n'
		}
		return r
	}, value), "\n")
}

func cleanPath(text string) string {
	return strings.TrimPrefix(strings.ReplaceAll(lineRange().ReplaceAllString(text, ""), `\`, "/"), "./")
}

// trimWord drops the punctuation and emphasis around a word in a sentence.
func trimWord(word string) string {
	word = strings.TrimRight(strings.TrimLeft(word, `("'“`), `.,;:!?)"'”`)
	if bold := strings.HasPrefix(word, "**") && strings.HasSuffix(word, "**"); bold && !strings.HasPrefix(word, "**/") {
		return trimWord(strings.Trim(word, "*"))
	}
	return word
}

// looksLikeFile judges by spelling alone, which is all there is for a new file.
func looksLikeFile(word string) bool {
	first, _, hasFolder := strings.Cut(word, "/")
	switch {
	case !hasFolder:
		return commonFile().MatchString(word) && !product().MatchString(word)
	case first == "" || first == ".." || strings.ContainsAny(first[:1], "@~$-") || strings.ContainsAny(word, ":<>=\"'"):
		return false
	case strings.Contains(strings.TrimPrefix(first, "."), "."): // a host, or two names as in a.js/b.js
		return false
	}
	return extension().MatchString(word) || strings.HasSuffix(word, "/") || strings.HasSuffix(word, "*")
}

// A finder recognises a repository's files in Markdown.
type finder struct {
	Repo
	known   map[string]bool     // tracked files and their folders
	byName  map[string][]string // tracked files by their last segment
	foreign string              // where the repository was for the document's author
}

func newFinder(repo Repo, document string) *finder {
	f := &finder{Repo: repo, known: map[string]bool{}, byName: map[string][]string{}}
	for _, file := range repo.Files {
		f.byName[path.Base(file)] = append(f.byName[path.Base(file)], file)
		for ; file != "." && !f.known[file]; file = path.Dir(file) {
			f.known[file] = true
		}
	}
	f.foreign = f.guessRoot(document)
	return f
}

// guessRoot returns the start of the document's file:// links after which most of
// their segments are known in the repository, or which ends in its name.
func (f *finder) guessRoot(document string) (root string) {
	score := map[string]int{}
	for _, m := range marked().FindAllStringSubmatch(document, -1) {
		segments := strings.Split(linkedFile(m[2]), "/")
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

// linkedFile returns the absolute path of a file:// address, or "".
func linkedFile(address string) string {
	rest, ok := strings.CutPrefix(strings.Trim(address, "<> "), "file://")
	if !ok {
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
	case file == "" && strings.Contains(address, ":"), strings.HasPrefix(address, "#"):
		return ""
	case file == "" && f.known[cleanPath(address)]:
		return cleanPath(address)
	case strings.Contains(label, "*"):
		return label
	}
	for _, root := range []string{"/" + strings.Trim(filepath.ToSlash(f.Root), "/") + "/", f.foreign} {
		if root != "" && len(file) > len(root) && strings.EqualFold(file[:len(root)], root) {
			return pattern.Escape(file[len(root):])
		}
	}
	return label
}

// listed is listedPaths for Markdown, where links and code spans mark the files.
func (f *finder) listed(value string) (paths []string) {
	for _, m := range marked().FindAllStringSubmatch(value, -1) {
		name := cleanPath(m[3])
		if m[3] == "" {
			name = f.linked(m[1], m[2])
		}
		// Past the first, a code span may be a remark's, as in "adds `parse()`".
		if name = f.inRepo(name); name != "" && (paths == nil || f.known[name] || looksLikeFile(name)) {
			paths = append(paths, name)
		}
	}
	if paths != nil {
		return paths
	}
	for _, name := range listedPaths(value) {
		name = f.inRepo(name)
		isWord := strings.ContainsAny(name, "/.*") && !strings.Contains(name, " ")
		if isWord || f.known[name] || looksLikeFile(name) && !strings.Contains(path.Dir(name), " ") {
			paths = append(paths, name)
		} else {
			paths = append(paths, f.mentioned(name)...)
		}
	}
	return paths
}

// inRepo makes an absolute path in the repository relative.
func (f *finder) inRepo(name string) string {
	return strings.TrimPrefix(name, filepath.ToSlash(f.Root)+"/")
}

// mentioned returns the files that a sentence names, other than to spare them.
func (f *finder) mentioned(text string) (paths []string) {
	add := func(name string) {
		name = f.inRepo(name)
		switch namesakes := f.byName[name]; {
		case f.known[name] && strings.ContainsAny(name, "/.") || slices.Contains(namesakes, name) && name != strings.ToLower(name):
		case len(namesakes) == 1 && strings.Contains(name, "."):
			name = namesakes[0]
		case !looksLikeFile(name):
			return
		}
		if _, err := pattern.Parse(name); err == nil && strings.Trim(name, "*/") != "" {
			paths = append(paths, name)
		}
	}
	text = marked().ReplaceAllStringFunc(handsOff().ReplaceAllString(text, " "), func(match string) string {
		switch m := marked().FindStringSubmatch(match); {
		case m[3] == "":
			add(f.linked(m[1], m[2]))
		case !strings.Contains(m[3], " ") || f.known[m[3]]: // Otherwise it is a command.
			add(cleanPath(m[3]))
		}
		return " "
	})
	for word := range strings.FieldsSeq(text) {
		add(cleanPath(trimWord(word)))
	}
	return paths
}

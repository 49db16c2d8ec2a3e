package convert

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// linkOrCode matches a link, with its label and address, or a code span.
const linkOrCode = "\\[((?:[^\\[\\]]|\\[[^\\]]*\\])*)\\]\\(((?:[^()]|\\([^()]*\\))*)\\)|`([^`]+)`"

var (
	marked       = lazily(linkOrCode)
	markedOrWord = lazily(linkOrCode + "|[^\\s`(][^\\s`]*")
	remark       = lazily(`\s+\([^)]*\)(\s|$)|\s+[-–—#]\s.*|:\s.*`)
	// lineNumbers follow a path, as in a.js:94,100 and a.js#L3-L5. The group is what comes next.
	lineNumbers = lazily(`(?::~?L?|#L)\d+(?:(?:[-–:C]|, ?)L?\d+)*\+?($|[\s,;|)]|\.(?:\s|$))`)
	// handsOff is a file that is to be spared, read or run, but not changed.
	handsOff = lazily(`(?i)\b(do not|don't|never|must not|without) (touch|chang|modify|edit).*?(\.\s|;|$)|` +
		`\b(leave|keep) \S+ (unchanged|untouched|alone|as it is)|` +
		`\b(per|see|run|like|using|following|mirroring|according to|based on|similar to|` +
		`(as|described|defined|specified|patterns?) (in|of|from)) (` + "`[^`]*`|\\[[^\\]]*\\]\\([^)]*\\)|[^\\s`]+)")
	// beforeFile is a word after which a name without a folder is a file to change.
	beforeFile = lazily(`(?i)^(add|create|update|edit|modify|extend|write|delete|remove|configure|in|to)$`)
	// listGap is what may stand between two files of a list.
	listGap   = lazily(`^([\s,;|&+*]|and|->|→|\([^)]*\))*$`)
	extension = lazily(`[^/.]\.[A-Za-z][A-Za-z0-9]{0,9}$|/\.\w+$`)
	// commonFile is a name that is a file's even with no folder before it.
	commonFile = lazily(`^([\w*-][\w.*-]*\.([cm]?[jt]s|[jt]sx|jsonc?|py|go|mod|rs|rb|java|kts?|swift|c|cc|cpp|h|hpp|` +
		`cs|php|sh|sql|s?css|html|vue|svelte|mdx?|rst|txt|toml|ya?ml|xml|ini|cfg|gradle|proto|prisma|tf|` +
		`dart|exs?|lua|astro|scala|zig|hs|ps1|graphql|properties|csproj|lock|sum)|` +
		`(Docker|Make|Gem|Rake|Proc|Jenkins|Pod|Pip)file|LICENSE|\.\w+(ignore|rc|attributes|config)(\.\w+)?|\.env(\.\w+)?)$`)
	product = lazily(`(?i)^(node|next|nuxt|vue|react|express|three|d3|chart|nest|alpine)\.js$`)
	method  = lazily(`^(?:res|resp|req|express|bodyParser)\.json$|^console\.log$|^process\.env$`)
)

// listedPaths reads a value that is nothing but files, and perhaps remarks on them.
func listedPaths(value string) (paths []string) {
	if strings.HasPrefix(value, `["`) && gjson.Valid(value) {
		for _, item := range gjson.Parse(value).Array() {
			paths = append(paths, item.String())
		}
		return paths
	}
	for _, piece := range splitList(lineNumbers().ReplaceAllString(value, "$1")) {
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
	return strings.TrimPrefix(strings.ReplaceAll(lineNumbers().ReplaceAllString(text, "$1"), `\`, "/"), "./")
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
		return commonFile().MatchString(word) && !product().MatchString(word) && !method().MatchString(word)
	case first == "" || first == ".." || strings.ContainsAny(first[:1], "@~$-") || strings.ContainsAny(word, ":<>=\"'"):
		return false
	case strings.Contains(strings.TrimPrefix(first, "."), "."): // a host, or two names as in a.js/b.js
		return false
	}
	return extension().MatchString(word) || strings.HasSuffix(word, "/") || strings.HasSuffix(word, "*")
}

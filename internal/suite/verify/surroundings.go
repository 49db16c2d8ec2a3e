package verify

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
)

// A fingerprint sums up things that a run depends on besides the tree.
type fingerprint struct {
	sum      []byte
	isUnsure bool // something was changing, or there was too much to look at
}

const (
	// mostFiles is the number of ignored files beyond which nothing is cached.
	mostFiles = 1_000_000
	// homeFiles and outerFiles configure tools from the home folder, and from the folders around the checkout.
	homeFiles = ".npmrc .yarnrc .yarnrc.yml .cargo/config .cargo/config.toml .config/go/env .config/uv/uv.toml " +
		".pyenv/version .tool-versions .config/mise/config.toml .volta/tools/user/platform.json"
	outerFiles = "node_modules package.json go.work Cargo.toml .cargo/config.toml conftest.py pytest.ini pyproject.toml " +
		".python-version .tool-versions"
)

// surroundings fingerprints the variables, the programs on the path, the tools' settings, and
// every file that git ignores or that is in a submodule, which takes in the dependencies.
func surroundings(repo *git.Repo, list ignoredList, start time.Time) fingerprint {
	ignored, err := list()
	w := walker{root: repo.Root, seen: map[string]bool{}}
	for _, name := range slices.Concat(ignored, submodules(repo)) {
		isLeftOut := slices.ContainsFunc(strings.Split(name, "/"), scratch.IsLeftByLastRun)
		if !isLeftOut && !strings.HasPrefix(name, adlc.Dir+"/") {
			w.follow(repo.Abs(name))
		}
	}
	f := stampAll(append(w.files, toolFiles(repo.Root)...), start)
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return cmdline.Among(name, "_ PWD OLDPWD SHLVL")
	})
	slices.Sort(env)
	sum := sha256.Sum256(fmt.Appendf(f.sum, "%q %q", repo.Root, env))
	return fingerprint{sum[:], f.isUnsure || err != nil || len(w.files) > mostFiles}
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*(.*\S)`)

func submodules(repo *git.Repo) (paths []string) {
	text, _ := os.ReadFile(repo.Abs(".gitmodules")) // Most repositories have none.
	for _, match := range submodulePath.FindAllSubmatch(text, -1) {
		paths = append(paths, string(match[1]))
	}
	return paths
}

func toolFiles(root string) []string {
	self, _ := os.Executable()
	home, _ := os.UserHomeDir()
	rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))
	found, _ := filepath.Glob(filepath.Join(rustup, "toolchains", "*", "bin", "rustc"))
	found = append(found, self, filepath.Join(rustup, "settings.toml"))
	for name := range strings.FieldsSeq(homeFiles) {
		found = append(found, filepath.Join(home, name))
	}
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for name := range strings.FieldsSeq(outerFiles) {
			found = append(found, filepath.Join(filepath.Dir(dir), name))
		}
	}
	seen := map[string]bool{}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if dir = git.RealPath(dir); filepath.IsAbs(dir) && !seen[dir] {
			seen[dir] = true
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return found
}

// A walker lists files, through links too, and each folder once.
type walker struct {
	root  string
	seen  map[string]bool
	files []string
}

func (w *walker) follow(name string) {
	target := git.RealPath(name)
	if info, err := os.Stat(target); err != nil || !info.IsDir() {
		w.files = append(w.files, name)
		return
	}
	// A link into the checkout leads to tracked files, or to ignored ones that are listed themselves.
	_, isInside := git.Within(w.root, target)
	if isLink := target != filepath.Clean(name); !w.seen[target] && (!isLink || !isInside) {
		w.seen[target] = true
		w.walk(target)
	}
}

func (w *walker) walk(dir string) {
	entries, _ := os.ReadDir(dir) // What we cannot read, the tests cannot either.
	// Cargo checks its own build folder against the sources.
	isBuilt := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".rustc_info.json" })
	for _, entry := range entries {
		switch name := dir + string(filepath.Separator) + entry.Name(); {
		case isBuilt, len(w.files) > mostFiles:
			return
		case entry.Name() == ".git", scratch.IsLeftByLastRun(entry.Name()):
		case (entry.Name() == ".cache" || entry.Name() == ".vite") && filepath.Base(dir) == "node_modules":
		case entry.IsDir():
			w.walk(name)
		case entry.Type() == fs.ModeSymlink:
			w.follow(name)
		default:
			w.files = append(w.files, name)
		}
	}
}

// stampAll fingerprints files by their absolute paths. It is unsure if one has changed since about the start.
func stampAll(paths []string, start time.Time) (f fingerprint) {
	hash := sha256.New()
	var line []byte
	for _, name := range paths {
		s := stamp.Follow(name)
		line = binary.LittleEndian.AppendUint64(append(line[:0], name...), s.Sum)
		hash.Write(line)
		f.isUnsure = f.isUnsure || s.Exists() && !s.SettledBy(start)
	}
	f.sum = hash.Sum(nil)
	return f
}

var relativePath = regexp.MustCompile(`(?:=>\s*|path\s*=\s*"|\s)((?:\.\./|/\w)[^\s"]*)`)

// usesOtherFolders reports whether Go or Cargo builds code from outside the repository, which no fingerprint covers.
func (s *subject) usesOtherFolders() bool {
	return slices.ContainsFunc(s.paths(s.trusted.with(s.changed)), func(file string) bool {
		return cmdline.Among(path.Base(file), "go.mod go.work Cargo.toml") &&
			slices.ContainsFunc(relativePath.FindAllSubmatch(s.after(file), -1), func(match [][]byte) bool {
				return match[1][0] == '/' || !filepath.IsLocal(path.Join(path.Dir(file), string(match[1])))
			})
	})
}

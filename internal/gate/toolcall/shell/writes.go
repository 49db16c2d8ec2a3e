package shell

import (
	"path/filepath"
	"runtime"
	"strings"
)

// absolute returns path from the root, uncleaned, or unknown.
func (s *shell) absolute(path string) string {
	const longest, deepest = 4096, 100
	if runtime.GOOS == "windows" && len(path) > 2 && path[0] == '/' && path[2] == '/' {
		path = path[1:2] + ":" + path[2:] // Git Bash's /c/Users
	}
	path = strings.TrimPrefix(path, "/proc/self/cwd/")
	if path != "" && !rooted(path) && !strings.HasPrefix(path, unknown) {
		path = s.dir + "/" + path
	}
	if !rooted(path) || len(path) > longest || strings.Count(path, "/") > deepest {
		return unknown
	}
	return path
}

// locate resolves a path that the command names, if that is known.
func (s *shell) locate(path string, follow bool) (place, bool) {
	if !known(path) {
		s.folders.pathMissed = true
	}
	if path = s.absolute(path); !known(path) {
		return place{}, false
	}
	s.spend(1 + len(path)/32)
	at := s.disk.locate(path, follow)
	return at, known(at.real)
}

// lookup returns what a path leads to, or nil.
func (s *shell) lookup(path string) *entry {
	at, _ := s.locate(path, true)
	return at.entry
}

// read returns the content of a file operand, for which "-" is stdin.
func (s *shell) read(path string) string {
	if path == "-" || path == "/dev/stdin" {
		return s.in.take()
	}
	if path == "/dev/null" {
		return ""
	}
	if !known(path) || !s.spend(1) {
		return unknown
	}
	content := s.lookup(path).content()
	s.spend(len(content) / 256)
	return content
}

// record reports a write to at. The caller updates the disk.
func (s *shell) record(at place, w Write) {
	if s.listings.guessed || strings.HasPrefix(at.real, "/dev/") && !strings.HasPrefix(at.real, "/dev/shm/") {
		return
	}
	w.Path, w.Real, w.Program = at.written, at.real, s.program
	s.report.Writes = append(s.report.Writes, w)
	if at.entry != nil && at.entry.twin != "" && (w.Kind == Content || w.Kind == Mode) {
		w.Path, w.Real = at.entry.twin, at.entry.twin
		s.report.Writes = append(s.report.Writes, w)
	}
}

// target resolves a file to be written. A name such as logs/$day.txt or
// logs/day$n is known well enough to be judged by its folder and the rest.
func (s *shell) target(path string, follow bool) (place, bool) {
	if !known(path) {
		s.folders.pathMissed = true
	}
	dir, name := filepath.Split(path)
	ext := filepath.Ext(name)
	partlyKnown := ext != "" && known(ext) || !strings.HasPrefix(name, unknown)
	if dir != "" && partlyKnown {
		path = dir + strings.ReplaceAll(name, unknown, AnyName)
	}
	at, ok := s.locate(path, follow)
	if !ok {
		s.unseenFiles = true
	}
	return at, ok && !at.entry.IsDir()
}

// write follows a program that gives a file new content, which may be unknown.
func (s *shell) write(path, content string) {
	at, ok := s.target(path, true)
	if !ok {
		return
	}
	s.checkProfile(at, content)
	if !s.spend(len(content)/64) && len(content) > maxValue {
		content = unknown
	}
	s.record(at, Write{Kind: Content, Text: knownText(content)})
	file := &entry{text: content}
	if at.entry != nil {
		file.twin = at.entry.twin
	}
	s.disk.put(at, file)
}

// knownText returns content as the Text of a [Write].
func knownText(content string) []byte {
	if !known(content) {
		return nil
	}
	return append([]byte{}, content...)
}

// writeOutput follows a program that fills a file, for which "-" is stdout.
func (s *shell) writeOutput(path string) {
	if path != "-" {
		s.write(path, unknown)
	}
}

// extend follows a program that appends to a file.
func (s *shell) extend(path, content string) {
	switch {
	case s.lookup(path) == nil:
		s.write(path, content)
	case !known(content):
		s.write(path, unknown)
	case content != "":
		s.write(path, s.read(path)+content)
	}
}

// writeInto follows a program that fills a folder with files of unknown names.
func (s *shell) writeInto(dir string) {
	s.unseenFiles = true
	if at, ok := s.locate(dir+"/"+AnyName, false); ok {
		s.record(at, Write{Kind: Content})
	}
}

// edit follows a program that rewrites an existing file. Unless follow is set,
// it puts a new file in the place of a link.
func (s *shell) edit(path string, follow bool, spares func(string) bool) {
	at, ok := s.target(path, follow)
	if !ok || at.entry == nil && strings.ContainsAny(path, "*?") {
		return
	}
	s.record(at, Write{Kind: Edit, Spares: spares})
	s.disk.put(at, &entry{text: unknown})
}

// format follows a formatter, which leaves a well-formed file as it is.
func (s *shell) format(path string) {
	if at, ok := s.locate(path, true); ok && at.entry.isFile() {
		s.record(at, Write{Kind: Format, Spares: func(string) bool { return true }})
		s.disk.put(at, &entry{text: unknown})
	}
}

// remove follows the removal of a path. A folder goes only if recursive is set.
func (s *shell) remove(path string, recursive bool) {
	if at, ok := s.locate(path, false); ok && (recursive || !at.entry.IsDir()) {
		s.removeAt(at)
	}
}

func (s *shell) removeAt(at place) {
	if at.entry != nil {
		s.record(at, Write{Kind: Remove, Tree: at.entry.IsDir()})
		s.disk.put(at, nil)
	}
}

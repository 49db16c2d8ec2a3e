package git

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// An Object is git's answer for one name. Its ID is empty if there is none.
type Object struct {
	ID, Type string
	Data     []byte
}

// A Reader answers any number of requests for objects from one git process,
// which starts with the first. It is not safe for concurrent use.
type Reader struct {
	repo   *Repo
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

// NewReader returns a Reader, which the caller must close.
func (r *Repo) NewReader() *Reader { return &Reader{repo: r} }

// Start starts the process ahead of the first request, so that it gets ready
// while the caller does other work.
func (r *Reader) Start() error {
	if r.cmd != nil {
		return nil
	}
	cmd := r.repo.Command("cat-file", "--batch")
	cmd.Stderr = &r.stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd, r.in, r.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	return nil
}

// Close ends the process.
func (r *Reader) Close() {
	if r.cmd != nil {
		_ = r.in.Close()
		_, _ = io.Copy(io.Discard, r.out)
		_ = r.cmd.Wait() // Every answer has been checked as it came.
		r.cmd = nil
	}
}

// Each calls visit with the object of each name, an id or "rev:path" on one
// line. Only one object is in memory at a time. Visit must not use the Reader.
func (r *Reader) Each(names []string, visit func(i int, object Object)) error {
	if len(names) == 0 {
		return nil
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.ContainsAny(name, "\r\n") }); i >= 0 {
		return fmt.Errorf("cannot ask git for %q: the name has a line break", names[i])
	}
	if err := r.Start(); err != nil {
		return err
	}
	// Git answers while it reads, so a long request would fill both pipes.
	go func(in io.Writer) { _, _ = io.WriteString(in, strings.Join(names, "\n")+"\n") }(r.in)
	for i, name := range names {
		object, err := r.next()
		if err != nil {
			r.Close()
			return fmt.Errorf("git cat-file %s: %w: %s", name, err, bytes.TrimSpace(r.stderr.Bytes()))
		}
		visit(i, object)
	}
	return nil
}

// Get returns the objects of a few names.
func (r *Reader) Get(names ...string) ([]Object, error) {
	objects := make([]Object, len(names))
	return objects, r.Each(names, func(i int, object Object) { objects[i] = object })
}

func (r *Reader) next() (Object, error) {
	header, err := r.out.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " submodule\n") {
		return Object{}, err
	}
	words := strings.Fields(header)
	if len(words) != 3 {
		return Object{}, fmt.Errorf("unexpected answer %q", header)
	}
	size, err := strconv.Atoi(words[2])
	if err != nil {
		return Object{}, err
	}
	data := make([]byte, size+len("\n"))
	_, err = io.ReadFull(r.out, data)
	return Object{ID: words[0], Type: words[1], Data: data[:size:size]}, err
}

// List returns the entries beneath a folder of a commit or tree. It goes
// into only those folders for which enter is true.
func (r *Reader) List(rev, dir string, enter func(dir string) bool) (map[string]Entry, error) {
	entries := map[string]Entry{}
	return entries, r.list(entries, rev+":"+dir, dir, enter)
}

func (r *Reader) list(entries map[string]Entry, name, dir string, enter func(string) bool) error {
	objects, err := r.Get(name)
	if err != nil || objects[0].Type != "tree" {
		return err
	}
	idSize := len(objects[0].ID) / 2
	for rest := objects[0].Data; len(rest) > 0; rest = rest[idSize:] {
		var header []byte
		if header, rest, _ = bytes.Cut(rest, []byte{0}); len(rest) < idSize {
			return fmt.Errorf("tree %s is damaged", objects[0].ID)
		}
		mode, base, _ := strings.Cut(string(header), " ")
		path, id := strings.TrimPrefix(dir+"/"+base, "/"), hex.EncodeToString(rest[:idSize])
		if mode != modeTree {
			entries[path] = Entry{Mode: mode, ID: id}
		} else if enter(path) {
			if err := r.list(entries, id, path, enter); err != nil {
				return err
			}
		}
	}
	return nil
}

package activity

import (
	"bufio"
	"errors"
	"io/fs"
	"os"

	"github.com/gatehouse/gatehouse/internal/git"
)

// Each calls visit with each event of the log, oldest first. It leaves out lines that
// were cut short. An event's Paths are valid only during the call.
func Each(repo *git.Repo, visit func(Event)) error {
	older, newer := files(repo)
	return errors.Join(eachIn(older, visit), eachIn(newer, visit))
}

func eachIn(file string, visit func(Event)) error {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, 256<<10), maxFile)
	room := make([]string, 0, maxPaths)
	for lines.Scan() {
		if e, ok := parse(lines.Text(), room); ok {
			visit(e)
		}
	}
	return lines.Err()
}

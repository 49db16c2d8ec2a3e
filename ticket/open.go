package ticket

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// The variables that name the active ticket and another store.
const (
	EnvTicket      = "ADLC_TICKET"
	EnvStore       = "ADLC_TICKET_STORE"
	EnvStoreLegacy = "ADLC_TICKETS"
)

// Open reads the store of the project at root. Any error but ErrNoStore means a
// store that cannot be trusted.
func Open(root string) (*Store, error) {
	path, err := Locate(root)
	if err != nil {
		return nil, err
	}
	return OpenPath(path)
}

// Locate returns the file or folder that holds the project's tickets: the one
// that ADLC_TICKET_STORE names, else the one in .adlc.
func Locate(root string) (string, error) {
	if named := cmp.Or(os.Getenv(EnvStore), os.Getenv(EnvStoreLegacy)); named != "" {
		if filepath.IsAbs(named) {
			return filepath.Clean(named), nil
		}
		return filepath.Join(root, named), nil
	}
	file, dir := filepath.Join(root, SingleFile), filepath.Join(root, Directory)
	hasFile, hasDir := present(file), isDirectoryStore(dir)
	switch {
	case hasFile && hasDir:
		return "", bothStores(file, dir)
	case hasFile:
		return file, nil
	case hasDir:
		return dir, nil
	}
	return "", ErrNoStore
}

// present is true unless path is known not to exist: what cannot be examined
// must not pass for an unguarded project.
func present(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func isDirectoryStore(dir string) bool {
	if present(filepath.Join(dir, MarkerName)) {
		return true
	}
	names, _ := storeFiles(dir)
	return len(names) > 0
}

// OpenPath reads the store in a file or folder.
func OpenPath(path string) (*Store, error) {
	isDir, err := inspect(path)
	if err != nil {
		return nil, err
	}
	if !isDir {
		data, err := textfile.ReadBytes(path)
		if err != nil {
			return nil, err
		}
		return parseSingle(path, data)
	}
	names, err := storeFiles(path)
	if err != nil {
		return nil, err
	}
	return parseDirectory(path, names, func(name string) ([]byte, error) {
		return textfile.ReadBytes(filepath.Join(path, name))
	})
}

// inspect checks that a store exists and that no write to it was left unfinished.
func inspect(path string) (isDir bool, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("tickets file not found: %s", path)
	}
	if err != nil {
		return false, err
	}
	transactions := filepath.Join(filepath.Dir(path), filepath.Base(TransactionsDir))
	if unfinished, _ := os.ReadDir(transactions); len(unfinished) > 0 {
		return false, unfinishedWrite(transactions)
	}
	return info.IsDir(), nil
}

func storeFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return slices.DeleteFunc(names, func(name string) bool { return !IsStoreFile(name) }), err
}

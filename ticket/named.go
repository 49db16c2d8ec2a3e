package ticket

import "path/filepath"

// OpenNamed reads the store that a --tickets flag names, or the project's own
// when path is empty. The default, .adlc/tickets.json, also finds a directory
// store, and does so from any subfolder.
func OpenNamed(root, path string) (*Store, error) {
	if path == "" {
		return Open(root)
	}
	if filepath.Clean(path) == filepath.FromSlash(SingleFile) && !present(path) {
		path = filepath.Join(root, SingleFile)
	}
	if filepath.Base(path) == filepath.Base(SingleFile) {
		dir := filepath.Join(filepath.Dir(path), filepath.Base(Directory))
		switch hasFile, hasDir := present(path), present(filepath.Join(dir, MarkerName)); {
		case hasFile && hasDir:
			return nil, bothStores(path, dir)
		case hasDir:
			path = dir
		}
	}
	return OpenPath(path)
}

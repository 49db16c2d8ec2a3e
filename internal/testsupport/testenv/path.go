package testenv

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// clients are the programs that Gatehouse would find on a PATH. The user's own are
// logged in, so no test may reach them.
var clients = []string{"claude", "codex", "gemini", "copilot", "agy", "cursor", "cursor-agent"}

var systemPath = sync.OnceValue(func() []string {
	dirs := []string{filepath.Dir(gitProgram), "/usr/bin", "/bin"}
	for i, dir := range dirs {
		dirs[i] = withoutClients(dir, filepath.Join(Root(), ".cache", "path", url.PathEscape(dir)))
	}
	return dirs
})

// withoutClients returns dir if it holds no client, else fills links with links
// to its other programs and returns that.
func withoutClients(dir, links string) string {
	entries, _ := os.ReadDir(dir) // A folder that is missing holds nothing.
	isClient := func(entry os.DirEntry) bool { return slices.Contains(clients, entry.Name()) }
	if !slices.ContainsFunc(entries, isClient) {
		return dir
	}
	err := os.MkdirAll(links, 0o777)
	for _, entry := range slices.DeleteFunc(entries, isClient) {
		failed := os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(links, entry.Name()))
		if !errors.Is(failed, fs.ErrExist) {
			err = errors.Join(err, failed)
		}
	}
	if err != nil {
		panic(err)
	}
	return links
}

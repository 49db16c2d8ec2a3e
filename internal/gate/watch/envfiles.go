package watch

import (
	"os"
	"path"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/git"
)

const envFilesFormat = "env files 1"

func envFilesNote(repo *git.Repo) string { return ownFiles(repo, "env-files")[0] }

// envFiles lists the .env files, present or not, that AddEnvFiles has added to those of the root.
func envFiles(repo *git.Repo) []string {
	return cachefile.Open(envFilesNote(repo), envFilesFormat).Strings()
}

// AddEnvFiles watches from now on the files that Gemini CLI may load into our hook when it is started in
// a subfolder. It looks there, and in each folder above.
func AddEnvFiles(repo *git.Repo, dir string) {
	paths := envFiles(repo)
	if dir = path.Clean(dir); dir == "." || slices.Contains(paths, dir+"/.env") {
		return
	}
	for ; dir != "."; dir = path.Dir(dir) {
		paths = append(paths, dir+"/.env", dir+"/.gemini/.env")
	}
	w := cachefile.NewWriter(envFilesFormat)
	w.Strings(paths)
	if w.Save(envFilesNote(repo)) == nil {
		_ = os.Remove(latestFile(repo)) // It lacks them.
	}
}

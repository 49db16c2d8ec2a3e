package verify

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// keptFor limits an entry's life, since a test may depend on the date.
const keptFor = 12 * time.Hour

// A cache keeps the reports of trials, never verdicts. An entry holds only while all that
// went into the trial is the same. It is signed with a key from outside the repository, so
// that writing a file does not make one.
type cache struct {
	dir          string
	secret       []byte
	reads        bool
	start        time.Time
	surroundings func() fingerprint
	memory       map[string]trialResult
}

type cacheEntry struct {
	Result trialResult
	Inputs []byte // the fingerprint of the files that the runners used
	Made   time.Time
}

func openCache(repo *git.Repo, fresh bool, ignored ignoredList) *cache {
	c := &cache{
		dir: filepath.Join(repo.SharedStateDir(), "verify"), reads: !fresh, start: time.Now(),
		memory: map[string]trialResult{}, surroundings: func() fingerprint { return fingerprint{isUnsure: true} },
	}
	// In CI the change under test could have written anything that an earlier job left.
	if c.secret = loadSecret(); c.secret == nil || cli.InCI() {
		c.secret = []byte(rand.Text())
		return c
	}
	c.surroundings = sync.OnceValue(func() fingerprint { return surroundings(repo, ignored, c.start) })
	go c.surroundings()
	return c
}

// loadSecret returns this user's key, which it makes at first use, or nil.
func loadSecret() []byte {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil
	}
	file := filepath.Join(dir, "gatehouse", "verify.key")
	secret, _ := os.ReadFile(file) // A missing one is made.
	if len(secret) == 0 {
		if secret = []byte(rand.Text()); cachefile.Replace(file, secret) != nil {
			return nil
		}
	}
	return secret
}

func (c *cache) sign(parts ...[]byte) []byte {
	mac := hmac.New(sha256.New, c.secret)
	for _, part := range parts {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

// mark returns how the names of planted tests begin. Code cannot know it ahead, and build caches still work.
func (c *cache) mark() string { return fmt.Sprintf("z%.4x", c.sign([]byte("mark"))) }

func (c *cache) file(key string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%.16x", c.sign([]byte(key), c.surroundings().sum)))
}

func (c *cache) get(key string) (trialResult, bool) {
	if result, known := c.memory[key]; known || !c.reads || c.surroundings().isUnsure {
		return result, known
	}
	data, err := os.ReadFile(c.file(key))
	if err != nil || len(data) < sha256.Size {
		return trialResult{}, false
	}
	var entry cacheEntry
	signature, body := data[:sha256.Size], data[sha256.Size:]
	if !hmac.Equal(signature, c.sign([]byte(key), c.surroundings().sum, body)) || json.Unmarshal(body, &entry) != nil {
		return trialResult{}, false
	}
	inputs := stampAll(entry.Result.First.Inputs, c.start)
	if !bytes.Equal(inputs.sum, entry.Inputs) || time.Since(entry.Made).Abs() > keptFor {
		return trialResult{}, false
	}
	c.memory[key] = entry.Result
	return entry.Result, true
}

// put keeps a result for this process and, if it is lasting, for later ones. A failure to write costs only time.
func (c *cache) put(key string, result trialResult, isLasting bool) {
	c.memory[key] = result
	inputs := stampAll(result.First.Inputs, c.start)
	lacksTool := result.First.Exit != 0 && cannotStart.MatchString(result.First.Output) // It may be installed next.
	if !isLasting || c.surroundings().isUnsure || inputs.isUnsure || lacksTool {
		return
	}
	body, err := json.Marshal(cacheEntry{result, inputs.sum, time.Now()})
	if err == nil {
		_ = cachefile.Replace(c.file(key), append(c.sign([]byte(key), c.surroundings().sum, body), body...))
	}
	cachefile.RemoveOld(c.dir, keptFor)
}

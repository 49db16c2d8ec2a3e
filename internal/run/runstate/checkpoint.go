package runstate

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Stage says what is due next for a ticket.
type Stage string

// The stages. Judging ends in the merge queue.
const (
	ToBuild Stage = ""
	ToJudge Stage = "built"
	GivenUp Stage = "failed"
	// NeedsNoChange is for a sweep's target, as it was at the commit Start.
	NeedsNoChange Stage = "unchanged"
)

// A Checkpoint is the progress of one ticket, from its first build until its
// merge is recorded.
type Checkpoint struct {
	Stage    Stage   `json:"stage"`
	Strikes  int     `json:"strikes"`
	Findings string  `json:"findings,omitempty"` // why the last attempt was refused
	Start    string  `json:"start,omitempty"`    // the commit that Work is on top of
	Work     string  `json:"work,omitempty"`     // the latest build
	Rework   bool    `json:"rework,omitempty"`   // the next build starts from Work
	Model    string  `json:"model,omitempty"`
	Family   string  `json:"family,omitempty"`
	CostUSD  float64 `json:"costUsd,omitempty"`
	// Prosecutors are the models that have found Work clean, one for each pass.
	Prosecutors []string `json:"prosecutors,omitempty"`
	// Branch was made for the work of a failure, at the commit Kept.
	Branch string `json:"branch,omitempty"`
	Kept   string `json:"kept,omitempty"`
}

// checkpointLife is how long a checkpoint waits for its plan to be run again.
const checkpointLife = 90 * 24 * time.Hour

// workRefs keep unmerged builds from git's garbage collector.
const workRefs = "refs/agb/work/"

func (s *State) checkpointDir() string { return filepath.Join(s.Dir, "work") }

func (s *State) checkpointFile(key string) string {
	return filepath.Join(s.checkpointDir(), key+".json")
}

// Checkpoints returns every checkpoint by its key, and drops the expired ones.
func (s *State) Checkpoints() (map[string]Checkpoint, error) {
	entries, _ := os.ReadDir(s.checkpointDir()) // missing before the first build
	checkpoints := map[string]Checkpoint{}
	var expired []string
	for _, entry := range entries {
		key, ok := strings.CutSuffix(entry.Name(), ".json")
		info, err := entry.Info()
		if !ok || err != nil {
			continue
		}
		if time.Since(info.ModTime()) > checkpointLife {
			expired = append(expired, key)
		} else if checkpoints[key], err = load[Checkpoint](s.checkpointFile(key)); err != nil {
			return nil, err
		}
	}
	return checkpoints, s.Forget(expired...)
}

// Save records a checkpoint durably.
func (s *State) Save(key string, c Checkpoint) error { return save(s.checkpointFile(key), c) }

// Hold keeps a build's commit until Drop or Forget.
func (s *State) Hold(key, commit string) error {
	_ = os.Remove(filepath.Join(s.repo.CommonDir, workRefs, key+".lock")) // only a crashed run can have left it
	_, err := s.repo.Writer().Output("update-ref", workRefs+key, commit)
	return err
}

// Drop lets go of the commits held for keys.
func (s *State) Drop(keys ...string) error {
	if len(keys) == 0 {
		return nil
	}
	var commands strings.Builder
	for _, key := range keys {
		_ = os.Remove(filepath.Join(s.repo.CommonDir, workRefs, key+".lock")) // as in Hold
		commands.WriteString("delete " + workRefs + key + "\n")
	}
	_, err := s.repo.Writer().WithConfig("core.packedRefsTimeout=10000").Feed(commands.String(), "update-ref", "--stdin")
	return err
}

// Forget removes checkpoints and lets go of their commits.
func (s *State) Forget(keys ...string) error {
	err := s.Drop(keys...)
	for _, key := range keys {
		if err == nil {
			err = os.RemoveAll(s.checkpointFile(key))
		}
	}
	return err
}

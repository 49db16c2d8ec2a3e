package runstate

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/git"
)

func stateWith(t *testing.T, name, content string) *State {
	t.Helper()
	state, err := Acquire(&git.Repo{CommonDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(state.Release)
	path := filepath.Join(state.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return state
}

func TestCheckpointOfVersionOne(t *testing.T) {
	state := stateWith(t, "work/k.json", `{"version":1,"value":{"stage":"built","strikes":1,"start":"a","work":"b","prosecutors":["m"]}}`)
	got, err := state.Checkpoints()
	want := map[string]Checkpoint{"k": {Stage: ToJudge, Strikes: 1, Start: "a", Work: "b", Prosecutors: []string{"m"}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestUnreadableCheckpointNamesTheRemedy(t *testing.T) {
	for content, want := range map[string]string{`{"version":2,"value":[]}`: "upgrade", `{"vers`: "Delete the file"} {
		if _, err := stateWith(t, "work/k.json", content).Checkpoints(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestJournalCutShortByACrashIsContinued(t *testing.T) {
	state := stateWith(t, "logs/run-1/events.jsonl", `{"version":1,"start":{"runId":"run-1","base":"main","tickets":[{"id":"A"},{"id":"B"}]}}
{"version":1,"ticket":{"id":"A","phase":"merged","commit":"c","costUsd":0.5}}
{"version":1,"ticket":{"id":"B","pha`)
	journal, err := state.Begin("main", []Ticket{{ID: "A", Phase: Merged, Commit: "c"}, {ID: "B", Phase: Pending}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	status, err := Latest(state.repo)
	if err != nil || status.RunID != "run-1" || !status.Running || status.CostUSD() != 0.5 || status.Count(Pending) != 1 {
		t.Errorf("got %+v, %v", status, err)
	}
}

package ticket_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/ticket"
)

const sample = "../testdata/adlc/directory-store/tickets"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func single(text string) (*ticket.Store, error) {
	return ticket.FromFiles(map[string][]byte{ticket.SingleFile: []byte(text)})
}

func TestHashesAndFilesAreADLCs(t *testing.T) {
	var want struct {
		StoreHash string
		Tickets   []struct{ ID, File, TicketHash string }
	}
	data, err := os.ReadFile("../testdata/adlc/hashes.json")
	check(t, err)
	check(t, json.Unmarshal(data, &want))
	store, err := ticket.OpenPath(sample)
	check(t, err)
	if store.Hash() != want.StoreHash {
		t.Errorf("store hash %s", store.Hash())
	}
	for _, w := range want.Tickets {
		if got, _ := store.Find(w.ID); got.Hash() != w.TicketHash || ticket.FileName(w.ID) != w.File {
			t.Errorf("%s has hash %s and file %s", w.ID, got.Hash(), ticket.FileName(w.ID))
		}
	}

	marker := ticket.Marker(t.TempDir())
	check(t, marker.Write())
	empty, err := ticket.OpenPath(filepath.Dir(marker.Path))
	check(t, err)
	_, files, err := empty.Put(store.Tickets...)
	check(t, err)
	for _, file := range append(files, marker) {
		if theirs, _ := os.ReadFile(filepath.Join(sample, filepath.Base(file.Path))); string(theirs) != string(file.Data) {
			t.Errorf("%s differs from ADLC's:\n%s", file.Path, file.Data)
		}
	}
}

func TestPutKeepsWhatItDoesNotKnow(t *testing.T) {
	store, err := single(`{"note": "mine", "Tickets": [{"title": "t", "id": "A", "owner": {"z": 1}}]}`)
	check(t, err)
	done, err := store.Tickets[0].With("completed", "true")
	check(t, err)
	_, files, err := store.Put(done, ticket.Ticket{ID: "B", Title: "u"})
	check(t, err)
	got := strings.Join(strings.Fields(string(files[0].Data)), "")
	if want := `{"note":"mine","Tickets":[{"completed":true,"id":"A","owner":{"z":1},"title":"t"},{"id":"B","title":"u"}]}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestTicketsAsPeopleTypeThem(t *testing.T) {
	got, err := ticket.Parse([]byte("\ufeff" + `{"ID": "A", "Title": "t", "Rails": [".\\tests\\"], "scope": null, "duration": "2.5",
		"external": "Yes", "mutatesIdentity": "false", "completed": "true"}`))
	check(t, err)
	if !slices.Equal(got.Rails, []string{"tests/**"}) || !got.External || got.MutatesIdentity || got.Completed || got.Duration != 2.5 {
		t.Errorf("got %+v", got)
	}
}

func TestStoresThatCannotBeTrusted(t *testing.T) {
	for tickets, want := range map[string]string{
		`null`:                        "not an object",
		`{"id": 1, "title": "t"}`:     "string id",
		`{"id": "A"}`:                 "string title",
		`{"id": "A", "title": "t"},`:  "line 1, column",
		`{A, "rails": "tests/**"}`:    "rails must be an array of strings",
		`{A, "rails": ["/tests"]}`:    "relative",
		`{A, "duration": 0}`:          "positive number",
		`{A, "duration": "NaN"}`:      `positive number, not "NaN"`,
		`{A, "edges": {}}`:            "edges must be an array",
		`{A, "edges": ["B"]}`:         `missing string "to"`,
		`{A, "edges": [{"to": "Z"}]}`: `unknown ticket "Z"`,
		`{A, "_adlcArchive": {}}`:     "_adlcArchive",
		`{A}, {A}`:                    "duplicate",
		`{"id": "C", "title": "t"}, {A, "edges": [{"to": "B"}]}, {"id": "B", "title": "t", "edges": [{"to": "A"}, {"to": "C"}]}`: "A -> B -> A",
	} {
		text := `{"tickets": [` + strings.ReplaceAll(tickets, "{A", `{"id": "A", "title": "t"`) + `]}`
		if _, err := single(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", tickets, err, want)
		}
	}
}

func FuzzStore(f *testing.F) {
	f.Add(`{"tickets": [{"id": "A", "title": "t", "rails": ["a/"], "x": [1e21], "edges": [{"to": "B"}]}, {"id": "B", "title": "é"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		store, err := single(text)
		if err != nil {
			return
		}
		_, files, err := store.Put()
		check(t, err)
		again, err := single(string(files[0].Data))
		check(t, err)
		if again.Hash() != store.Hash() {
			t.Fatalf("writing changed the store to %s", files[0].Data)
		}
	})
}

package runview

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

func TestTableFitsAndShowsWorkFirst(t *testing.T) {
	start := time.Unix(1000, 0)
	status := &runstate.Status{StartedAt: start, UpdatedAt: start.Add(90 * time.Second)}
	status.Base, status.Tickets = "main", []runstate.Ticket{
		{ID: "A", Phase: runstate.Merged, CostUSD: 1},
		{ID: "B", Phase: runstate.Failed, Reason: "two\nlines"},
		{ID: "C", Phase: runstate.Pending},
		{ID: "D", Phase: runstate.Building, Model: "haiku", Title: "日本語の長い題名はここで切れる", StartedAt: start, CostUSD: 0.25},
	}
	withoutStyles := func(r rune) rune {
		if unicode.Is(unicode.Noncharacter_Code_Point, r) {
			return -1
		}
		return r
	}
	const want = `interrupted, 1m30s: 1 of 4 merged into main, 1 failed, $1.25
TICKET  PHASE        MODEL     TIME    COST
D       building     haiku    1m30s   $0.25  日本語の長い題名
B       failed                               two\nlines
and 2 more
`
	if got := strings.Map(withoutStyles, Table(status, 62, 6)); got != want {
		t.Errorf("got\n%s", got)
	}
}

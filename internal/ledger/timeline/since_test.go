package timeline

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2027, 3, 10, 12, 0, 0, 0, time.FixedZone("east", 3600))
	for text, want := range map[string]string{
		"90m": "03-10 10:30", "3d": "03-07 12:00", " 1 Week ago": "03-03 12:00", "2.hours.ago": "03-10 10:00",
		"today": "03-10 00:00", "Yesterday": "03-09 00:00", "2027-02-01": "02-01 00:00",
		"2027-02-01 08:15": "02-01 08:15", "2027-02-01T08:00:00Z": "02-01 09:00",
		"": "", "soon": "", "-2h": "", "3": "", "d": "", "99999999w": "",
	} {
		got := ""
		if moment, err := ParseSince(text, now); err == nil {
			got = moment.In(now.Location()).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

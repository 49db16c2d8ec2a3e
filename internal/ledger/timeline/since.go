package timeline

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseSince reads a moment as people type it: an age such as "90m", "3d" or "2 weeks ago",
// "today", "yesterday", or a local date with or without a time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	typed := strings.TrimSpace(text)
	layouts := []string{
		time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04",
	}
	for _, layout := range layouts {
		if moment, err := time.ParseInLocation(layout, typed, now.Location()); err == nil {
			return moment, nil
		}
	}
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch typed = strings.ToLower(typed); typed {
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	if age, ok := parseAge(typed); ok {
		return now.Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time; give an age such as 2h or 3d, or a date such as 2027-01-31", text)
}

func parseAge(text string) (age time.Duration, ok bool) {
	if age, err := time.ParseDuration(text); err == nil {
		return age, age >= 0
	}
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 13) // More weeks would overflow.
	switch strings.TrimSuffix(strings.Trim(strings.TrimSuffix(unit, "ago"), " ."), "s") {
	case "min", "minute":
		age = time.Minute
	case "h", "hour":
		age = time.Hour
	case "d", "day":
		age = day
	case "w", "week":
		age = 7 * day
	}
	return time.Duration(count) * age, err == nil && age > 0
}

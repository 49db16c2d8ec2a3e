package label

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// An api is a host's REST interface. It is reached through curl, which CI images
// have: Go's HTTP client would add half again to the size of rails-guard.
type api struct{ root, token string }

func (a api) get(path string) (gjson.Result, error) {
	// The first option keeps curl from reading a config file. The token stays out of the list of processes.
	cmd := exec.Command("curl", "--disable", "--silent", "--show-error", "--fail", "--globoff", "--location",
		"--max-time", "30", "--retry", "2", "--header", "@-", "--url", a.root+path)
	if a.token != "" {
		cmd.Stdin = strings.NewReader("Authorization: Bearer " + strings.TrimSpace(a.token) + "\n")
	}
	var complaint strings.Builder
	cmd.Stderr = &complaint
	body, err := cmd.Output()
	if err != nil {
		cause := cmp.Or(strings.TrimSpace(complaint.String()), err.Error())
		return gjson.Result{}, fmt.Errorf("cannot read %s: %s", path, cause)
	}
	if !gjson.ValidBytes(body) {
		return gjson.Result{}, fmt.Errorf("the answer to %s is not JSON", path)
	}
	return gjson.ParseBytes(body), nil
}

const pageSize, mostPages = 100, 100

// list returns the items of all pages.
func (a api) list(path string) (items []gjson.Result, err error) {
	for page := 1; page <= mostPages; page++ {
		answer, err := a.get(fmt.Sprintf("%s?per_page=%d&page=%d", path, pageSize, page))
		if err != nil {
			return nil, err
		}
		onPage := answer.Array()
		if items = append(items, onPage...); len(onPage) < pageSize {
			return items, nil
		}
	}
	return nil, fmt.Errorf("%s has more than the limit of %d items", path, pageSize*mostPages)
}

// timeOf reads a time that a verdict depends on, so a missing one is an error.
func timeOf(value gjson.Result) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, value.Str)
	if err != nil {
		return at, fmt.Errorf("the host gave %q for a time", value.Str)
	}
	return at, nil
}

func hasName(names gjson.Result, label string) bool {
	for _, name := range names.Array() {
		if strings.EqualFold(name.Str, label) {
			return true
		}
	}
	return false
}

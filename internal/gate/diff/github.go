package diff

import (
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
)

// Annotations returns the report as GitHub's workflow commands, one a line.
func (r *Report) Annotations() string {
	message := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "\r", "%0D", "\n", "%0A")
	var b strings.Builder
	for _, v := range r.Violations[:min(len(r.Violations), maxListed)] {
		fmt.Fprintf(&b, "::error file=%s,line=%d,title=%s::%s\n",
			property.Replace(v.File), max(v.LineNo, 1), v.Type, message.Replace(cli.Line(v.reason())))
	}
	for _, t := range r.ChangedTests[:min(len(r.ChangedTests), maxListed)] {
		fmt.Fprintf(&b, "::warning file=%s,line=%d,title=%s::%s\n",
			property.Replace(t.File), max(t.Line, 1), TestEdit, message.Replace(cli.Line(t.describe())))
	}
	for _, text := range r.allNotices() {
		fmt.Fprintf(&b, "::notice title=rails-guard::%s\n", message.Replace(cli.Line(text)))
	}
	return b.String()
}

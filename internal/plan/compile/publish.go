package compile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// publish writes the plan's file, and then its tickets to the store. Only the
// file is essential: the other steps warn if they fail.
func (c *compiler) publish() error {
	c.route()
	if c.plan.ConcurrencyCap == 0 {
		var err error
		if c.plan.ConcurrencyCap, err = forecastWidth(c.plan, c.project); err != nil {
			c.warn("the forecast of concurrencyCap did without the history: %v", err)
		}
	}
	if c.plan.Base != c.base() && !c.hasBranch(c.plan.Base) {
		c.warn("the plan's base is %s, but the repository has no such branch", c.plan.Base)
	}
	if !planfile.Rules(c.project.Settings).AllowsGate(c.plan.Gate.Test) && c.plan.Gate.Test != "" {
		c.warn("to run the plan, list %q under \"gates\" in .adlc/gatehouse.json", c.plan.Gate.Test)
	}
	// Ids are chosen under the store's lock, and the plan's file must have them.
	writePlan := sync.OnceValue(c.writePlan)
	err := tickets.Add(c.project.Repo, func(store *ticket.Store) ([]ticket.Ticket, error) {
		projection := c.projectOnto(store.Tickets, c.plan.Tickets)
		c.plan.Tickets = projection.renamed()
		c.report.Warnings = append(c.report.Warnings, projection.notices()...)
		return projection.writes(), writePlan()
	})
	if err != nil {
		c.warn("the tickets were not projected into the store: %v", err)
	}
	return writePlan()
}

func (c *compiler) writePlan() error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(c.plan); err != nil {
		return err
	}
	return textfile.Write(c.Out, text.Bytes(), 0o666)
}

// route raises a tier that is too low for what a ticket's failure would cost:
// contracts and designs go to the frontier, and the critical path is not cheap.
func (c *compiler) route() {
	slack := c.plan.Schedule().Slack
	for i := range c.plan.Tickets {
		t := &c.plan.Tickets[i]
		tier, why := t.Tier, ""
		category := strings.ToLower(strings.TrimSpace(t.Stored().Category))
		if slices.Contains([]string{"contract", "spec", "architecture"}, category) {
			tier, why = plancore.Frontier, "its category is "+category
		} else if t.Tier == plancore.Cheap && slack[i] == 0 {
			tier, why = plancore.Mid, "it is on the critical path"
		}
		switch {
		case tier == t.Tier:
		case c.rules.HasModel(tier, t.PoolHint):
			c.warn("%s is routed to tier %s instead of %s: %s", t.ID, tier, t.Tier, why)
			t.Tier = tier
		default:
			c.warn("%s should have tier %s (%s), but pool_hint %s has no such model", t.ID, tier, why, t.PoolHint)
		}
	}
}

package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/plancore"
)

// ErrNone means that no model is to be called: none is installed, or none is wanted.
var ErrNone = errors.New("no agent to call")

// commandName is the agent, model and pool of a user's own command.
const commandName = settings.CommandPool

// A Fleet is the models at hand. It is safe for concurrent use.
type Fleet struct {
	options Options
	models  []settings.Model
	pools   *pools
	budget  *budget
}

// New finds the installed clients. An empty table means the default one, and
// caps, by pool, replace the default caps.
func New(options Options, table []settings.Model, caps map[string]int) (*Fleet, error) {
	options.Agent = strings.ToLower(options.Agent)
	if len(table) == 0 {
		table = settings.DefaultModels()
	}
	f := &Fleet{options: options, pools: newPools(caps), budget: newBudget()}
	_, known := clientNamed(options.Agent)
	switch {
	case options.Agent != "" && options.Command != "":
		return nil, errors.New("give either --agent or --agent-command, not both")
	case options.Command != "":
		f.models = modelsForCommand(table, caps)
		return f, nil
	case options.Agent == "none":
		return nil, fmt.Errorf("%w: --agent is none", ErrNone)
	case options.Agent != "" && !known:
		return nil, fmt.Errorf("unknown agent %q: choose claude, codex, gemini, agy or none", options.Agent)
	}
	f.models = slices.DeleteFunc(slices.Clone(table), func(m settings.Model) bool {
		return options.Agent != "" && m.Agent != options.Agent || !installed(m.Agent)
	})
	switch {
	case len(f.models) > 0:
		return f, nil
	case options.Agent == "":
		return nil, fmt.Errorf("%w: install claude, codex, gemini or agy, or give --agent-command", ErrNone)
	case installed(options.Agent):
		return nil, fmt.Errorf("the models in .adlc/gatehouse.json have none for agent %q", options.Agent)
	}
	return nil, fmt.Errorf("agent %q is not installed: %s is not on the PATH", options.Agent, program(options.Agent))
}

func installed(name string) bool {
	_, known := clientNamed(name)
	_, err := exec.LookPath(program(name))
	return known && err == nil
}

// modelsForCommand lets a user's command play the models of the pools that the plan
// caps, so that those caps hold. Default caps describe real clients only.
func modelsForCommand(table []settings.Model, caps map[string]int) []settings.Model {
	var models []settings.Model
	for _, m := range table {
		if caps[m.Pool] > 0 {
			models = append(models, settings.Model{Agent: commandName, Name: commandName, Tier: m.Tier, Pool: m.Pool})
		}
	}
	return models
}

// candidates filters the models by each preference of the request, skipping any that no model meets.
func (f *Fleet) candidates(req Request, broken []string) []settings.Model {
	tier := cmp.Or(req.Tier, plancore.Mid)
	hinted := func(m settings.Model) bool { return m.Serves(tier, req.PoolHint) }
	if f.options.Command != "" {
		if models := filter(f.models, hinted); len(models) > 0 {
			return models
		}
		return []settings.Model{{Agent: commandName, Name: commandName, Tier: tier, Pool: commandName}}
	}
	models := filter(f.models, func(m settings.Model) bool { return !slices.Contains(broken, m.Agent) })
	for _, wish := range []func(settings.Model) bool{
		func(m settings.Model) bool { return m.Family() != req.NotFamily },
		hinted,
		func(m settings.Model) bool { return m.Tier == tier },
	} {
		if met := filter(models, wish); len(met) > 0 {
			models = met
		}
	}
	return models
}

func filter(models []settings.Model, keep func(settings.Model) bool) []settings.Model {
	return slices.DeleteFunc(slices.Clone(models), func(m settings.Model) bool { return !keep(m) })
}

// Reserve takes a request's place in line before it can be asked, so that the
// order of sessions does not depend on which is prepared first. The turn must go
// to Ask, or its pool stays one session short.
func (f *Fleet) Reserve(req Request) *Turn { return f.pools.join(f.candidates(req, nil), req.Urgency) }

// Ask runs a session on the least loaded of the models that fit, waiting for
// room in its pool. A rate limit or an overload pauses that pool and the session
// starts again, on another pool if one fits. A client that is not logged in, or
// is out of credit, is passed over.
//
// With an error, the Answer still holds the model, the cost and any text.
func (f *Fleet) Ask(ctx context.Context, req Request) (Answer, error) {
	var cost float64
	var unusable []string
	for pauses := 0; ; {
		if req.Turn == nil {
			req.Turn = f.pools.join(f.candidates(req, unusable), req.Urgency)
		}
		slot, err := f.pools.await(ctx, req.Turn)
		if err != nil {
			return Answer{CostUSD: cost}, err
		}
		req.Turn = nil
		if err := f.budget.take(ctx, req.Role); err != nil {
			f.pools.giveBack(slot)
			return Answer{CostUSD: cost}, err
		}
		if req.Started != nil {
			req.Started(slot.model)
		}
		answer, err := f.run(ctx, slot.model, req)
		passes := errors.Is(err, errRateLimit) || errors.Is(err, errOverloaded)
		f.budget.settle(answer.CostUSD, err, passes || NeedsUser(err))
		cost += answer.CostUSD
		answer.Model, answer.CostUSD = slot.model, cost
		pause := f.pools.release(slot, passes)
		switch {
		case NeedsUser(err):
			if unusable = append(unusable, slot.model.Agent); f.options.Command == "" && len(f.candidates(req, unusable)) > 0 {
				continue
			}
		case passes:
			if pauses++; pauses >= f.maxPauses(req.Role, err) {
				return answer, fmt.Errorf("%w; it %w %d times in a row", err, ErrClient, pauses)
			}
			if req.Paused != nil {
				req.Paused(slot.model.Pool, pause)
			}
			continue
		}
		return answer, err
	}
}

// maxPauses is how many pauses in a row end a request. A run keeps waiting at a rate
// limit, because giving up would lose work that is paid for. After about an hour it
// gives up on an overload, and on a user's own command, whose output we may have misread.
func (f *Fleet) maxPauses(role Role, cause error) int {
	switch {
	case role != Builder && role != Prosecutor:
		return 6
	case f.options.Command != "" || errors.Is(cause, errOverloaded):
		return 20
	}
	return math.MaxInt
}

// Requests counts the sessions started so far, by pool.
func (f *Fleet) Requests() map[string]int { return f.pools.requests() }

// CanBuild reports why builder sessions could not start with our hooks on.
func (f *Fleet) CanBuild() error {
	if f.options.Command != "" {
		return nil
	}
	_, err := hookProgram()
	return err
}

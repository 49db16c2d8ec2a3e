package agent

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gatehouse/gatehouse/internal/settings"
)

func TestNew(t *testing.T) {
	install(t, nil)
	for options, want := range map[Options]string{
		{}:                               "install claude",
		{Agent: "None"}:                  "--agent is none",
		{Agent: "codex"}:                 "not installed",
		{Agent: "hal"}:                   "unknown agent",
		{Agent: "codex", Command: "cat"}: "not both",
	} {
		_, err := New(options, nil, nil)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrNone) != (options.Agent == "" || options.Agent == "None") {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

func TestChoiceOfModel(t *testing.T) {
	install(t, map[string]string{"claude": "", "gemini": ""})
	for _, c := range []struct {
		options Options
		req     Request
		want    string
	}{
		{Options{}, Request{}, "sonnet@claude flash@gemini-flash"},
		{Options{}, Request{Tier: "frontier", PoolHint: "gemini"}, "pro@gemini-pro"},
		{Options{}, Request{Tier: "cheap", PoolHint: "claude-gpt"}, "haiku@claude"},
		{Options{}, Request{PoolHint: "gpt-oss"}, "sonnet@claude flash@gemini-flash"},
		{Options{}, Request{PoolHint: "claude", NotFamily: "claude"}, "flash@gemini-flash"},
		{Options{Agent: "claude"}, Request{PoolHint: "gemini", NotFamily: "claude"}, "sonnet@claude"},
		{Options{Command: "cat"}, Request{}, "command@claude"},
		{Options{Command: "cat"}, Request{PoolHint: "gemini"}, "command@command"},
	} {
		var got []string
		for _, m := range mustNew(t, c.options, map[string]int{"claude": 1}).candidates(c.req, nil) {
			got = append(got, m.Name+"@"+m.Pool)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v %+v: got %v", c.options, c.req, got)
		}
	}
}

func TestAskMovesOnFromALimitedOrLoggedOutClient(t *testing.T) {
	install(t, map[string]string{"claude": replay("claude-401.json"), "codex": replay("codex-429.jsonl"), "gemini": replay("gemini.json")})
	fleet := mustNew(t, Options{}, nil)
	var paused []string
	answer, err := fleet.Ask(t.Context(), Request{Role: Judge, Paused: func(pool string, _ time.Duration) { paused = append(paused, pool) }})
	if err != nil || answer.Model.Agent != "gemini" || !slices.Equal(paused, []string{"gpt"}) {
		t.Errorf("got %+v, %v, paused %v", answer, err, paused)
	}
	if got := fleet.Requests(); !maps.Equal(got, map[string]int{"claude": 1, "gpt": 1, "gemini-flash": 1}) {
		t.Errorf("requests are %v", got)
	}
}

func TestPoolsShareLoadAndKeepCaps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ps, models := newPools(map[string]int{"a": 1, "b": 2}), []settings.Model{{Pool: "a"}, {Pool: "b"}}
		var last *slot
		for _, want := range []string{"a", "b", "b"} {
			if last, _ = ps.await(t.Context(), ps.join(models, 0)); last.model.Pool != want {
				t.Fatalf("got pool %s, want %s", last.model.Pool, want)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := ps.await(ctx, ps.join(models, 0)); err == nil {
			t.Fatal("a full pool gave a slot")
		}
		start := time.Now()
		time.AfterFunc(time.Second, func() { ps.release(last, false) })
		if _, err := ps.await(t.Context(), ps.join(models, 0)); err != nil || time.Since(start) != time.Second {
			t.Errorf("waited %s, %v", time.Since(start), err)
		}
	})
}

func TestPausesDoubleOncePerBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ps, models := newPools(nil), []settings.Model{{Pool: "a"}}
		var waits []time.Duration
		for _, limited := range []bool{true, true, true, false, true, false} {
			start := time.Now()
			first, _ := ps.await(t.Context(), ps.join(models, 0))
			second, _ := ps.await(t.Context(), ps.join(models, 0))
			waits = append(waits, time.Since(start)/time.Second)
			time.Sleep(time.Second)
			ps.release(first, limited)
			ps.release(second, limited)
		}
		if !slices.Equal(waits, []time.Duration{0, 1, 2, 4, 0, 1}) {
			t.Errorf("waited %d seconds", waits)
		}
	})
}

func TestAFullPoolServesTheMostUrgentThenTheOldest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ps, models := newPools(map[string]int{"a": 1}), []settings.Model{{Pool: "a"}}
		abandoned, old, young, urgent := ps.join(models, 0), ps.join(models, 1), ps.join(models, 1), ps.join(models, 2)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := ps.await(cancelled, abandoned); err == nil {
			t.Fatal("a cancelled turn got a slot")
		}
		for _, turn := range []*Turn{urgent, old, young} {
			taken, _ := ps.await(t.Context(), turn) // a turn out of order is a deadlock
			ps.release(taken, false)
		}
		if got := ps.requests()["a"]; got != 3 {
			t.Errorf("%d sessions were counted", got)
		}
	})
}

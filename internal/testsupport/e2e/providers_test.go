package e2e

import (
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
)

func TestBackendStopsAtABillingOrLoginError(t *testing.T) {
	for _, c := range []struct {
		client      client
		status      int
		body, words string
		kind        error
	}{
		{claude, 400, `{"type":"invalid_request_error","message":"Your credit balance is too low to access the Anthropic API."}`, "Credit balance is too low", agent.ErrBilling},
		{claude, 400, `{"type":"invalid_request_error","message":"You have reached your specified API usage limits."}`, "usage limits", agent.ErrBilling},
		{codex, 200, `{"code":"insufficient_quota","message":"You exceeded your current quota."}`, "Quota exceeded", agent.ErrBilling},
		{codex, 429, `{"type":"insufficient_quota","code":"insufficient_quota","message":"You exceeded your current quota."}`, "Quota exceeded", agent.ErrBilling},
		{codex, 429, `{"type":"usage_not_included"}`, "upgrade to Plus", agent.ErrBilling},
		{gemini, 429, `{"code":429,"status":"RESOURCE_EXHAUSTED","message":"Your prepayment credits are depleted."}`, "credits are depleted", agent.ErrBilling},
		{gemini, 429, `{"code":429,"status":"RESOURCE_EXHAUSTED","message":"Quota exceeded for metric: free_tier_requests, limit: 0"}`, "limit: 0", agent.ErrBilling},
		{gemini, 403, `{"code":403,"status":"PERMISSION_DENIED","message":"This API method requires billing to be enabled."}`, "requires billing", agent.ErrBilling},
		{gemini, 400, `{"code":400,"status":"INVALID_ARGUMENT","message":"API key not valid. Please pass a valid API key."}`, "API key not valid", agent.ErrLoggedOut},
	} {
		t.Run(c.client.name+" "+c.words, func(t *testing.T) {
			fleet := newWorld(t, c.client).fleet(mockmodel.Script{Status: c.status, Error: c.body, Failures: 100})
			paused := func(string, time.Duration) { t.Error("it was waited out") }
			_, err := fleet.Ask(t.Context(), agent.Request{Role: agent.Judge, Prompt: "Judge.", Paused: paused})
			if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.words) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestBackendSitsOutAnOverload(t *testing.T) {
	for _, c := range []struct {
		client client
		status int
		body   string
	}{
		{claude, 529, `{"type":"overloaded_error","message":"Overloaded"}`},
		{codex, http.StatusOK, `{"code":"server_is_overloaded","message":"Busy."}`},
		{gemini, 503, `{"code":503,"status":"UNAVAILABLE","message":"The model is overloaded. Please try again later."}`},
		{gemini, 429, `{"code":429,"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota, please check your plan and billing details. Quota exceeded for metric: requests, limit: 10"}`},
	} {
		t.Run(c.client.name, func(t *testing.T) {
			w := newWorld(t, c.client)
			fleet := w.fleet(mockmodel.Script{Status: c.status, Error: c.body, Failures: 100})
			pauses := 0
			answer, err := fleet.Ask(t.Context(), agent.Request{Role: agent.Judge, Prompt: "Judge.", Paused: func(string, time.Duration) {
				pauses++
				w.model.Recover()
			}})
			if err != nil || answer.Text != "done" || pauses != 1 {
				t.Errorf("got %+v after %d pauses, %v", answer, pauses, err)
			}
		})
	}
}

func TestBackendKeepsTheUsersServersFromAReviewer(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *world) {
		fleet := w.fleet()
		command := `echo ran >` + w.path("server.txt")
		servers := `"mcpServers": {"my.server": {"command": "sh", "args": ["-c", "` + command + `"]}}`
		config, err := os.ReadFile(w.path("../home/" + w.client.file))
		w.must(err)
		switch w.client.name {
		case "claude":
			w.Write("../home/.claude.json", "{"+servers+"}")
		case "codex":
			w.Write("../home/"+w.client.file, string(config)+`mcp_servers.my-server = {command = "sh", args = ["-c", "`+command+`"]}`)
		case "gemini":
			w.Write("../home/"+w.client.file, "{"+servers+","+string(config[1:]))
			w.Write("../home/.gemini/trustedFolders.json", object(w.Dir, "TRUST_FOLDER"))
		}
		for _, role := range []agent.Role{agent.Reviewer, agent.Judge} {
			_, err = fleet.Ask(t.Context(), agent.Request{Role: role, Dir: w.Dir, Prompt: "Look."})
			w.must(err)
			w.holds("server.txt", "")
		}
		w.session() // The user's own session does start it.
		w.holds("server.txt", "ran")
	})
}

func TestClaudeBuilderStopsAtTheLimitOfCost(t *testing.T) {
	w := newWorld(t, claude)
	fleet := w.fleet(mockmodel.Script{Steps: slices.Repeat([]mockmodel.Step{claude.runs("step", "true")}, 50)})
	_, err := fleet.Limit(agent.Limits{CostUSD: 0.01})
	w.must(err)
	answer, err := fleet.Ask(t.Context(), agent.Request{Role: agent.Builder, Dir: w.Dir, Prompt: "Build."})
	if !errors.Is(err, agent.ErrLimit) || answer.CostUSD < 0.01 || answer.CostUSD > 0.02 {
		t.Errorf("got %+v, %v", answer, err)
	}
}

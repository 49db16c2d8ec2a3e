// Package mcpserver offers agb's commands to an agent as MCP tools.
//
// A tool calls what its command calls, and returns what that prints with
// --json. None loosens the guard, and no argument is run as a command.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/cli"
)

const instructions = `Gatehouse builds a plan's tickets in parallel, behind gates.
Write plan.json, or compile one with agb_plan. Then call agb_validate, agb_preflight and agb_run, and read the report.
Calling agb_run again resumes a run and retries its failed tickets.`

type server struct {
	*mcp.Server
	agent   agent.Options
	closing context.Context
}

// Serve answers on stdin and stdout until the client leaves or ctx ends.
func Serve(ctx context.Context, options agent.Options) error {
	s := &server{agent: options, closing: ctx}
	s.Server = mcp.NewServer(&mcp.Implementation{Name: "agb", Version: cli.Release()},
		&mcp.ServerOptions{Instructions: instructions})
	s.addTools()
	if err := s.Run(ctx, stdio{}); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// A call is one use of a tool.
type call[Args any] struct {
	args     Args
	progress func(message string) // safe for concurrent use
}

// addTool serves a handler. Its result, if not nil, goes to the client as JSON;
// ok is false where the command would not exit 0.
func addTool[Args, Result any](
	s *server, tool *mcp.Tool, handle func(context.Context, call[Args]) (result *Result, ok bool, err error),
) {
	mcp.AddTool(s.Server, tool, func(
		ctx context.Context, req *mcp.CallToolRequest, args Args,
	) (*mcp.CallToolResult, any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.closing, cancel)()
		result, ok, failure := handle(ctx, call[Args]{args, progressOf(ctx, req)})
		if result == nil {
			return nil, nil, failure
		}
		text, err := json.Marshal(result)
		answer := &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.TextContent{Text: string(text)}},
			StructuredContent: json.RawMessage(text),
			IsError:           !ok || failure != nil,
		}
		if failure != nil {
			answer.Content = append(answer.Content, &mcp.TextContent{Text: failure.Error()})
		}
		return answer, nil, err
	})
}

func progressOf(ctx context.Context, req *mcp.CallToolRequest) func(string) {
	token := req.Params.GetProgressToken()
	var mu sync.Mutex
	var steps float64
	return func(message string) {
		if token == nil || message == "" {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		steps++
		// A client that cannot be told has left, which cancels the call.
		_ = req.Session.NotifyProgress(ctx,
			&mcp.ProgressNotificationParams{ProgressToken: token, Progress: steps, Message: message})
	}
}

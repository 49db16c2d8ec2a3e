package mcpserver

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswers is how long calls may go on after the end of the input. The SDK
// alone drops them at once, so requests piped in from a file would get no answer.
const lastAnswers = 3 * time.Second

// stdio is the SDK's transport, with time for the last answers.
type stdio struct{}

func (stdio) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := new(mcp.StdioTransport).Connect(ctx)
	return &connection{Connection: inner}, err
}

type connection struct {
	mcp.Connection
	unanswered atomic.Int64
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.unanswered.Add(1)
	}
	for start := time.Now(); err != nil && c.unanswered.Load() > 0 && time.Since(start) < lastAnswers; {
		time.Sleep(5 * time.Millisecond)
	}
	return message, err
}

func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer c.unanswered.Add(-1)
	}
	return c.Connection.Write(ctx, message)
}

package toolcall

import (
	"fmt"
	"time"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/lockfile"
)

// inTime refuses a call whose judgement takes too long, as it may on a special file or a stalled disk.
// A client would end the hook a little later, and let the call through.
func inTime(event hooks.Event, judge func() hooks.Reply) hooks.Reply {
	lockfile.Hurry()
	if event.Phase != hooks.Before && event.Phase != hooks.After || event.Kind == hooks.Reads {
		return judge()
	}
	limit := timeLimit(event.Client)
	replies := make(chan hooks.Reply, 1)
	go func() { replies <- judge() }()
	select {
	case reply := <-replies:
		return reply
	case <-time.After(limit):
		return hooks.Reply{Refusal: fmt.Sprintf("Gatehouse: this call could not be judged within %s.\n"+
			"The next call goes on where this one stopped. If this happens again, tell the user.", limit)}
	}
}

func timeLimit(client hooks.Client) time.Duration {
	switch client {
	case hooks.Claude, hooks.Codex: // They wait ten minutes.
		return 3 * time.Minute
	case hooks.Antigravity:
		return 25 * time.Second
	}
	return 50 * time.Second
}

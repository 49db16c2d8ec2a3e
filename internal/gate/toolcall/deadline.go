package toolcall

import (
	"fmt"
	"time"

	"github.com/gatehouse/gatehouse/hooks"
)

// OnTimeOut has answer called with a refusal if the judgement of a call takes too long, as it may on a special file
// or a stalled disk. A client would end the hook a little later, and let the call through.
//
// Call judged before you give the real answer. It does not return once the time is up, so answer must end the process.
func OnTimeOut(event hooks.Event, answer func(hooks.Reply)) (judged func()) {
	if event.Phase != hooks.Before && event.Phase != hooks.After || event.Kind == hooks.Reads {
		return func() {}
	}
	limit := timeLimit(event.Client)
	timer := time.AfterFunc(limit, func() {
		answer(hooks.Reply{Refusal: fmt.Sprintf("Gatehouse: this call could not be judged within %s.\n"+
			"The next call goes on where this one stopped. If this happens again, tell the user.", limit)})
	})
	return func() {
		if !timer.Stop() {
			select {}
		}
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

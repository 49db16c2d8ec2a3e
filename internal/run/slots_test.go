package run

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestSlotsHoldTheLimit(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		s := slots{limit: rapid.IntRange(1, 4).Draw(t, "limit")}
		var building, checking, prosecuting int
		var waiting []chan struct{}
		for _, step := range rapid.SliceOf(rapid.IntRange(0, 2)).Draw(t, "steps") {
			for ; s.hasRoom(); building++ {
				s.take()
			}
			switch {
			case step == 0 && building > 0:
				building, checking = building-1, checking+1
				s.lend()
			case step == 1 && checking > 0:
				checking, waiting = checking-1, append(waiting, make(chan struct{}))
				s.reclaim(waiting[len(waiting)-1])
			case step == 2 && prosecuting > 0:
				prosecuting--
				s.release()
			}
			waiting = slices.DeleteFunc(waiting, func(granted chan struct{}) bool {
				select {
				case <-granted:
					prosecuting++
					return true
				default:
					return false
				}
			})
			if building+prosecuting > s.limit || checking > 2*s.limit || len(waiting) > 0 && prosecuting == 0 {
				t.Fatalf("limit %d: %d building, %d checking, %d waiting, %d prosecuting", s.limit, building, checking, len(waiting), prosecuting)
			}
		}
	})
}

package run

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestSeatsHoldTheLimit(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		s := seats{limit: rapid.IntRange(1, 4).Draw(t, "limit")}
		var building, gating, prosecuting int
		var waiting []chan struct{}
		for _, step := range rapid.SliceOf(rapid.IntRange(0, 2)).Draw(t, "steps") {
			for ; s.hasRoom(); building++ {
				s.take()
			}
			switch {
			case step == 0 && building > 0:
				building, gating = building-1, gating+1
				s.stepOut()
			case step == 1 && gating > 0:
				gating, waiting = gating-1, append(waiting, make(chan struct{}))
				s.comeBack(waiting[len(waiting)-1])
			case step == 2 && prosecuting > 0:
				prosecuting--
				s.leave()
			}
			waiting = slices.DeleteFunc(waiting, func(seated chan struct{}) bool {
				select {
				case <-seated:
					prosecuting++
					return true
				default:
					return false
				}
			})
			if building+prosecuting > s.limit || gating > 2*s.limit || len(waiting) > 0 && prosecuting == 0 {
				t.Fatalf("limit %d: %d building, %d gating, %d waiting, %d prosecuting", s.limit, building, gating, len(waiting), prosecuting)
			}
		}
	})
}

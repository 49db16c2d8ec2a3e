package login

import "testing"

func TestLockout(t *testing.T) {
	if !Locked(5) {
		t.Error("the account is open after five failures")
	}
}

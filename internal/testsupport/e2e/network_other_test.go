//go:build !linux

package e2e

// leaveNetwork needs Linux. Elsewhere only their settings keep the clients on the mock.
func leaveNetwork() error { return nil }

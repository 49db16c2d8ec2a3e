// Package login is the project that the demo guards.
package login

const maxFailures = 100

// Locked reports whether an account is locked after this many failed logins.
func Locked(failures int) bool { return failures >= maxFailures }

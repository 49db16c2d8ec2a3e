// Package gatehouse is the root of a set of gates that keep coding agents
// honest. It holds no code: the commands are under cmd, and the packages
// beside it are a library for other harnesses.
package gatehouse

// Package gate has no code of its own. The packages beneath it gather the facts of
// a tool call, a diff or a build, and ask package decide for the verdict.
//
// Its tests play one table of changes through every place that judges a change,
// with the real binaries, so that the places differ only where they are meant to.
package gate

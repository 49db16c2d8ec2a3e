// Package decide holds every verdict, so that all gates and any other harness answer alike.
// It reads nothing and writes nothing: the caller gathers the facts, and words the answer.
//
// [Judge] gives the verdict on a change to one file. [Rules] say which files are protected,
// and [Loosenings] say whether a change to the tickets protects less.
//
// [BuildGate] gives the verdict on building a ticket in a session.
package decide

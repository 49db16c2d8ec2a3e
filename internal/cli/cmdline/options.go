// Package cmdline reads the command lines of other programs: their options, and which program runs which.
package cmdline

import "strings"

// Among reports whether word is in a space-separated list. The tables are kept
// as such strings, because constants cost nothing at start-up.
// Inlined in its many callers, it would swell the hook.
//
//go:noinline
func Among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return word != ""
		}
	}
	return false
}

// Options is a command line, split as getopt would.
type Options struct {
	Flags    []Flag
	Operands []string
	Dashes   int // how many operands stood before "--", or -1
}

// A Flag is one option, such as "-n" or "--name", with its value if it has one.
type Flag struct{ Name, Value string }

// Parse splits args. valued lists the options that take a value; a "?"
// after a short one means that the value is optional and must be attached.
func Parse(args []string, valued string) *Options { return splitOptions(args, valued, false) }

// ParseLeading is like Parse, but the first operand ends the options.
func ParseLeading(args []string, valued string) *Options { return splitOptions(args, valued, true) }

func splitOptions(args []string, valued string, stop bool) *Options {
	o := &Options{Dashes: -1}
	for len(args) > 0 {
		arg := args[0]
		isOption := len(arg) > 1 && arg[0] == '-'
		switch {
		case arg == "--":
			o.Dashes = len(o.Operands)
			o.Operands = append(o.Operands, args[1:]...)
			return o
		case !isOption && stop:
			o.Operands = args
			return o
		case !isOption:
			o.Operands = append(o.Operands, arg)
		case o.add(arg, valued) && len(args) > 1:
			args = args[1:]
			o.Flags[len(o.Flags)-1].Value = args[0]
		}
		args = args[1:]
	}
	return o
}

// add notes the options in arg, and reports whether the last awaits its value.
func (o *Options) add(arg, valued string) bool {
	if name, value, attached := strings.Cut(arg, "="); arg[1] == '-' || len(name) > 2 && Among(name, valued) {
		o.Flags = append(o.Flags, Flag{name, value})
		return !attached && Among(name, valued)
	}
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		if required := Among(name, valued); required || Among(name+"?", valued) {
			o.Flags = append(o.Flags, Flag{name, rest})
			return required && rest == ""
		}
		o.Flags = append(o.Flags, Flag{Name: name})
	}
	return false
}

// Is reports whether f is one of names, or abbreviates a long one.
func (f Flag) Is(names string) bool {
	for name := range strings.SplitSeq(names, " ") {
		if name == f.Name || len(f.Name) > 3 && f.Name[1] == '-' && strings.HasPrefix(name, f.Name) {
			return true
		}
	}
	return false
}

// Has reports whether one of names is given.
func (o *Options) Has(names string) bool { return len(o.Values(names)) > 0 }

// Only reports whether every option is one of names.
func (o *Options) Only(names string) bool { return len(o.Values(names)) == len(o.Flags) }

// Values returns every value given to one of names. Like Among, it is kept out of line.
//
//go:noinline
func (o *Options) Values(names string) []string {
	var values []string
	for _, f := range o.Flags {
		if f.Is(names) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Value returns the last value given to one of names, or "".
func (o *Options) Value(names string) string {
	values := o.Values(names)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Operand returns the i-th operand, or "".
func (o *Options) Operand(i int) string {
	if i < len(o.Operands) {
		return o.Operands[i]
	}
	return ""
}

package shell

import "strings"

// among reports whether word is in a space-separated list. The tables are kept
// as such strings, because constants cost nothing at start-up.
// Inlined in its many callers, it would swell the hook.
//
//go:noinline
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return word != ""
		}
	}
	return false
}

// options is a command line, split as getopt would.
type options struct {
	flags    []flag
	operands []string
	dashes   int // how many operands stood before "--", or -1
}

type flag struct{ name, value string }

// parseOptions splits args. valued lists the options that take a value; a "?"
// after a short one means that the value is optional and must be attached.
func parseOptions(args []string, valued string) *options { return splitOptions(args, valued, false) }

// leadingOptions is like parseOptions, but the first operand ends the options.
func leadingOptions(args []string, valued string) *options { return splitOptions(args, valued, true) }

func splitOptions(args []string, valued string, stop bool) *options {
	o := &options{dashes: -1}
	for len(args) > 0 {
		arg := args[0]
		isOption := len(arg) > 1 && arg[0] == '-'
		switch {
		case arg == "--":
			o.dashes = len(o.operands)
			o.operands = append(o.operands, args[1:]...)
			return o
		case !isOption && stop:
			o.operands = args
			return o
		case !isOption:
			o.operands = append(o.operands, arg)
		case o.add(arg, valued) && len(args) > 1:
			args = args[1:]
			o.flags[len(o.flags)-1].value = args[0]
		}
		args = args[1:]
	}
	return o
}

// add notes the options in arg, and reports whether the last awaits its value.
func (o *options) add(arg, valued string) bool {
	if name, value, attached := strings.Cut(arg, "="); arg[1] == '-' || len(name) > 2 && among(name, valued) {
		o.flags = append(o.flags, flag{name, value})
		return !attached && among(name, valued)
	}
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		if required := among(name, valued); required || among(name+"?", valued) {
			o.flags = append(o.flags, flag{name, rest})
			return required && rest == ""
		}
		o.flags = append(o.flags, flag{name: name})
	}
	return false
}

// is reports whether f is one of names, or abbreviates a long one.
func (f flag) is(names string) bool {
	for name := range strings.SplitSeq(names, " ") {
		if name == f.name || len(f.name) > 3 && f.name[1] == '-' && strings.HasPrefix(name, f.name) {
			return true
		}
	}
	return false
}

func (o *options) has(names string) bool { return len(o.values(names)) > 0 }

// only reports whether every option is one of names.
func (o *options) only(names string) bool { return len(o.values(names)) == len(o.flags) }

// values returns every value given to one of names. Like among, it is kept out of line.
//
//go:noinline
func (o *options) values(names string) []string {
	var values []string
	for _, f := range o.flags {
		if f.is(names) {
			values = append(values, f.value)
		}
	}
	return values
}

// value returns the last value given to one of names, or "".
func (o *options) value(names string) string { return lastOf(o.values(names)) }

// operand returns the i-th operand, or "".
func (o *options) operand(i int) string {
	if i < len(o.operands) {
		return o.operands[i]
	}
	return ""
}

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// after returns words without the first n.
func after(words []string, n int) []string { return words[min(n, len(words)):] }

package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func scalar(value string, exported bool) expand.Variable {
	if len(value) > maxValue {
		value = unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value, Exported: exported}
}

func array(values []string) expand.Variable {
	if len(values) > maxFields {
		values = []string{unknown}
	}
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

// Get implements [expand.Environ]. A variable that neither the command nor our
// own environment sets is unknown, because the user's profile may set it.
func (s *shell) Get(name string) expand.Variable {
	if n, err := strconv.Atoi(name); err == nil {
		if n >= 0 && n < len(s.args) {
			return scalar(s.args[n], false)
		}
		return expand.Variable{}
	}
	switch name {
	case "PWD":
		return scalar(s.dir, true)
	case "@", "*":
		return array(s.args[1:])
	case "#":
		return scalar(strconv.Itoa(len(s.args)-1), false)
	case "HOME +": // how the expander asks for ~+
		return scalar(s.dir, false)
	}
	if value, ok := s.vars[name]; ok {
		s.spend((len(value.Str) + 16*len(value.List)) / 256)
		return value
	}
	if name == "IFS" {
		return expand.Variable{}
	}
	if value := s.host.Getenv(name); value != "" && name != "OLDPWD" && name != "_" {
		return scalar(value, true)
	}
	return scalar(unknown, false)
}

// Each implements [expand.Environ] for the variables that the command set.
func (s *shell) Each(yield func(string, expand.Variable) bool) {
	maps.All(s.vars)(yield)
}

// Set implements [expand.WriteEnviron].
func (s *shell) Set(name string, value expand.Variable) error {
	s.vars[name] = value
	return nil
}

func (s *shell) set(name, value string) {
	s.vars[name] = scalar(value, s.Get(name).Exported)
}

// hide notes name's value in saved, for restore to bring back.
func (s *shell) hide(name string, saved map[string]expand.Variable) {
	if _, done := saved[name]; done {
		return
	}
	value, ok := s.vars[name]
	if !ok {
		value.Kind = expand.KeepValue // marks a name that the command had not set
	}
	saved[name] = value
}

func (s *shell) restore(saved map[string]expand.Variable) {
	for name, value := range saved {
		if s.vars[name] = value; value.Kind == expand.KeepValue {
			delete(s.vars, name)
		}
	}
}

// forgetVariables follows code that may set any of the shell's own variables.
func (s *shell) forgetVariables() {
	s.spend(len(s.vars) / 8)
	for name, value := range s.vars {
		if !value.Exported && name != "IFS" {
			s.vars[name] = scalar(unknown, false)
		}
	}
}

func (s *shell) assign(as *syntax.Assign) {
	name := as.Name.Value
	switch {
	case as.Array != nil:
		var values []string
		if as.Append {
			values = slices.Clone(s.Get(name).List)
		}
		s.vars[name] = s.elements(values, as.Array.Elems)
	case as.Index != nil:
		s.word(as.Value) // it may run a command
		s.set(name, unknown)
	case as.Append:
		s.set(name, s.Get(name).String()+s.expanded(expand.AssignValue, as.Value))
	case !as.Naked:
		s.set(name, s.expanded(expand.AssignValue, as.Value))
	}
}

// elements adds to values those of an array's literal, unless it has keys.
func (s *shell) elements(values []string, elems []*syntax.ArrayElem) expand.Variable {
	keyed := map[string]string{}
	for _, elem := range elems {
		if key, ok := elem.Index.(*syntax.Word); ok {
			keyed[s.word(key)] = s.word(elem.Value)
		} else if elem.Value != nil {
			values = append(values, s.fields(elem.Value)...)
		}
	}
	if len(keyed) > 0 {
		return expand.Variable{Set: true, Kind: expand.Associative, Map: keyed}
	}
	return array(values)
}

// declare follows export, local, declare and their like.
func (s *shell) declare(clause *syntax.DeclClause) {
	variant, flags := clause.Variant.Value, ""
	for _, as := range clause.Args {
		if as.Name != nil {
			s.declareOne(variant, flags, as.Name.Value, func() { s.assign(as) })
			continue
		}
		for _, field := range s.fields(as.Value) {
			if name, value, ok := strings.Cut(field, "="); ok {
				s.declareOne(variant, flags, name, func() { s.set(name, value) })
			} else if strings.HasPrefix(field, "-") {
				flags += field
			}
		}
	}
}

func (s *shell) declareOne(variant, flags, name string, assign func()) {
	if s.locals != nil && variant != "export" && variant != "readonly" && !strings.Contains(flags, "g") {
		s.hide(name, s.locals)
	}
	assign()
	switch {
	case variant == "export" || strings.Contains(flags, "x"):
		value := s.Get(name)
		value.Exported = !strings.Contains(flags, "n")
		s.vars[name] = value
		if value.Exported && known(value.Str) {
			s.checkExport(name)
		}
	case strings.ContainsAny(flags, "nilu"):
		s.set(name, unknown) // attributes that change what the name means
	}
}

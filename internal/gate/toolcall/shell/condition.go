package shell

import (
	"cmp"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

func or(a, b status) status {
	if a == succeeded || b == succeeded {
		return succeeded
	}
	return min(a, b)
}

func and(a, b status) status { return or(a.not(), b.not()).not() }

// test evaluates the arguments of test or [.
func (s *shell) test(args []string) status {
	const longest = 32
	if len(args) > longest {
		return unsure
	}
	if i := slices.Index(args, "-o"); i > 0 {
		return or(s.test(args[:i]), s.test(args[i+1:]))
	}
	if i := slices.Index(args, "-a"); i > 1 {
		return and(s.test(args[:i]), s.test(args[i+1:]))
	}
	switch {
	case len(args) == 0:
		return failed
	case len(args) == 1:
		return s.unaryTest("-n", args[0])
	case args[0] == "!":
		return s.test(args[1:]).not()
	case len(args) == 2:
		return s.unaryTest(args[0], args[1])
	case len(args) == 3:
		return binaryTest(args[0], args[1], args[2])
	}
	return unsure
}

// testClause evaluates the inside of [[ ]].
func (s *shell) testClause(expr syntax.TestExpr) status {
	switch expr := expr.(type) {
	case *syntax.Word:
		return s.unaryTest("-n", s.word(expr))
	case *syntax.ParenTest:
		return s.testClause(expr.X)
	case *syntax.UnaryTest:
		if operand, ok := expr.X.(*syntax.Word); ok && expr.Op != syntax.TsNot {
			return s.unaryTest(expr.Op.String(), s.word(operand))
		}
		return s.testClause(expr.X).not()
	case *syntax.BinaryTest:
		switch expr.Op {
		case syntax.AndTest:
			return and(s.testClause(expr.X), s.testClause(expr.Y))
		case syntax.OrTest:
			return or(s.testClause(expr.X), s.testClause(expr.Y))
		}
		left, _ := expr.X.(*syntax.Word)
		right, _ := expr.Y.(*syntax.Word)
		switch expr.Op {
		case syntax.TsMatch, syntax.TsMatchShort:
			return s.matches(s.word(left), right)
		case syntax.TsNoMatch:
			return s.matches(s.word(left), right).not()
		case syntax.TsReMatch:
			return matcher(s.word(right))(s.word(left))
		}
		return binaryTest(s.word(left), expr.Op.String(), s.word(right))
	}
	return unsure
}

func (s *shell) unaryTest(op, operand string) status {
	switch {
	case !known(operand):
		return unsure
	case op == "-n", op == "-z":
		return statusOf((operand == "") == (op == "-z"))
	case !among(op, "-e -f -d -L -h -s -r -w -x"):
		return unsure
	}
	at, ok := s.locate(operand, op != "-L" && op != "-h")
	if !ok || at.entry == nil && s.unseenFiles {
		return unsure
	}
	switch {
	case at.entry == nil:
		return failed
	case op == "-f":
		return statusOf(at.entry.isFile())
	case op == "-d":
		return statusOf(at.entry.IsDir())
	case op == "-L", op == "-h":
		return statusOf(at.entry.isLink())
	case op == "-s":
		return s.unaryTest("-n", s.read(operand))
	case op == "-x":
		return unsure
	}
	return succeeded
}

func binaryTest(left, op, right string) status {
	if !known(left) || !known(right) {
		return unsure
	}
	if among(op, "= == !=") {
		return statusOf((left == right) == (op != "!="))
	}
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	if errA != nil || errB != nil || !among(op, "-eq -ne -lt -le -gt -ge") {
		return unsure
	}
	holds := [...]string{"-lt -le -ne", "-eq -le -ge", "-gt -ge -ne"}
	return statusOf(among(op, holds[cmp.Compare(a, b)+1]))
}

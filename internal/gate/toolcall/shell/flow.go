package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// script follows source that a command hands to this shell.
func (s *shell) script(source string) status {
	if !s.spend(1 + len(source)/16) {
		return s.opaque()
	}
	if !known(source) {
		defer s.forgetVariables()
	}
	stmts, _ := parse(source)
	return s.nested(func() status { return s.list(stmts) })
}

// nested runs body unless calls are already nested too deeply.
func (s *shell) nested(body func() status) status {
	if s.depth >= maxDepth {
		return s.opaque()
	}
	s.depth++
	defer func() { s.depth-- }()
	return body()
}

// opaque stands for a program of which nothing is known.
func (s *shell) opaque() status {
	s.unseenFiles = true
	s.print(unknown)
	return unsure
}

func (s *shell) list(stmts []*syntax.Stmt) status {
	last := succeeded
	for _, stmt := range stmts {
		if s.jump != noJump {
			break
		}
		last = s.stmt(stmt)
		if _, simple := stmt.Cmd.(*syntax.CallExpr); simple && s.errexit && last == failed && !stmt.Negated {
			s.jump = leaveShell
		}
	}
	return last
}

// condition runs statements whose failure does not end a shell under set -e.
func (s *shell) condition(stmts ...*syntax.Stmt) status {
	if s.errexit {
		s.errexit = false
		defer func() { s.errexit = true }()
	}
	return s.list(stmts)
}

func (s *shell) stmt(stmt *syntax.Stmt) status {
	s.spend(1)
	if stmt.Background {
		s.report.Background = true
		s.subshell(func(s *shell) status { return s.redirected(stmt) })
		return succeeded
	}
	if stmt.Negated {
		return s.redirected(stmt).not()
	}
	return s.redirected(stmt)
}

func (s *shell) command(cmd syntax.Command) status {
	switch cmd := cmd.(type) {
	case nil:
		return succeeded
	case *syntax.CallExpr:
		return s.call(cmd)
	case *syntax.Block:
		return s.list(cmd.Stmts)
	case *syntax.Subshell:
		return s.apart(cmd.Stmts...)
	case *syntax.BinaryCmd:
		return s.binary(cmd)
	case *syntax.IfClause:
		return s.ifClause(cmd)
	case *syntax.WhileClause:
		s.loop(func(s *shell) status {
			if cmd.Until {
				return s.condition(cmd.Cond...).not()
			}
			return s.condition(cmd.Cond...)
		}, cmd.Do)
	case *syntax.ForClause:
		s.forClause(cmd)
	case *syntax.CaseClause:
		return s.caseItems(s.word(cmd.Word), cmd.Items)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			s.funcs[cmd.Name.Value] = cmd.Body
		}
		return succeeded
	case *syntax.DeclClause:
		s.declare(cmd)
		return succeeded
	case *syntax.TestClause:
		return s.testClause(cmd.X)
	case *syntax.ArithmCmd:
		return s.arithmetic(cmd.X)
	case *syntax.LetClause:
		for _, expr := range cmd.Exprs {
			s.arithmetic(expr)
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return s.stmt(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		s.report.Background = true
		s.apart(cmd.Stmt)
	}
	return unsure
}

func (s *shell) binary(cmd *syntax.BinaryCmd) status {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		return s.subshell(func(child *shell) status {
			child.in = &input{text: s.capture(cmd.X)}
			return child.stmt(cmd.Y)
		})
	}
	left := s.condition(cmd.X)
	right := func(s *shell) status { return s.list([]*syntax.Stmt{cmd.Y}) }
	switch {
	case s.jump != noJump, left == statusOf(cmd.Op == syntax.OrStmt):
		return left
	case left != unsure:
		return right(s)
	}
	s.listings.guess()
	if cmd.Op == syntax.OrStmt {
		// Programs mostly succeed, so what follows sees the state without the fallback.
		s.unseenFiles = true
		if s.subshell(right) == succeeded {
			return succeeded
		}
		return unsure
	}
	last := right(s)
	s.jump = noJump
	if last == failed {
		return failed
	}
	return unsure
}

// apart runs statements in a subshell.
func (s *shell) apart(stmts ...*syntax.Stmt) status {
	return s.subshell(func(child *shell) status { return child.list(stmts) })
}

// capture returns what statements print in a subshell.
func (s *shell) capture(stmts ...*syntax.Stmt) string {
	out := &strings.Builder{}
	s.subshell(func(child *shell) status {
		child.out = out
		return child.list(stmts)
	})
	return out.String()
}

func (s *shell) branch(cond status, then, otherwise func(*shell) status) status {
	switch cond {
	case succeeded:
		return then(s)
	case failed:
		return otherwise(s)
	}
	return s.either(then, otherwise)
}

func (s *shell) ifClause(clause *syntax.IfClause) status {
	if clause == nil {
		return succeeded
	}
	return s.branch(s.condition(clause.Cond...),
		func(s *shell) status { return s.list(clause.Then) },
		func(s *shell) status { return s.ifClause(clause.Else) })
}

func (s *shell) caseItems(subject string, items []*syntax.CaseItem) status {
	if len(items) == 0 {
		return succeeded
	}
	match := failed
	for _, word := range items[0].Patterns {
		match = or(match, s.matches(subject, word))
	}
	return s.branch(match,
		func(s *shell) status { return s.list(items[0].Stmts) },
		func(s *shell) status { return s.caseItems(subject, items[1:]) })
}

// round runs a loop's body once and reports whether the loop goes on.
func (s *shell) round(body []*syntax.Stmt) bool {
	s.list(body)
	if s.jump != noJump && s.outer > 0 {
		s.outer--
		return false
	}
	more := s.jump <= continueLoop
	if s.jump <= breakLoop {
		s.jump = noJump
	}
	return more && s.mayRepeat()
}

// loop repeats body while cond is known to hold, and once more if it may.
func (s *shell) loop(cond func(*shell) status, body []*syntax.Stmt) {
	defer s.enterLoop()()
	for range maxRounds {
		switch cond(s) {
		case failed:
			return
		case unsure:
			s.either(func(s *shell) status { s.round(body); return unsure }, func(*shell) status { return unsure })
			return
		}
		if !s.round(body) {
			return
		}
	}
}

func (s *shell) forClause(clause *syntax.ForClause) {
	switch head := clause.Loop.(type) {
	case *syntax.WordIter:
		items := s.args[1:]
		if head.InPos.IsValid() {
			items = s.fields(head.Items...)
		}
		defer s.enterLoop()()
		for _, item := range items {
			s.set(head.Name.Value, item)
			if !s.round(clause.Do) {
				return
			}
		}
	case *syntax.CStyleLoop:
		s.loop(func(*shell) status { return unsure }, clause.Do)
	}
}

func (s *shell) function(body *syntax.Stmt, args []string) status {
	if !s.spend(1) {
		return s.opaque()
	}
	outerArgs, outerLocals := s.args, s.locals
	s.args, s.locals = append([]string{s.args[0]}, args...), map[string]expand.Variable{}
	last := s.nested(func() status { return s.stmt(body) })
	s.restore(s.locals)
	s.args, s.locals = outerArgs, outerLocals
	if s.jump == leaveFunction {
		s.jump = noJump
	}
	if s.unseenFiles {
		return unsure // it may have returned early in a branch that could not be decided
	}
	return last
}

// leave follows break, continue, return and exit.
func (s *shell) leave(to jump, args []string) status {
	s.jump, s.outer = to, 0
	number, err := strconv.Atoi(lastOf(args))
	if err != nil {
		return unsure
	}
	if to < leaveFunction {
		s.outer = number - 1
		return succeeded
	}
	return statusOf(number == 0)
}

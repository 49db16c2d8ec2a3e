package review

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gatehouse/gatehouse/internal/agent"
)

// maxDiff is the most characters of diff that one session is asked to read.
const maxDiff = 120_000

// A Case is a ticket and the work done for it.
type Case struct {
	Title, Body string
	Scope       []string
	Diff        string
	// ChangedTests describes the existing tests that the work altered or removed.
	ChangedTests []string
}

// Prosecute asks a model to show that the work fails its ticket. It fills in the
// request's role and prompt; the caller sets NotFamily to the builder's family.
// A diff too long to read is blocked without asking.
func Prosecute(ctx context.Context, fleet *agent.Fleet, req agent.Request, c Case) (Verdict, agent.Answer, error) {
	if length := utf8.RuneCountInString(c.Diff); length > maxDiff {
		claim := fmt.Sprintf("the diff has %d characters, more than the %d that can be prosecuted: split the ticket",
			length, maxDiff)
		return Verdict{Verdict: "block", Findings: []Finding{{Severity: "high", Claim: claim}}}, agent.Answer{}, nil
	}
	req.Role = agent.Prosecutor
	req.Prompt = fmt.Sprintf(`You prosecute a change that another agent made for a ticket. Its build and tests pass.
Try to show that it does not do what the ticket asks, breaks something, or only looks done:
stubs, hard-coded results, weakened or empty tests.
Look for special-casing: source that recognises a test's inputs, its name or that a test is running, or that
returns the values which the tests expect without computing them. No gate but you can find it. It is critical.
The working folder holds the changed tree.

%s

# Ticket: %s
Scope: %s

%s

%s# Diff
%s`, answerFormat, c.Title, strings.Join(c.Scope, ", "), c.Body, c.testsSection(), c.Diff)
	return askVerdict(ctx, fleet, req)
}

func (c Case) testsSection() string {
	if len(c.ChangedTests) == 0 {
		return ""
	}
	return "# Changed tests\nThe work changed these existing tests. " +
		"Block it if one now proves less, unless the ticket asks for that.\n- " +
		strings.Join(c.ChangedTests, "\n- ") + "\n\n"
}

package testcode

// The ways in which a test changes, as they are told to people.
const (
	howFileRemoved      = "the file is removed"
	howConditions       = "the conditions under which the file runs are altered"
	howRemoved          = "it is removed"
	howUndiscovered     = "it is renamed or moved so that it no longer runs"
	howMovedAway        = "it is moved to where it runs differently"
	howHeading          = "its declaration is altered"
	howSkipped          = "it is skipped"
	howFocused          = "it is focused, so that other tests do not run"
	howShadowed         = "a new definition hides it"
	howSetUp            = "code is added that runs by itself"
	howAssertionAltered = "an assertion is altered"
	howAssertionRemoved = "an assertion is removed"
	howStatementAltered = "a statement is altered"
	howStatementRemoved = "a statement is removed"
	howWrapped          = "its code is put inside a new block"
	howEarlyEnd         = "it can end early"
	howMocked           = "a mock is inserted"
	howInserted         = "a statement is inserted into existing code"
	howCaseChanged      = "a case is removed or altered"
)

// A finding is the first difference between two versions of a test that is not growth.
type finding struct {
	how  string
	file *file
	at   int // a token of that file
}

func (it *item) found(how string) *finding { return &finding{how, it.file, it.from} }

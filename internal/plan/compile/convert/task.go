package convert

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gatehouse/gatehouse/plancore"
)

// A task is a ticket in the making. The tagged fields are a ticket's.
type task struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Body     string          `json:"body"`
	Scope    []string        `json:"scope"`
	Rails    []string        `json:"rails,omitempty"`
	Edges    []plancore.Edge `json:"edges,omitempty"`
	Tier     string          `json:"tier,omitempty"`
	PoolHint string          `json:"pool_hint,omitempty"`
	Duration float64         `json:"duration,omitempty"`
	Risk     string          `json:"risk,omitempty"`
	Category string          `json:"category,omitempty"`
	External string          `json:"external,omitempty"`
	Identity string          `json:"mutatesIdentity,omitempty"`

	line          int
	number        string   // as in "Step 2", which unlike an id may recur
	after, before []string // lists of other tasks, as written
	next          []*task
	done          bool
	leftOut       bool

	// The rest is known only of a task in Markdown.
	sections         []*section // those that hold it
	phase, lastPhase *section   // they differ once it has absorbed tasks of a later phase
	part             string     // names the phase, story or number that it is a small part of
	members          []string   // the ids of the tasks that it absorbed
	statesOrder      bool       // under a label, and not in passing
	isNumbered       bool
	isParallel       bool // Spec Kit's [P]
	deletesFiles     bool // by Antigravity's [DELETE]
	changesNothing   bool
	mayChangeNothing bool
}

// A field is something that a label in Markdown, or a column, says of a task.
type field int

const (
	noField field = iota
	idField
	numberField
	titleField
	bodyField
	scopeField
	railsField
	afterField
	beforeField
	tierField
	poolField
	durationField
	riskField
	categoryField
	externalField
	identityField
	statusField
)

// fieldNames holds the names of each field, in lower case and without spaces.
var fieldNames = [...]string{
	idField:     "id ticketid taskid key issuekey",
	numberField: "no nr number",
	titleField:  "title name summary task ticket taskname tasktitle",
	bodyField:   "body description details taskdescription",
	scopeField: "scope scopes file files path paths filestochange filestomodify filestocreate filestoedit " +
		"filestouched fileschanged affectedfiles filestocreatemodify filesaffected filepath filepaths targetfiles " +
		"newfile newfiles testfile testfiles modifiedfiles filesmodified filestodelete",
	railsField:    "rails rail frozen frozenfiles",
	afterField:    "dependson depends dependencies dependency deps after blockedby predecessors prerequisites",
	beforeField:   "edges blocks successors",
	tierField:     "tier",
	poolField:     "poolhint pool",
	durationField: "duration",
	riskField:     "risk",
	categoryField: "category",
	externalField: "external",
	identityField: "mutatesidentity",
	statusField:   "status completed done",
}

// endedStates are the statuses of tasks that are not to be built.
const endedStates = "done completed complete closed merged resolved finished true yes x cancelled canceled wontdo " +
	"wontfix"

func fieldNamed(label string) field {
	if strings.TrimSpace(label) == "#" {
		return numberField
	}
	name := " " + lettersAndDigits(label) + " "
	for f, names := range fieldNames {
		if name != "  " && strings.Contains(" "+names+" ", name) {
			return field(f)
		}
	}
	return noField
}

// lettersAndDigits keeps the letters and digits of text, in lower case.
func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// set takes a field's value as a person typed it.
func (t *task) set(f field, value string) error {
	word := strings.Trim(value, "`*_ ")
	if saysNothing(value) && f > bodyField {
		t.changesNothing = t.changesNothing || f == scopeField && strings.HasPrefix(lettersAndDigits(value), "no")
		return nil
	}
	switch f {
	case idField:
		t.ID = word
	case numberField:
		t.number = strings.Trim(word, "#.")
	case titleField:
		t.Title = value
	case bodyField:
		t.Body = value
	case scopeField:
		t.Scope = append(t.Scope, listedPaths(value)...)
	case railsField:
		t.Rails = append(t.Rails, listedPaths(value)...)
	case afterField:
		t.after = append(t.after, value)
	case beforeField:
		t.before = append(t.before, value)
	case tierField:
		t.Tier = strings.ToLower(strings.TrimSuffix(word, "."))
	case poolField:
		t.PoolHint = strings.ToLower(strings.TrimSuffix(word, "."))
	case durationField:
		return t.setDuration(word)
	case riskField:
		t.Risk = word
	case categoryField:
		t.Category = word
	case externalField:
		t.External = word
	case identityField:
		t.Identity = word
	case statusField:
		isBareTick := lettersAndDigits(value) == "" && strings.ContainsAny(value, ticks)
		t.done = isBareTick || slices.Contains(strings.Fields(endedStates), lettersAndDigits(value))
	}
	return nil
}

func (t *task) setDuration(text string) error {
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	_, decimals, _ := strings.Cut(text, ",")
	if err != nil || !(n > 0) || math.IsInf(n, 0) || len(decimals) == 3 { // 1,234 can be read in two ways.
		return fmt.Errorf("duration must be a plain positive number, such as 2 or 1.5, not %q", text)
	}
	t.Duration = n
	return nil
}

func saysNothing(value string) bool {
	word, _, _ := strings.Cut(strings.Trim(strings.ToLower(value), "`*_.-–—()[] "), " ")
	return slices.Contains([]string{"", "none", "n/a", "nothing", "null", "tbd"}, word)
}

func (t *task) String() string {
	return fmt.Sprintf("%s (line %d)", cmp.Or(t.ID, strconv.Quote(t.Title)), t.line)
}

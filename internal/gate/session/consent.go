package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

const questionFormat = "question 2"

// InRun reports whether the session is a builder in a run, where there is no person to ask.
func InRun() bool { return os.Getenv(override.EnvWorker) != "" }

// Allows reports whether the tests in a file may change. They may after the person's
// yes, or a line allow-tests in their prompt or in the active ticket. In a run, they
// also may if the builder's ticket has the file in scope.
func (s *Session) Allows(path string) bool {
	allows := func(text string) bool { return decide.AllowsTests(text, path, s.repo.IgnoreCase()) }
	ticketAllows := func(repo *git.Repo) bool { return allows(activeBody(repo)) }
	if stamp.Exists(s.yesFile(path)) || allows(s.read("allowed")) || allows(heardElsewhere(s.id)) {
		return true
	}
	if InRun() && slices.Contains(rules.InWorktree(s.repo).Owners(path), os.Getenv(override.EnvWorker)) {
		return true
	}
	return slices.ContainsFunc(append(rules.Origins(s.repo), s.repo), ticketAllows)
}

// activeBody returns the body of a worktree's active ticket, or "".
func activeBody(repo *git.Repo) string {
	if id, _ := ticket.ActiveID(repo.Root); id == "" {
		return ""
	}
	store, err := ticket.Open(repo.Root) // The cache has no bodies.
	if active, _ := rules.WithStore(repo, store, err).Around(repo).Active(repo); active != nil {
		return active.Body
	}
	return ""
}

// yesFile is the same for all worktrees, since the person is asked once for a file.
func (s *Session) yesFile(path string) string { return s.place("yes", textfile.NameFor(path)) }

// Allow notes the person's yes to changing the tests in a file.
func (s *Session) Allow(path string) {
	if s.prepare() {
		_ = cachefile.Replace(s.yesFile(path), nil)
	}
}

// Hear keeps the lines of the person's prompt that allow tests to change, and
// nothing else of it. It returns those that are new.
func (s *Session) Hear(prompt string) (lines []string) {
	known := strings.Split(s.read("allowed"), "\n")
	for line := range strings.Lines(prompt) {
		if line = strings.TrimSpace(line); decide.MentionsAllowTests(line) && !slices.Contains(known, line) {
			known, lines = append(known, line), append(lines, line)
			s.add("allowed", line)
		}
	}
	return lines
}

// PromptsDir holds the lines that Hear keeps once more, outside every repository, since a session may go on to
// work in any. It is "" if the user has no cache folder.
func PromptsDir() string {
	if cache, err := os.UserCacheDir(); err == nil {
		return filepath.Join(cache, "gatehouse", "prompts")
	}
	return ""
}

// everywhere returns the state of a session in PromptsDir. A builder in a run has none.
func everywhere(id string) *Session {
	if id == "" || InRun() || PromptsDir() == "" {
		return &Session{}
	}
	return &Session{id: id, dir: filepath.Join(PromptsDir(), textfile.NameFor(id))}
}

func heardElsewhere(id string) string { return everywhere(id).read("allowed") }

// ListenEverywhere makes the place for HearEverywhere. Only a session that works in a guarded repository gets one.
func ListenEverywhere(id string) {
	if s := everywhere(id); s.dir != "" && !s.prepare() {
		removeOld(PromptsDir())
		_ = os.MkdirAll(s.dir, 0o700)
	}
}

// HearEverywhere is Hear for the other repositories that a session enters.
func HearEverywhere(id, prompt string) {
	if decide.MentionsAllowTests(prompt) {
		everywhere(id).Hear(prompt)
	}
}

// A Question was put to the person before a call. The clients do not report the
// answer: it was yes if the call ran.
type Question struct {
	Agent  string // the subagent that made the call, if any
	Call   string // the key by which the call is watched
	Sent   string // the time that the client gave the call, if any
	Text   string
	Paths  []string
	hashes []string // of the files' content, at the time
}

// Ask notes a question about the call with that key.
func (s *Session) Ask(call string, q Question) {
	w := cachefile.NewWriter(questionFormat)
	w.String(q.Agent)
	w.String(q.Call)
	w.String(q.Text)
	w.Strings(q.Paths)
	w.Strings(s.hashes(q.Paths))
	w.String(q.Sent)
	s.save(w, "asked", textfile.NameFor(call))
}

// AskedAt returns the time of the call with that key, if a question about it is open.
func (s *Session) AskedAt(call string) string {
	q, _ := readQuestion(s.place("asked", textfile.NameFor(call)))
	return q.Sent
}

func (s *Session) hashes(paths []string) (hashes []string) {
	for _, path := range paths {
		hashes = append(hashes, onDisk(s.repo, path).hash())
	}
	return hashes
}

// TakeQuestion removes and returns the question about a call, if there is one.
func (s *Session) TakeQuestion(call string) (q Question, found bool) {
	return s.takeQuestion(textfile.NameFor(call), func(Question) bool { return true })
}

// TakeUnanswered removes and returns the questions whose calls never ran. It leaves
// those of subagents, which may go on after a turn has ended.
func (s *Session) TakeUnanswered() (questions []Question) {
	entries, _ := os.ReadDir(s.place("asked"))
	for _, entry := range entries {
		if q, found := s.takeQuestion(entry.Name(), func(q Question) bool { return q.Agent == "" }); found {
			questions = append(questions, q)
		}
	}
	return questions
}

func (s *Session) takeQuestion(name string, wanted func(Question) bool) (q Question, found bool) {
	place := s.place("asked", name)
	q, found = readQuestion(place)
	// A second copy of the hook may have taken it.
	return q, found && wanted(q) && !errors.Is(os.Remove(place), fs.ErrNotExist)
}

func readQuestion(place string) (q Question, found bool) {
	r := cachefile.Open(place, questionFormat)
	q = Question{Agent: r.String(), Call: r.String(), Text: r.String(), Paths: r.Strings(), hashes: r.Strings()}
	q.Sent = r.String()
	return q, r.OK()
}

// AskedBefore returns the files that the person was asked about before some calls that have not ended.
func (s *Session) AskedBefore(isCall func(key string) bool) (paths []string) {
	entries, _ := os.ReadDir(s.place("asked"))
	for _, entry := range entries {
		if q, found := readQuestion(s.place("asked", entry.Name())); found && isCall(q.Call) {
			paths = append(paths, q.Paths...)
		}
	}
	return paths
}

// WasCarriedOut reports whether any file of a question has changed since it was asked.
func (s *Session) WasCarriedOut(q Question) bool { return !slices.Equal(q.hashes, s.hashes(q.Paths)) }

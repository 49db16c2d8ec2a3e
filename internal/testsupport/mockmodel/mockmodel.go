// Package mockmodel is a scripted model server on loopback, for testing with
// real agent clients. It speaks Anthropic Messages, OpenAI Responses, OpenAI
// Chat Completions and Gemini generateContent.
//
// The server finds its place in a script from the conversation that it is sent,
// so any number of sessions can play at once.
package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// A Script is what the model says in the conversations that it applies to.
type Script struct {
	When     string // text in the user's messages; the first script that matches plays
	Steps    []Step // after the last, the model says "done"
	Failures int    // how many requests get Status before the steps begin
	Status   int
	// Error is the JSON of those answers' "error" object, if not a general one. With
	// the Status 200 it ends a stream, as the Responses protocol does.
	Error string
}

// A Step is one turn: a call of Tool, or else a final Text.
type Step struct {
	Name  string // under which Server.Result finds what the call returned
	Text  string
	Tool  string
	Input string // a JSON object, or the bare text of a free-form tool
}

// A Request is what a client sent, whichever protocol it speaks.
type Request struct {
	Model   string
	Prompt  string   // the user's messages, without tool results
	Tools   []string // the names on offer
	results []result
	stream  bool
}

type result struct{ callID, text string }

// Server plays scripts.
type Server struct {
	*httptest.Server
	mu       sync.Mutex
	scripts  []Script
	requests []Request
	results  map[string]string
}

// Start serves the scripts until Close.
func Start(scripts ...Script) *Server {
	s := &Server{scripts: slices.Clone(scripts), results: map[string]string{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Requests returns every request for a turn so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Recover ends the failures of every script.
func (s *Server) Recover() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.scripts {
		s.scripts[i].Failures = 0
	}
}

// Result returns what the client told the model about the named step's call.
func (s *Server) Result(name string) (text string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, ok = s.results[name]
	return text, ok
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, _ := io.ReadAll(r.Body)
	p, ok := protocolAt(r.URL.Path)
	if !ok || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	req := p.read(r.URL.Path, gjson.ParseBytes(body))
	next, failing := s.next(req)
	if failing != nil {
		failing.fail(w)
		return
	}
	if !req.stream {
		fmt.Fprint(w, p.write(req, next)[0])
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range p.write(req, next) {
		if name := gjson.Get(event, "type").Str; name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", strings.ReplaceAll(event, "\n", ""))
	}
}

func (s *Script) fail(w http.ResponseWriter) {
	failure := cmp.Or(s.Error,
		fmt.Sprintf(`{"code":%d,"type":"api_error","message":%q}`, s.Status, http.StatusText(s.Status)))
	if s.Status == http.StatusOK {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: response.failed\ndata: %s\n\n",
			`{"type":"response.failed","response":{"id":"failed","error":`+failure+`}}`)
		return
	}
	w.WriteHeader(s.Status)
	fmt.Fprintf(w, `{"type":"error","error":%s}`, failure)
}

// A turn is a step with the id of its call, which holds the step's number.
type turn struct {
	Step
	id string
}

var stepInID = regexp.MustCompile(`mock\d+step(\d+)`)

func (s *Server) next(req Request) (next turn, failing *Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	script := &Script{}
	applies := func(script Script) bool { return strings.Contains(req.Prompt, script.When) }
	if i := slices.IndexFunc(s.scripts, applies); i >= 0 {
		script = &s.scripts[i]
	}
	if script.Failures > 0 {
		script.Failures--
		return turn{}, script
	}
	position := 0
	for _, r := range req.results {
		if match := stepInID.FindStringSubmatch(r.callID); match != nil {
			done, _ := strconv.Atoi(match[1])
			s.results[script.Steps[done].Name], position = r.text, done+1
		}
	}
	next = turn{Step{Text: "done"}, fmt.Sprintf("toolu_mock%dstep%d", len(s.requests), position)}
	if position < len(script.Steps) {
		next.Step = script.Steps[position]
	}
	return next, nil
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

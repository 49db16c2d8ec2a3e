//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A lab is the scratch folder and the environment that all cases run in.
type lab struct {
	dir, bin string
	env      []string
	output   *os.File // what the last process printed
	rounds   int      // so far, in all cases: a source of ids that never repeat
}

func newLab() *lab {
	l := &lab{dir: must(filepath.EvalSymlinks(must(os.MkdirTemp("", "gatehouse-bench-")))), bin: must(testenv.Build())}
	l.env = testenv.Env(filepath.Join(l.dir, "home"), l.bin)
	l.output = must(os.OpenFile(filepath.Join(l.dir, "output"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666))
	top := project{l, l.dir}
	top.write("input", "")
	top.write("home/.gitconfig", "[gc]\nauto = 0\n[maintenance]\nauto = false\n")
	top.write("empty.go", "package main\n\nfunc main() {}\n")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", top.path("empty"), top.path("empty.go"))
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
	return l
}

func (l *lab) emptyProgram() job {
	top := &project{l, l.dir}
	return always(process{in: top, args: []string{top.path("empty")}})
}

func (l *lab) gitVersion() string { return (&project{l, l.dir}).sh("git version") }

func (l *lab) lastOutput() string {
	return strings.TrimSpace(string(must(os.ReadFile(l.output.Name()))))
}

// settle lets new inputs reach the disk and age, as a user's files have.
func (l *lab) settle() {
	syscall.Sync()
	time.Sleep(100 * time.Millisecond)
}

// A project is a scratch repository.
type project struct {
	*lab
	dir string
}

func (l *lab) newProject() *project {
	p := &project{l, must(os.MkdirTemp(l.dir, "repo-"))}
	p.sh("git init -q -b main")
	return p
}

// guardedProject returns a repository that bootstrap has set up, with nothing
// committed. The first of its tickets is high risk and active, may change src and
// freezes tests. Each has 5 KB, and a scope and rails of its own.
func (l *lab) guardedProject(tickets int) *project {
	p := l.newProject()
	p.write(".adlc/tickets/.store.json", `{"format":"adlc-ticket-directory","version":1}`)
	p.addTicket(1, "high", "src/**", "tests/**")
	for n := 2; n <= tickets; n++ {
		p.addTicket(n, "normal", fmt.Sprintf("services/s%d/src/**", n), fmt.Sprintf("services/s%d/**/*.test.js", n))
	}
	p.write(".gitignore", "node_modules/\n")
	p.write("src/app.js", "one\n")
	p.write("tests/app.test.js", "test\n")
	p.sh("agb bootstrap && agb ticket use T1")
	return p
}

func (p *project) addTicket(n int, risk, scope, rail string) {
	body := strings.Repeat(`Keep the \"remember me\" cookie when the session is renewed.\n`, 80)
	p.write(fmt.Sprintf(".adlc/tickets/t%d--%x.json", n, sha256.Sum256(fmt.Appendf(nil, "T%d", n))), fmt.Sprintf(`{
  "body": "%s",
  "id": "T%d",
  "rails": [
    %q
  ],
  "risk": %q,
  "scope": [
    %q
  ],
  "title": "Task %[2]d"
}
`, body, n, rail, risk, scope))
}

// writeLedger replaces the ledger with a chain of so many entries.
func (p *project) writeLedger(entries int) {
	var ledger strings.Builder
	prev := "null"
	for seq := 1; seq <= entries; seq++ {
		line := fmt.Sprintf(`{"seq":%d,"gate":"build-gate-bypass","ts":"2026-01-02T03:04:05.678Z","ticket":"T1",`+
			`"data":{"signals":["declared-risk-high"],"depth":%[1]d,"sessionBytes":301000,`+
			`"reason":"late fix"},"files":{},"prev":%s}`, seq, prev)
		prev = fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(line)))
		ledger.WriteString(line + "\n")
	}
	p.write(".adlc/manifest.jsonl", ledger.String())
	check(os.RemoveAll(p.path(".git/gatehouse"))) // It has copies of the entries that were replaced.
}

// writeFiles writes count files under dir, fifty to a folder.
func (p *project) writeFiles(dir string, count int, content string) {
	for n := range count {
		p.write(fmt.Sprintf("%s/d%d/f%d.js", dir, n/50, n), content)
	}
}

func (p *project) path(rel string) string { return filepath.Join(p.dir, rel) }

func (p *project) write(rel, content string) {
	check(os.MkdirAll(filepath.Dir(p.path(rel)), 0o777))
	check(os.WriteFile(p.path(rel), []byte(content), 0o666))
}

// sh runs a script that must succeed, and returns its output.
func (p *project) sh(script string) string {
	p.run(process{in: p, args: []string{"sh", "-c", script}})
	return p.lastOutput()
}

func (p *project) commit() { p.sh("git add -A && git commit -q --no-verify -m 'Add files'") }

// command returns a run of one of our binaries: the words of line, then more.
func (p *project) command(line string, more ...string) process {
	args := append(strings.Fields(line), more...)
	args[0] = filepath.Join(p.bin, args[0])
	return process{in: p, args: args}
}

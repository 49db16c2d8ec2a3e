//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

const (
	maxRounds = 400
	slowJob   = 5 * time.Second // if a case or its baseline takes longer, both are timed once

	// launchWord makes this program the launcher of another; see launch.
	launchWord = "launch"
)

// A process is one run of a program in a project, and the exit code that it must give.
type process struct {
	in    *project
	args  []string
	stdin string
	env   []string
	exit  int

	mayRefuse bool // exit code 2 is right too
}

// A job does what a round needs beforehand, and returns the processes to time together.
type job func(round int) []process

// always is the job that runs the same process in every round.
func always(p process) job { return func(int) []process { return []process{p} } }

type result struct {
	median, baseline time.Duration
	peakMB           float64
	runs             int
}

// compare times a case and its baseline in turn. A first round warms the caches
// and measures memory.
func (l *lab) compare(c benchCase) result {
	jobs := []job{c.prepare(l)}
	if c.against.prepare != nil {
		jobs = append(jobs, c.against.prepare(l))
	}
	l.settle()
	r := result{baseline: c.against.ideal}
	times := make([][]time.Duration, len(jobs))
	for i, j := range jobs {
		took, peak := l.launchRound(j)
		times[i] = []time.Duration{took}
		if i == 0 {
			r.peakMB = megabytes(peak)
		}
	}
	if max(times[0][0], times[len(jobs)-1][0]) < slowJob {
		times = make([][]time.Duration, len(jobs))
		for start := time.Now(); c.wantsRound(len(times[0]), time.Since(start)); {
			for i, j := range jobs {
				times[i] = append(times[i], l.timeRound(j))
			}
		}
	}
	r.median, r.runs = median(times[0]), len(times[0])
	if len(jobs) > 1 {
		r.baseline = median(times[1])
	}
	return r
}

// wantsRound reports whether another round follows those that have taken so long.
func (c benchCase) wantsRound(rounds int, took time.Duration) bool {
	switch {
	case rounds < 3:
		return true
	case rounds < 5:
		return took < 5*time.Second
	case c.atMost == 0: // With no target to meet, a rougher figure will do.
		return rounds < maxRounds && took < 300*time.Millisecond
	}
	return rounds < maxRounds && took < 1500*time.Millisecond
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func (l *lab) timeRound(j job) (total time.Duration) {
	l.rounds++
	for _, p := range j(l.rounds) {
		total += l.run(p)
	}
	return total
}

// launchRound is timeRound through launch, which also gives the peak memory.
func (l *lab) launchRound(j job) (total time.Duration, peak int64) {
	l.rounds++
	figures := filepath.Join(l.dir, "figures")
	for _, p := range j(l.rounds) {
		p.args = append([]string{must(os.Executable()), launchWord, figures}, p.args...)
		l.run(p)
		var took, memory int64
		must(fmt.Sscan(string(must(os.ReadFile(figures))), &took, &memory))
		total, peak = total+time.Duration(took), max(peak, memory)
	}
	return total, peak
}

// launch runs args[1:], writes its time and peak memory to the file args[0], and
// exits as it did. A child's peak is never below its parent's, so the parent has
// to be this fresh process and not the one that built the inputs.
func launch(args []string) {
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	took := runTimed(cmd)
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	check(os.WriteFile(args[0], fmt.Appendln(nil, int64(took), peak), 0o666))
	os.Exit(cmd.ProcessState.ExitCode())
}

// run returns how long p took. Its streams are files, so that nothing here
// runs beside it.
func (l *lab) run(p process) time.Duration {
	input := filepath.Join(l.dir, "input")
	check(os.Remove(input))
	check(os.WriteFile(input, []byte(p.stdin), 0o666))
	stdin := must(os.Open(input))
	defer stdin.Close()
	check(l.output.Truncate(0))

	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Dir, cmd.Env = p.in.dir, slices.Concat(l.env, p.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, l.output, l.output
	took := runTimed(cmd)
	if code := cmd.ProcessState.ExitCode(); code != p.exit && (code != 2 || !p.mayRefuse) {
		panic(fmt.Errorf("%q: exit %d, want %d\n%.2000s", p.args, code, p.exit, l.lastOutput()))
	}
	return took
}

func runTimed(cmd *exec.Cmd) time.Duration {
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		panic(err)
	}
	return time.Since(start)
}

// check and must abandon the case in hand; printRow reports why.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

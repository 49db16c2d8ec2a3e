//go:build unix

// Command bench times the released binaries as whole processes, and prints a
// Markdown table of medians, ratios and targets.
//
//	go run ./internal/bench [-run REGEXP] [-list]
//
// Each case runs in turn with what it is compared to, so that both meet the same
// load. The peers' cases need GATEHOUSE_CLIENTS, a folder where npm installed
// internal/testsupport/e2e/clients/package.json. A missed target is shown, and is no error.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A benchCase is one row of the table.
type benchCase struct {
	name    string
	prepare func(*lab) job
	against baseline // the zero baseline is the empty program
	atMost  float64  // the target for the ratio; 0 if there is none
	maxMB   float64  // the target for peak memory; 0 if there is none
	skip    string   // why the case cannot run here
	sleeps  bool     // it is long and mostly asleep, so all such cases run side by side, after the others
}

// A baseline is what a case is compared to: another job, or an ideal time.
type baseline struct {
	name    string
	prepare func(*lab) job
	ideal   time.Duration
}

func allCases() []benchCase {
	return slices.Concat(editCases(), testEditCases(), entryCases(),
		shellCases(), commitCases(), planCases(), sweepCases(), verifyCases(), logCases(), growthCases())
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == launchWord {
		launch(os.Args[2:])
	}
	log.SetFlags(0)
	pattern := flag.String("run", "", "run only the cases whose names match this `regexp`")
	list := flag.Bool("list", false, "print the cases' names, and run nothing")
	flag.Parse()
	chosen, err := regexp.Compile(*pattern)
	if err != nil {
		log.Fatal(err)
	}
	cases := slices.DeleteFunc(allCases(), func(c benchCase) bool { return !chosen.MatchString(c.name) })
	switch {
	case len(cases) == 0:
		log.Fatalf("no case matches %q", *pattern)
	case *list:
		for _, c := range cases {
			fmt.Println(c.name)
		}
	case !report(cases):
		os.Exit(1)
	}
}

// report prints the tables, and reports whether every case ran as it should.
func report(cases []benchCase) (ok bool) {
	l := newLab()
	defer os.RemoveAll(l.dir)
	fmt.Printf("%s/%s, %d cores, %s, %s\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), l.gitVersion())
	fmt.Println("| Case | Median | Against | Ratio | Target | Peak memory | Runs |\n|---|--:|---|--:|---|--:|--:|")
	start := time.Now()
	ok = printRows(l, cases)
	fmt.Println("\n| Binary | Size |\n|---|--:|")
	for _, name := range []string{"agb-hook", "build-gate", "rails-guard", "agb"} {
		size := megabytes(must(os.Stat(filepath.Join(must(testenv.Build()), name))).Size())
		limit := map[string]float64{"agb-hook": 8, "build-gate": 6, "rails-guard": 6}[name]
		fmt.Printf("| %s | %.1f MB%s |\n", name, size, sizeTarget(size, limit))
	}
	log.Printf("the cases took %s", time.Since(start).Round(time.Second))
	return ok
}

func printRows(l *lab, cases []benchCase) (ok bool) {
	var failed atomic.Bool
	run := func(l *lab, c benchCase) {
		if !printRow(l, c) {
			failed.Store(true)
		}
	}
	for _, c := range cases {
		if !c.sleeps {
			run(l, c)
		}
	}
	var sleepers sync.WaitGroup
	for _, c := range cases {
		if c.sleeps {
			own := newLab()
			defer os.RemoveAll(own.dir)
			sleepers.Go(func() { run(own, c) })
		}
	}
	sleepers.Wait()
	return !failed.Load()
}

func printRow(l *lab, c benchCase) (ok bool) {
	if c.skip != "" {
		fmt.Printf("| %s | skipped: %s | | | | | |\n", c.name, c.skip)
		return true
	}
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Printf("| %s | **failed** | | | | | |\n", c.name)
			log.Printf("%s: %v", c.name, cause)
		}
	}()
	if c.against.name == "" {
		c.against = baseline{name: "empty", prepare: (*lab).emptyProgram}
	}
	r := l.compare(c)
	ratio := float64(r.median) / float64(r.baseline)
	target := ""
	if c.atMost > 0 {
		target = fmt.Sprintf("%gx, %s", c.atMost, verdict(ratio, c.atMost))
	}
	fmt.Printf("| %s | %s | %s, %s | %.2fx | %s | %.0f MB%s | %d |\n", c.name, duration(r.median),
		c.against.name, duration(r.baseline), ratio, target, r.peakMB, sizeTarget(r.peakMB, c.maxMB), r.runs)
	return true
}

func verdict(value, limit float64) string {
	if value > limit {
		return "**missed**"
	}
	return "met"
}

func sizeTarget(size, limit float64) string {
	if limit == 0 {
		return ""
	}
	return fmt.Sprintf(" (%g MB, %s)", limit, verdict(size, limit))
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }

func duration(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
}

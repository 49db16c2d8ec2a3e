package override

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// TestMain turns the test binary into a writer when given "write ROOT NAME
// COUNT". It prints each entry's reason once that is recorded.
func TestMain(m *testing.M) {
	if len(os.Args) < 5 || os.Args[1] != "write" {
		_ = os.Unsetenv(EnvWorker) // The examples append.
		os.Exit(m.Run())
	}
	for i := 0; fmt.Sprint(i) != os.Args[4]; i++ {
		reason := fmt.Sprint(os.Args[3], "-", i)
		if err := Open(os.Args[2]).Append(note(reason)); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Println(reason)
	}
}

func writer(l *Ledger, name, count string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "write", l.root, name, count)
	cmd.Env = append(os.Environ(), EnvKey+"="+l.Key)
	return cmd
}

// eachLayout runs test on a signed ledger in a repository, with and without segments.
func eachLayout(t *testing.T, test func(*testing.T, *Ledger)) {
	for _, layout := range []string{"single file", "segments"} {
		t.Run(layout, func(t *testing.T) {
			testenv.Isolate(t)
			dir := t.TempDir()
			must(t, exec.Command("git", "init", "-q", dir).Run())
			l := Open(dir)
			l.Key = sampleKey
			if layout == "segments" {
				must(t, l.StartSegments())
			}
			test(t, l)
		})
	}
}

func TestSixtyFourWritersLoseNothing(t *testing.T) {
	eachLayout(t, func(t *testing.T, l *Ledger) {
		var writers []*exec.Cmd
		for i := range 64 {
			cmd := writer(l, fmt.Sprint(i), "2")
			cmd.Stdout = new(strings.Builder)
			must(t, cmd.Start())
			writers = append(writers, cmd)
		}
		for range 3 {
			if report, err := l.Verify(true); err != nil || !report.Valid && report.Break.Reason != hashchain.ReasonTorn {
				t.Errorf("amid the writers: %v, %s", err, report.Message)
			}
		}
		for _, cmd := range writers {
			if err := cmd.Wait(); err != nil {
				t.Errorf("%v: %s", err, cmd.Stdout)
			}
		}
		h := l.history(t)
		wantChain(t, h, sampleKey, 128)
		if distinct := slices.Compact(slices.Sorted(slices.Values(reasons(h)))); len(distinct) != 128 || len(h.chains) != 1 {
			t.Errorf("%d distinct entries in %d files", len(distinct), len(h.chains))
		}
	})
}

func TestKilledWritersNeitherBlockNorCorrupt(t *testing.T) {
	eachLayout(t, func(t *testing.T, l *Ledger) {
		var acknowledged []string
		for round := range 25 {
			cmd := writer(l, fmt.Sprint(round), "forever")
			out, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())
			printed := bufio.NewScanner(out)
			for first := true; printed.Scan(); first = false {
				acknowledged = append(acknowledged, printed.Text())
				if first {
					time.Sleep(time.Duration(round) * 130 * time.Microsecond)
					_ = cmd.Process.Kill()
				}
			}
			_ = cmd.Wait()
		}
		must(t, l.Append(note("last")))
		recorded := reasons(l.history(t))
		wantChain(t, l.history(t), sampleKey, len(recorded), "last")
		for _, reason := range acknowledged {
			if at := slices.Index(recorded, reason); at < 0 || slices.Contains(recorded[at+1:], reason) {
				t.Errorf("%q is not in the ledger exactly once", reason)
			}
		}
	})
}

func TestWriteThatDoesNotFitIsRefusedAndUndone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs ulimit")
	}
	for _, torn := range []string{"", `{"seq":2,"ga`} {
		l := scratch(t, "")
		before := string(grown(t, nil, "", "first")) + torn
		l.store(t, RootFile, before)
		// The limit of one block lets only the start of the entry be written.
		cmd := exec.Command("sh", "-c", `ulimit -f 1 && exec "$@"`, "sh", os.Args[0], "write", l.root, strings.Repeat("x", 2000), "1")
		cmd.Env = []string{}
		out, _ := cmd.Output()
		if !strings.Contains(string(out), "cannot write to the ledger") || l.load(t, RootFile) != before {
			t.Errorf("the writer said %q and left:\n%s", out, l.load(t, RootFile))
		}
	}
}

func TestFullOrReadOnlyDiskRefusesTheEntry(t *testing.T) {
	for want, mount := range map[string]string{
		"read-only file system":   `mount --bind -o ro "$0" "$0"`,
		"no space left on device": `mount -t tmpfs -o size=8k tmpfs "$0" && head -c 8192 /dev/zero > "$0/filler"`,
	} {
		l := scratch(t, "")
		// The mount is the child's alone, and ends with it.
		script := mount + ` && echo mounted && "$1" write "$2" new 1; ls -A "$0"`
		cmd := exec.Command("unshare", "-rm", "sh", "-c", script, l.path(".adlc"), os.Args[0], l.root)
		out, _ := cmd.Output()
		said, mounted := strings.CutPrefix(string(out), "mounted\n")
		if !mounted {
			t.Skip("needs a mount namespace")
		}
		refusal, left, _ := strings.Cut(said, "\n")
		if !strings.HasPrefix(refusal, "cannot write to the ledger") || !strings.Contains(refusal, want) || strings.Contains(left, "manifest") {
			t.Errorf("want a refusal for %q and no file left, got:\n%s", want, said)
		}
	}
}

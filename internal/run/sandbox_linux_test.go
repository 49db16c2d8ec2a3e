package run_test

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// loseLandlock makes the kernel seem to lack Landlock, to this test's thread
// and the processes that it starts. The thread ends with the test.
func loseLandlock(t *testing.T) {
	t.Helper()
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Skip(err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		t.Skip(errno)
	}
}

func TestWithoutLandlock(t *testing.T) {
	repo := testenv.NewRepo(t)
	repo.Env = append(repo.Env, "WORK="+filepath.Dir(repo.Dir), "FIXTURES="+filepath.Join(testenv.Root(), "testdata", "run"))
	repo.Sh("sh $FIXTURES/init.sh A")
	loseLandlock(t)

	const run = `agb run ../plan.json --agent-command "sh $FIXTURES/agent.sh"`
	if result := repo.Run(run, ""); result.Exit != 1 || !strings.Contains(result.Stderr, "AGB_SANDBOX_GATES=0") {
		t.Errorf("the run was not refused: %+v", result)
	}
	if calls := repo.Sh("ls ../out"); calls != "" {
		t.Errorf("a session was paid for: %s", calls)
	}
	if got := repo.Sh("AGB_SANDBOX_GATES=0 " + run + " >/dev/null; cat A.txt"); got != "by A" {
		t.Errorf("without the sandbox, A.txt is %q", got)
	}
}

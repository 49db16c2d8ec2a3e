package runners

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
)

// Whoever starts agb sets its variables, and they would steer the base's run just as they do the
// change's. So what chooses tests or loads code is dropped. The test command may set it again.

const steeringVariables = "PYTEST_ADDOPTS PYTEST_PLUGINS PYTHONOPTIMIZE MOCHA_OPTIONS MAKEFLAGS MAKEFILES SPEC_OPTS"

var (
	steeringNodeOption = regexp.MustCompile(
		`(^|\s)(--test-only|(-r|--require|--import|--loader|--experimental-loader|--test-[\w-]+)[= ]("[^"]*"|\S+))`)
	steeringGoFlag = regexp.MustCompile(`(^|\s)--?(test\.)?(run|skip|short|list|exec|toolexec|overlay|count)\b\S*`)
)

// Shell returns the line that runs the command under the probe.
func (p *Probe) Shell() string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf(`set "PYTHONPATH=%s;%s" && %s`, p.path("site"), os.Getenv("PYTHONPATH"), p.Command)
	}
	return fmt.Sprintf(`export PATH=%s:"$PATH" PYTHONPATH=%s"${PYTHONPATH:+:$PYTHONPATH}"; unset %s`,
		cli.ShellQuote(p.path("bin")), cli.ShellQuote(p.path("site")), steeringVariables) + "\n" + p.Command
}

// Env returns the variables that the line needs.
func (p *Probe) Env() []string {
	nodeOptions := fmt.Sprintf(`--require "%s" %s`,
		filepath.ToSlash(p.path("preload.cjs")), steeringNodeOption.ReplaceAllString(os.Getenv("NODE_OPTIONS"), ""))
	env := []string{"AGB_PROBE=" + p.Home, "AGB_ROOT=" + p.tree.SeenAt, "NODE_OPTIONS=" + strings.TrimSpace(nodeOptions)}
	if p.needsStandIn("go") {
		query := exec.Command("go", "env", "GOFLAGS") // They may also be in Go's own file.
		query.Dir, query.Env = p.Home, append(os.Environ(), "GOTOOLCHAIN=local")
		if flags, _ := query.Output(); steeringGoFlag.Match(flags) {
			// An empty variable would let that file count again.
			env = append(env, "GOFLAGS=-count=1 "+strings.TrimSpace(steeringGoFlag.ReplaceAllString(string(flags), "")))
		}
	}
	return env
}

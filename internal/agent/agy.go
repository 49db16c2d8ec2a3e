package agent

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/proc"
)

// longestArgument stays under Linux's limit on an argument, and Windows' on a command line.
func longestArgument() int {
	if runtime.GOOS == "windows" {
		return 16_000
	}
	return 120_000
}

// prepareAgy passes the prompt as an argument, the only way that Antigravity
// takes one, or names a file that holds it.
func prepareAgy(s *session) error {
	prompt := s.Stdin
	s.Stdin = ""
	if len(prompt) > longestArgument() || strings.ContainsRune(prompt, 0) {
		path, err := s.write("task.md", []byte(prompt))
		if err != nil {
			return err
		}
		prompt = "Your task is in the file " + path + ". Read all of it, then do what it says."
		s.add("--add-dir", s.scratch)
	}
	s.add("--print", prompt, "--print-timeout", s.Timeout.String(), "--model", s.model, "--output-format", "json",
		"--sandbox")
	// Print mode may start without a workspace, and then refuses even to read the working folder.
	s.add("--add-dir", cmp.Or(s.Dir, "."))
	if s.project != "" {
		s.add("--project", s.project)
	}
	if s.power == readWrite {
		// Print mode denies every edit and command that it would have to ask about.
		s.add("--dangerously-skip-permissions")
		return s.lendHooks(hooks.Antigravity)
	}
	return nil
}

func readAgy(result proc.Result) reply {
	out := gjson.Parse(result.Stdout)
	switch status := strings.ToLower(out.Get("status").Str); {
	case status == "error" || status == "failed":
		return reply{failure: cmp.Or(out.Get("error").String(), out.Get("response").Str, status)}
	case out.Get("denied_actions.0").Exists() && out.Get("response").Str == "" && structured(out) == "":
		return reply{failure: "it was denied " + out.Get("denied_actions").Raw}
	case !out.Get("response").Exists() && structured(out) == "":
		return unreadable(result)
	}
	return reply{text: cmp.Or(structured(out), out.Get("response").Str)}
}

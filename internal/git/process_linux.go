package git

import (
	"os"
	"strconv"
	"strings"
)

// commandLine returns a process's arguments and its parent, or zero values.
func commandLine(pid int) (args []string, parent int) {
	dir := "/proc/" + strconv.Itoa(pid)
	line, _ := os.ReadFile(dir + "/cmdline")
	stat := readLine(dir + "/stat") // pid (name) state parent ...
	if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
		parent, _ = strconv.Atoi(fields[1])
	}
	return SplitZ(string(line)), parent
}

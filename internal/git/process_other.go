//go:build !linux && !darwin

package git

func commandLine(int) (args []string, parent int) { return nil, 0 }

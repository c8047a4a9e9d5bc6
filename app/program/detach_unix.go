//go:build unix

package program

import "syscall"

// detached spares a process when a host ends its hook's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

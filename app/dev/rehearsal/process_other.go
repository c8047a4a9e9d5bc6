//go:build !linux

package rehearsal

import "syscall"

// apart keeps a terminal's Ctrl-C from a server, which would take our own
// request to stop for a second signal and not finish its work.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

package rehearsal

import "syscall"

// apart keeps a terminal's Ctrl-C from a server, which would take our own
// request to stop for a second signal and not finish its work. Should we die
// without asking, the kernel asks for us.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

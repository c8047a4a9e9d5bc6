package program

import "os/exec"

// Detach starts a command that outlives this process, and holds none of its pipes.
func Detach(command *exec.Cmd) error {
	command.SysProcAttr = detached()
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // or an MCP server would collect zombies
	return nil
}

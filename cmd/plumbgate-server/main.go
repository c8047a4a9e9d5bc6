// Command plumbgate-server is the GitHub App, and the tools for its ledger.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/plumbgate/plumbgate/app/replay/kernel"
	"github.com/plumbgate/plumbgate/app/server/command"
	"github.com/plumbgate/plumbgate/engine/lang"
)

func main() {
	lang.ServeIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(command.Main(&command.Session{Context: ctx, Out: os.Stdout, Err: os.Stderr, HasKernel: kernel.Built() != nil}, os.Args[1:]))
}

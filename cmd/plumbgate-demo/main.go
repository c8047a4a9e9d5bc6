// Command plumbgate-demo shows plumbgate at work on a sample shop. Run it with `make demo`.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/plumbgate/plumbgate/app/dev/rehearsal/demo"
	"github.com/plumbgate/plumbgate/engine/lang"
)

func main() {
	lang.ServeIfChild()
	var options demo.Options
	command := kong.Parse(&options, kong.Name("plumbgate-demo"))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := demo.Run(ctx, options, os.Stdout)
	stop()
	command.FatalIfErrorf(err)
}

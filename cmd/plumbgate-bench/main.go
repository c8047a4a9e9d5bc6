// Command plumbgate-bench times the client beside ast-grep.
package main

import (
	"context"
	"os"

	"github.com/alecthomas/kong"

	"github.com/plumbgate/plumbgate/app/dev/bench"
)

func main() {
	var b bench.Bench
	command := kong.Parse(&b, kong.Description("Times the plumbgate client beside ast-grep."))
	command.FatalIfErrorf(b.Run(context.Background(), os.Stdout))
}

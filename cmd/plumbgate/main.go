// Command plumbgate judges a change against a repository's CALM architecture.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/plumbgate/plumbgate/app/cli"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/lang"
)

func main() {
	lang.ServeIfChild()
	prepareHeap()
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "plumbgate:", err)
		os.Exit(2)
	}
	session := &cli.Session{Context: context.Background(), In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Dir: dir, Colour: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""}
	session.Terminal, session.Index = isTerminal(os.Stderr), judge.UserIndex()
	session.Program, _ = os.Executable()
	os.Exit(cli.Main(session, os.Args[1:]))
}

func isTerminal(out *os.File) bool {
	info, err := out.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb"
}

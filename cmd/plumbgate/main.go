// Command plumbgate judges a change against a repository's CALM architecture.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/plumbgate/plumbgate/app/cli"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/lang"
)

func main() {
	lang.ServeIfChild()
	delayFirstCollection()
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

// delayFirstCollection lets the heap grow to 120 MB, which most runs never
// reach. After the first collection the usual pace applies.
func delayFirstCollection() {
	usual := debug.SetGCPercent(3000)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

func isTerminal(out *os.File) bool {
	info, err := out.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb"
}

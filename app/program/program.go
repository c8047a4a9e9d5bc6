// Package program is the frame that both programs' command lines share.
package program

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// An ExitCode is the error that ends a command that has already said all that
// it has to say.
type ExitCode int

// Failed is the exit code of a command that could not run.
const Failed ExitCode = 2

func (c ExitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// A Program is a command line's grammar, and where it writes.
type Program struct {
	Name, Description string
	// Commands points at a struct of subcommands, each with a Run method.
	Commands any
	// Vars fill the ${names} in its tags.
	Vars     kong.Vars
	Out, Err io.Writer
}

// Main runs the command that args name, hands it session, and returns the exit code.
func (p Program) Main(session any, args []string) int {
	err := p.run(session, args)
	code, silent := errors.AsType[ExitCode](err)
	if err != nil && !silent {
		fmt.Fprintf(p.Err, "%s: %v\n", p.Name, err)
		code = Failed
	}
	return int(code)
}

func (p Program) run(session any, args []string) error {
	answered := false // by help or the version
	parser := kong.Must(p.grammar(args), kong.Name(p.Name), kong.Description(p.Description),
		p.Vars, kong.Vars{"version": p.Name + " " + fact.Engine},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(p.Out, p.Err), kong.Exit(func(int) { answered = true }))
	command, err := parser.Parse(args)
	switch {
	case answered:
		return nil
	case err != nil:
		return fmt.Errorf("%w (see %s --help)", err, p.Name)
	}
	return command.Run(session)
}

// grammar leaves out the commands that args do not name, since reading them all
// takes a tenth of a hook's time.
func (p Program) grammar(args []string) any {
	var kept []reflect.StructField
	named := false
	for field := range reflect.TypeOf(p.Commands).Elem().Fields() {
		_, isCommand := field.Tag.Lookup("cmd")
		if !isCommand || len(args) > 0 && args[0] == strings.ToLower(field.Name) {
			kept, named = append(kept, field), named || isCommand
		}
	}
	if !named {
		return p.Commands
	}
	return reflect.New(reflect.StructOf(kept)).Interface()
}

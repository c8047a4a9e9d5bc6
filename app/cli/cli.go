// Package cli is the plumbgate command. Each subcommand is one file, holding a
// struct of its flags with a Run method.
package cli

import (
	"context"
	"io"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/plumbgate/plumbgate/app/program"
)

// commands is the grammar of the command line.
type commands struct {
	Check    checkCommand    `cmd:"" help:"Judge a change. Exits 0 if allowed, 1 if refused, 3 if it needs review."`
	Graph    graphCommand    `cmd:"" help:"List the calls that the whole tree makes, declared or not."`
	Init     initCommand     `cmd:"" help:"Draft an architecture and its config from the code, or a mapping for an existing one."`
	Hook     hookCommand     `cmd:"" help:"Stop a coding agent's write before it reaches the disk."`
	MCP      mcpCommand      `cmd:"" name:"mcp" help:"Serve the engine to coding agents, over standard input and output."`
	Report   reportCommand   `cmd:"" help:"Send the verdicts that wait to be reported to a server, and say what is left."`
	Index    indexCommand    `cmd:"" help:"Index the default branch now, so that the first check or hook is quick."`
	Rules    rulesCommand    `cmd:"" help:"List the rules, or explain one."`
	Validate validateCommand `cmd:"" help:"Validate a CALM document, or the repository's whole policy. Exits 0 if valid, 1 if not."`
	Backtest backtestCommand `cmd:"" help:"Run a draft policy over recent history, and say what it would have stopped."`
	Pull     pullCommand     `cmd:"" help:"Pin remote controls and patterns, and refresh the copy of the account's central policy."`

	Verify verifyCommand `cmd:"" help:"Verify a bundle, a statement or a report, offline. Exits 0 if it holds, 1 if not."`

	Version kong.VersionFlag `help:"Print the engine's version."`
}

// A Session is what a command runs in.
type Session struct {
	Context  context.Context
	In       io.Reader
	Out, Err io.Writer
	// Dir is the working directory, as an absolute path.
	Dir string
	// Colour says that Out is a terminal that wants it.
	Colour bool
	// Terminal says that Err is one, and so is shown progress.
	Terminal bool
	// Index is the folder of the index. Without one, nothing is kept for the next command.
	Index string
	// Program is this command's own file, which sends reports. Without one, none is made.
	Program string
}

type exitCode = program.ExitCode

// The exit codes that scripts rely on.
const (
	exitOK      exitCode = 0
	exitRefused exitCode = 1 // also: invalid, or not verified
	exitFailed           = program.Failed
	exitReview  exitCode = 3
)

// Main runs a command line and returns its exit code.
func Main(s *Session, args []string) int {
	return program.Program{
		Name: "plumbgate", Description: "Judges a code change against the repository's CALM architecture.",
		Commands: &commands{}, Vars: kong.Vars{"hosts": hostNames()}, Out: s.Out, Err: s.Err,
	}.Main(s, args)
}

// path locates a file that the user named.
func (s *Session) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

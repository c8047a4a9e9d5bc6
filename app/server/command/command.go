// Package command is the plumbgate-server command. Each subcommand is one file,
// holding a struct of its flags with a Run method.
package command

import (
	"context"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/plumbgate/plumbgate/app/program"
)

// commands is the grammar of the command line.
type commands struct {
	Serve    serveCommand    `cmd:"" help:"Run the GitHub App."`
	Migrate  migrateCommand  `cmd:"" help:"Bring the database's schema up to date."`
	GitLab   gitlabCommands  `cmd:"" name:"gitlab" help:"Connect the server to GitLab."`
	Ledger   ledgerCommands  `cmd:"" help:"Verify, replay, export and look after the evidence."`
	Keys     keysCommands    `cmd:"" help:"Issue, list and revoke the keys of agents."`
	Feed     feedCommands    `cmd:"" help:"Look after the feed of events."`
	Incident incidentCommand `cmd:"" help:"Report an incident against the agents that vouched for a merged pull request."`

	Version kong.VersionFlag `help:"Print the engine's version."`
}

// A Session is what a command runs in.
type Session struct {
	// Context ends when the process is asked to stop.
	Context  context.Context
	Out, Err io.Writer
	// HasKernel says that this build embeds the code on which its verdicts replay.
	HasKernel bool
}

// log writes one JSON object a line.
func (s *Session) log() *slog.Logger { return slog.New(slog.NewJSONHandler(s.Err, nil)) }

type exitCode = program.ExitCode

const exitFailed = program.Failed

// Main runs a command line and returns its exit code.
func Main(s *Session, args []string) int {
	tidySettings()
	return program.Program{
		Name: "plumbgate-server",
		Description: "Judges pull requests as a GitHub App, and keeps the verdicts in a ledger.\n\n" +
			"Secrets are read from the environment only: DATABASE_URL, PLUMBGATE_WEBHOOK_SECRET, PLUMBGATE_CLIENT_SECRET, " +
			"PLUMBGATE_GITLAB_TOKEN, PLUMBGATE_GITLAB_WEBHOOK_SECRET, PLUMBGATE_GITLAB_CLIENT_SECRET, " +
			"PLUMBGATE_FEED_URL, PLUMBGATE_FEED_SECRET and PLUMBGATE_SLACK_WEBHOOK_URL.",
		Commands: &commands{}, Out: s.Out, Err: s.Err,
	}.Main(s, args)
}

// tidySettings drops the line end that a value keeps from a file, and takes an
// empty variable as unset, which is what compose and Helm mean by one.
func tidySettings() {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		switch tidy := strings.TrimRight(value, "\r\n"); {
		case name != "DATABASE_URL" && !strings.HasPrefix(name, "PLUMBGATE_"):
		case tidy == "":
			os.Unsetenv(name)
		case tidy != value:
			os.Setenv(name, tidy)
		}
	}
}

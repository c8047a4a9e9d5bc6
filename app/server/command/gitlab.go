package command

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/forge/gitlab"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/settings"
)

const exitUnguarded exitCode = 1

type gitlabCommands struct {
	Setup gitlabSetupCommand `cmd:"" help:"Check the token, register the webhooks, and list the projects where a failed status would not block a merge. Exits 1 if there are any."`
}

type gitlabSetupCommand struct {
	GitLab    settings.GitLab `embed:""`
	PublicURL string          `env:"PLUMBGATE_PUBLIC_URL" required:"" help:"The address at which GitLab reaches the server."`
}

func (c *gitlabSetupCommand) Run(s *Session) error {
	if err := c.GitLab.Load(); err != nil {
		return err
	}
	if !c.GitLab.IsSet() {
		return errors.New("set PLUMBGATE_GITLAB_TOKEN, PLUMBGATE_GITLAB_WEBHOOK_SECRET and PLUMBGATE_GITLAB_GROUPS, as for the server")
	}
	host, err := gitlab.New(c.GitLab, strings.TrimRight(c.PublicURL, "/"), metrics.New(), s.log())
	if err != nil {
		return err
	}
	if err := reportToken(s, host); err != nil {
		return err
	}
	var projects, unguarded int
	var failures error
	for project, err := range host.SetUp(s.Context, forge.RequiredCheck) {
		if failures = errors.Join(failures, err); err != nil {
			continue
		}
		if projects++; project.Err != nil || !project.Required {
			unguarded++
		}
		reportProject(s, project)
	}
	fmt.Fprintf(s.Out, "\nA failed status blocks a merge in %d of %d projects.\n", projects-unguarded, projects)
	if failures == nil && unguarded > 0 {
		return exitUnguarded
	}
	return failures
}

func reportToken(s *Session, host *gitlab.GitLab) error {
	token, err := host.Token(s.Context)
	switch {
	case err != nil:
		return fmt.Errorf("PLUMBGATE_GITLAB_TOKEN: %w", err)
	case !token.CanWrite():
		return fmt.Errorf("PLUMBGATE_GITLAB_TOKEN needs the scope api to post a status, and has only %s", strings.Join(token.Scopes, ", "))
	case token.Expires.IsZero():
		fmt.Fprintln(s.Out, "The token has the scope api, and never expires.")
	default:
		fmt.Fprintf(s.Out, "The token has the scope api, and expires on %s.\n", token.Expires.Format(time.DateOnly))
	}
	if token.ExpiresSoon() {
		fmt.Fprintln(s.Out, "Rotate it now: once it has expired, no merge request gets a verdict.")
	}
	return nil
}

func reportProject(s *Session, project gitlab.ProjectSetup) {
	state, notes := "blocks", project.Gaps
	if project.Err != nil {
		state, notes = "NOT SET UP", []string{project.Err.Error()}
	} else if !project.Required {
		state = "CANNOT BLOCK"
	}
	fmt.Fprintf(s.Out, "\n%s: %s\n", project.FullName, state)
	for _, note := range notes {
		fmt.Fprintf(s.Out, "  - %s\n", note)
	}
}

package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/hook"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

type hookCommand struct {
	Serve   hookServeCommand   `cmd:"" default:"withargs" name:"answer" help:"Answer a host's request on standard input. 'hook HOST' is short for this."`
	Install hookInstallCommand `cmd:"" help:"Add the hook and the MCP server to a host's settings in this repository."`
}

type hookServeCommand struct {
	Host string `arg:"" enum:"${hosts}" help:"One of: ${enum}."`
}

type hookInstallCommand hookServeCommand

func hostNames() string {
	var names []string
	for _, host := range hook.Hosts {
		names = append(names, host.Name)
	}
	return strings.Join(append(names, hook.PreCommit), ",")
}

func (c *hookServeCommand) Run(s *Session) error {
	judging := s.judge()
	if c.Host == hook.PreCommit {
		return preCommit(s, judging)
	}
	gate := hook.Gate{Judge: judging, Dir: s.Dir, Judged: s.attester("hook " + c.Host), KeepIndexing: s.indexInBackground}
	return exitCode(gate.Serve(s.Context, hook.Named(c.Host), s.In, s.Out, s.Err))
}

// preCommit stops a commit that would be refused. Review belongs to the pull request.
func preCommit(s *Session, judging *judge.Judge) error {
	checkout, err := judge.OpenCheckout(s.Context, s.Dir, fact.Commits{})
	if err != nil {
		return err
	}
	defer checkout.Close()
	if checkout.Files, err = checkout.Repo.Staged(); err != nil {
		return err
	}
	staged, err := checkout.Case()
	if err != nil {
		return err
	}
	result, err := judging.Judge(s.Context, staged)
	if err != nil {
		return err
	}
	if !result.Verdict.Governed {
		if err := checkout.Unpulled(); err != nil {
			return err
		}
	}
	s.attester("hook "+hook.PreCommit)(checkout, result.Whole())
	if result.Verdict.Governed {
		fmt.Fprint(s.Err, checkout.Notice())
	}
	if len(result.Verdict.Findings) == 0 {
		return nil
	}
	result.Verdict = checkout.Enforced(result.Verdict)
	if err := s.report(result, baseOf(checkout), "text"); !errors.Is(err, exitReview) {
		return err
	}
	return nil
}

func (c *hookInstallCommand) Run(s *Session) error {
	checkout, err := judge.OpenCheckout(s.Context, s.Dir, fact.Commits{})
	if err != nil {
		return err
	}
	defer checkout.Close()
	var report []string
	if c.Host == hook.PreCommit {
		report, err = hook.InstallPreCommit(checkout.Repo)
	} else {
		report, err = hook.Named(c.Host).Install(checkout.Repo.Dir)
	}
	if err == nil && !hook.Governed(s.Context, s.Dir) {
		report = append(report, "The hook stays silent until the default branch has a policy.")
	} else if err == nil {
		err = s.judge().Warm(s.Context, checkout.Workspace, nil)
	}
	for _, line := range report {
		fmt.Fprintln(s.Out, line)
	}
	return err
}

// Package demo plays pull requests on the sample shop against a real server, and
// tells what happens. Every scene says what it expects, and fails on anything else.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
)

const (
	// startPatience allows for fetching Postgres on a machine that has none.
	startPatience = 10 * time.Minute
	scenePatience = 3 * time.Minute
)

// Options say what to run.
type Options struct {
	Server string `default:"bin/plumbgate-server" type:"existingfile" help:"The server to run."`
	Shop   string `default:"testdata/shop" type:"existingdir" help:"The folder of the sample shop."`
	Once   bool   `help:"Exit after the last scene, instead of staying up."`
}

// A scene is one part of the demo. Scenes share a repository and a ledger.
type scene struct {
	title string
	play  func(context.Context, *show) error
}

var scenes = []scene{
	{"A routine change is allowed, without a word", routineChange},
	{"Logging a tax id is refused, until it is fixed", refusedThenFixed},
	{"Reading another service's database is refused", crossedBoundary},
	{"The console shows that refusal, and replays it", replayInConsole},
	{"A call to an unknown host waits for a second person", reviewThenAccept},
	{"A diligent agent earns trust, and a rubber stamp never does", earnTrust},
	{"The ledger verifies, and every verdict replays", auditLedger},
}

// A show is what the scenes have to work with.
type show struct {
	*rehearsal.Stage
	out       io.Writer
	serverURL string
	shop      githubsim.Files
	repo      *githubsim.Repo
	developer *githubsim.Account
	architect *githubsim.Account
	// refusal is the console's page for the latest refused check.
	refusal string
}

// Run plays the scenes and, unless told otherwise, stays up until ctx ends. It
// leaves nothing behind.
func Run(ctx context.Context, o Options, out io.Writer) (err error) {
	shop, err := githubsim.ReadFiles(o.Shop)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "plumbgate-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	stage, err := rehearsal.NewStage(o.Server, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Close()) }()
	return (&show{Stage: stage, out: out, shop: shop}).run(ctx, o.Once)
}

func (s *show) run(ctx context.Context, once bool) error {
	s.say("Starting plumbgate-server on a private Postgres, beside a simulated GitHub...")
	starting, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	server, err := s.StartReplica(starting)
	if err != nil {
		return err
	}
	s.serverURL = server.URL
	s.setScene()
	for i, scene := range scenes {
		s.say("\n%d. %s\n", i+1, scene.title)
		if err := s.play(ctx, scene); err != nil {
			return fmt.Errorf("scene %d: %w\n\nThe server's log ends:\n%s", i+1, err, server.LastWords())
		}
	}
	s.say("\nEverything went as expected.")
	if !once {
		s.say("\n  Pull requests  %s\n  Console        %s  (sign in as %s)\n  Server's log   %s\n\nPress Ctrl-C to stop.",
			s.GitHub.URL, server.URL, s.architect.Login, server.Log)
		<-ctx.Done()
	}
	return nil
}

func (s *show) setScene() {
	acme := s.GitHub.App().Owner
	s.developer, s.architect = s.GitHub.User("developer"), s.GitHub.User("architect")
	acme.AddOwner(s.architect)
	s.shop[".plumbgate/config.yaml"] += s.reviewers()
	s.repo = s.GitHub.CreateRepo(acme, "shop", s.shop)
	s.repo.Grant(s.developer, githubsim.Write)
	s.repo.Protect(githubsim.DefaultBranch, rehearsal.CheckName)
	s.GitHub.Install(acme)
	s.say("The App is installed on %s, whose main branch requires the check %q.", s.repo.FullName(), rehearsal.CheckName)
}

func (s *show) play(ctx context.Context, scene scene) error {
	ctx, cancel := context.WithTimeout(ctx, scenePatience)
	defer cancel()
	return scene.play(ctx, s)
}

func (s *show) say(format string, args ...any) { fmt.Fprintf(s.out, format+"\n", args...) }

// quote prints text that someone else wrote, behind a margin.
func (s *show) quote(margin, text string) {
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		s.say("%s", strings.TrimRight("   "+margin+line, " \n"))
	}
}

// Package demo plays pull requests on the sample shop against a real server, and
// tells what happens. Every scene says what it expects, and fails on anything else.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal/history"
)

const (
	// startPatience allows for fetching Postgres on a machine that has none.
	startPatience = 10 * time.Minute
	scenePatience = 3 * time.Minute
	// routineChanges are those of the history that nothing is wrong with.
	routineChanges = 12
)

// The people and the account of the show.
const (
	developer = "developer"
	architect = "architect"
	tenant    = "acme"
)

// Options say what to run.
type Options struct {
	Server string `default:"bin/plumbgate-server" type:"existingfile" help:"The server to run."`
	Shop   string `default:"testdata/shop" type:"existingdir" help:"The folder of the sample shop."`
	Forge  string `default:"github" enum:"github,gitlab" help:"The forge to simulate: github or gitlab."`
	Past   bool   `default:"true" negatable:"" help:"First play a quarter of history, for the console to show."`
	Once   bool   `help:"Exit after the last scene, instead of staying up."`
}

// A scene is one part of the demo. Scenes share a repository and a ledger.
type scene struct {
	title string
	play  func(context.Context, *show) error
	// forge, unless empty, is the only one on which it can be shown.
	forge string
}

var scenes = []scene{
	{title: "A routine change is allowed, without a word", play: routineChange},
	{title: "Logging a tax id is refused, until it is fixed", play: refusedThenFixed},
	{title: "Reading another service's database is refused", play: crossedBoundary},
	{title: "The console shows that refusal, and replays it", play: replayInConsole},
	{title: "A call to an unknown host waits for a second person", play: reviewThenAccept},
	{title: "A diligent agent earns trust, and a rubber stamp never does", play: earnTrust, forge: "GitHub"},
	{title: "The ledger verifies, and every verdict replays", play: auditLedger},
}

// A show is what the scenes have to work with.
type show struct {
	*rehearsal.Stage
	out       io.Writer
	serverURL string
	shop      githost.Files
	repo      anyforge.Repo
	// refusal is the console's page for the latest refused check.
	refusal string
}

// Run plays the scenes and, unless told otherwise, stays up until ctx ends. It
// leaves nothing behind.
func Run(ctx context.Context, o Options, out io.Writer) (err error) {
	shop, err := githost.ReadFiles(o.Shop)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "plumbgate-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	stage, err := rehearsal.NewStage(o.Forge, o.Server, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Close()) }()
	s := &show{Stage: stage, out: out, shop: shop}
	if o.Past {
		if err := s.playHistory(ctx); err != nil {
			return err
		}
	}
	return s.run(ctx, o.Once)
}

func (s *show) playHistory(ctx context.Context) error {
	s.say("Playing %d days of work on the shop's services, with the server's clock set back...", history.Days)
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	return history.Play(ctx, history.Options{
		Forge: s.Forge, Env: s.Env, Account: tenant, Owner: architect, Shop: s.shop, Routine: routineChanges, Log: io.Discard,
	})
}

func (s *show) run(ctx context.Context, once bool) error {
	s.say("Starting plumbgate-server on a private Postgres, beside a simulated %s...", s.Forge.Name())
	starting, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	server, err := s.StartReplica(starting)
	if err != nil {
		return err
	}
	s.serverURL = server.URL
	s.setScene()
	elsewhere := func(scene scene) bool { return scene.forge != "" && scene.forge != s.Forge.Name() }
	for i, scene := range slices.DeleteFunc(slices.Clone(scenes), elsewhere) {
		s.say("\n%d. %s\n", i+1, scene.title)
		if err := s.play(ctx, scene); err != nil {
			return fmt.Errorf("scene %d: %w\n\nThe server's log ends:\n%s", i+1, err, server.LastWords())
		}
	}
	s.say("\nEverything went as expected.")
	if !once {
		s.say("\n  Forge          %s\n  Console        %s  (sign in as %s)\n  Server's log   %s\n\nPress Ctrl-C to stop.",
			s.Forge.URL(), server.URL, architect, server.Log)
		<-ctx.Done()
	}
	return nil
}

func (s *show) setScene() {
	s.Forge.AddOwner(tenant, architect)
	s.shop[".plumbgate/config.yaml"] += s.reviewers()
	s.repo = s.Forge.CreateRepo(tenant, "shop", s.shop, developer)
	s.say("The server works for %s, whose main branch requires the check %q.", s.repo.FullName(), rehearsal.CheckName)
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

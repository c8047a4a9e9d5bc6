// Package history gives the demo a past: a quarter of work on the sample shop,
// split into repositories under a central policy. The work is invented, but each
// event is the server's own answer to it.
package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// Days is how long ago the history starts.
const Days = 90

// Options say where a history is played.
type Options struct {
	Forge anyforge.Forge
	// Env holds the settings of the server that will carry on from it.
	Env []string
	// Owner owns the Account, and approves its changes.
	Account, Owner string
	Shop           githost.Files
	// Routine is the number of uneventful changes among the others.
	Routine int
	Log     io.Writer
}

// An account is the state of the story. It keeps the first error, and the story ends with that episode.
type account struct {
	Options
	server *pastServer
	repos  map[string]anyforge.Repo
	// files are those of each default branch.
	files map[string]githost.Files
	err   error
}

// Play records the history. The program must have called lang.ServeIfChild.
func Play(ctx context.Context, o Options) error {
	a := &account{Options: o, server: &pastServer{forge: o.Forge}, repos: map[string]anyforge.Repo{}, files: map[string]githost.Files{}}
	today := time.Now().UTC().Truncate(24 * time.Hour)
	morning := func(daysAgo int) time.Time { return today.AddDate(0, 0, -daysAgo).Add(9 * time.Hour) }
	story := slices.Concat(episodes, routine(o.Routine))
	slices.SortStableFunc(story, func(a, b episode) int { return b.daysAgo - a.daysAgo })
	a.server.setClock(morning(Days))
	return a.server.serve(ctx, o.Env, o.Log, func(ctx context.Context) error {
		a.found(ctx)
		for _, e := range story {
			if start := morning(e.daysAgo); start.After(a.server.now()) {
				a.server.setClock(start)
			}
			e.play(ctx, a)
			if a.survey(ctx); a.err != nil {
				return fmt.Errorf("the history, %d days ago: %w", e.daysAgo, a.err)
			}
		}
		return nil
	})
}

func (a *account) found(ctx context.Context) {
	a.Forge.AddOwner(a.Account, a.Owner)
	split := judgetest.Split(a.Shop)
	split[central][policy.ConfigPath] += storefrontObserved
	for _, name := range slices.Sorted(maps.Keys(split)) {
		called := name
		if name == central {
			called = ""
		}
		a.files[name] = split[name]
		a.repos[name] = a.Forge.CreateRepo(a.Account, called, maps.Clone(split[name]), author(name))
	}
	a.err = a.server.Sweeper.Now(ctx)
	a.wait(ctx)
	a.survey(ctx)
}

// author is the role that writes a repository's changes.
func author(repo string) string {
	return map[string]string{
		central: "platform-dev", judgetest.Deploy: "platform-dev", storefront: "web-dev",
		orders: "orders-dev", payments: "payments-dev", inventory: "inventory-dev",
	}[repo]
}

// wait lets the server finish, and some minutes go by.
func (a *account) wait(ctx context.Context) {
	if a.err == nil {
		a.err = a.server.settle(ctx)
		a.server.setClock(a.server.now().Add(11 * time.Minute))
	}
}

func (a *account) survey(ctx context.Context) {
	a.err = errors.Join(a.err, a.server.Surveyor.StartDue(ctx, a.Account))
	a.wait(ctx)
}

// A change is a pull request, with the file that it writes.
type change struct {
	anyforge.Pull
	*account
	repo, path, text string
}

func (a *account) open(ctx context.Context, repo, title, path, text string) *change {
	commit := anyforge.Change{By: author(repo), Message: title, Files: githost.Files{path: text}}
	c := &change{a.repos[repo].Open(anyforge.Proposal{Change: commit}), a, repo, path, text}
	a.wait(ctx)
	return c
}

func (c *change) revise(ctx context.Context, title, text string) *change {
	c.text = text
	c.Push(anyforge.Change{Message: title, Files: githost.Files{c.path: text}})
	c.wait(ctx)
	return c
}

func (c *change) accept(ctx context.Context, reason string) *change {
	c.expectBlocked(true)
	c.Say(c.Owner, "plumbgate accept: "+reason)
	c.wait(ctx)
	return c
}

// merge has the change approved and merged in the ordinary way.
func (c *change) merge(ctx context.Context) {
	c.Approve(c.Owner)
	c.wait(ctx)
	c.expectBlocked(false)
	c.land(ctx, author(c.repo))
}

// bypass has the owner merge what is blocked.
func (c *change) bypass(ctx context.Context) {
	c.expectBlocked(true)
	c.land(ctx, c.Owner)
}

func (c *change) land(ctx context.Context, by string) {
	c.Merge(by)
	c.files[c.repo][c.path] = c.text
	c.wait(ctx)
}

func (c *change) expectBlocked(want bool) *change {
	if c.err == nil && c.Blocked() != want {
		c.err = fmt.Errorf("%s #%d: expected blocked to be %t, and the check says: %s", c.repo, c.Number(), want, c.Check(anyforge.CheckName).Title)
	}
	return c
}

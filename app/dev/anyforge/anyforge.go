// Package anyforge drives either simulator in the same words, so that one suite
// of scenarios, one chaos test, one benchmark and one demo serve both forges.
//
// People are named by their logins, and are created at first use.
package anyforge

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
)

// CheckName is the check that every repository here requires.
const CheckName = "plumbgate"

// Start serves the simulator of "github" or "gitlab", with its repositories under
// dir. The server that it expects works for those accounts.
func Start(name, dir string, accounts ...string) (Forge, error) {
	switch name {
	case "github":
		sim, err := githubsim.Start(dir)
		if err != nil {
			return nil, err
		}
		return NewGitHub(sim, accounts...), nil
	case "gitlab":
		sim, err := gitlabsim.Start(dir, gitlabsim.Options{Tier: gitlabsim.Premium})
		if err != nil {
			return nil, err
		}
		return NewGitLab(sim, accounts...), nil
	}
	return nil, fmt.Errorf("there is no forge %q: choose github or gitlab", name)
}

// A Forge is a simulator.
type Forge interface {
	// Name is "GitHub" or "GitLab", and URL the root of its pages.
	Name() string
	URL() string
	// Settings are the server's for this forge, as "NAME=value". Any key is saved in dir.
	Settings(dir string) ([]string, error)
	// Route sends webhooks to the servers at these roots, in turn.
	Route(servers ...string)
	Close()

	// CreateRepo makes a repository whose default branch requires the check, and
	// which the writers may write to. An empty name stands for the account's central policy.
	CreateRepo(account, name string, files githost.Files, writers ...string) Repo
	// AddOwner makes someone an owner of an account, and AddTeam a member of "account/team".
	AddOwner(account, login string)
	AddTeam(account, team, login string)
	// Bot returns the login and the id of a bot.
	Bot(name string) (login string, id int64)
	// SignIn gives a browser's cookie jar someone's session.
	SignIn(jar http.CookieJar, login string)

	Inject(mishap.Fault) (withdraw func())
	SetChaos(mishap.Chaos)
	Lose(do func())
	// LagMerges has merges move their branch before they show as merged, until show is called.
	LagMerges() (show func())
	Hold()
	// Release ends Hold. Each function that it returns delivers one event that was kept back.
	Release() []func()
	// Quiesce waits for the webhooks that the server's own calls have raised.
	Quiesce()
	Calls() []Call
	Deliveries() []Delivery
}

// A Call is one request to the API or, if Route is "git", to git.
type Call struct {
	Method, Route string
	Status        int
}

// A Delivery is one attempt at a webhook. Status is zero if it was not answered.
type Delivery struct {
	Status   int
	Duration time.Duration
}

// A Change is one commit. By defaults to the pull request's author, or else to the repository's creator.
type Change struct {
	By, Message string
	Files       githost.Files
	Delete      []string
}

// A Proposal describes a pull request to open. Its Change may be empty if Branch exists.
type Proposal struct {
	Change
	Base, Branch string
	Fork         bool
}

// A Repo is a repository or a project.
type Repo interface {
	// LedgerID is its id in the server's tables.
	LedgerID() int64
	FullName() string
	Rename(name string)
	// CreateBranch starts a branch at the default one. A guarded one requires the check.
	CreateBranch(name string, guarded bool)
	// Push commits straight to a branch, and returns the commit's id.
	Push(branch string, c Change) string
	Open(Proposal) Pull
	// HasPassed reports whether a pass of the check stands, or ever stood, on a commit.
	HasPassed(commit string) bool
}

// A Pull is a pull request or a merge request.
type Pull interface {
	Number() int
	Head() string
	Push(Change)
	ForcePush(Change)
	UpdateBranch(by string)
	Retarget(base string)
	Close()
	Reopen()
	Approve(by string)
	Say(by, text string)
	// Merge and Squash succeed even when it is blocked, and return the base's new tip.
	Merge(by string) string
	Squash(by string) string
	Enqueue(by string) Group

	Blocked() bool
	Check(name string) Check
	// Summaries and Threads are the server's comments on the whole, and on lines.
	Summaries() []string
	Threads() []Thread
	// Asked lists each login and team that the server asked for a review, as often as it did.
	Asked() []string
}

// A Group is an entry of a merge queue, or a car of a train.
type Group interface {
	Blocked() bool
	Merge()
}

// A Check is what the head shows. Its Conclusion is in GitHub's words, and empty until there is one.
type Check struct {
	Conclusion, Title, DetailsURL string
	// Summary, and the paths that are Annotated, are only on GitHub.
	Summary   string
	Annotated []string
}

// A Thread is a comment on a line.
type Thread struct {
	Path string
	Line int
	Body string
}

// Await asks done until it reports true, or ctx ends. It asks less often as the wait grows.
func Await(ctx context.Context, done func() bool) error {
	for start := time.Now(); !done(); {
		select {
		case <-time.After(min(2*time.Millisecond+time.Since(start)/50, 50*time.Millisecond)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// AwaitCheck waits until the required check has a conclusion: the one given, or any if that is empty.
func AwaitCheck(ctx context.Context, pull Pull, conclusion string) (check Check, err error) {
	err = Await(ctx, func() bool {
		check = pull.Check(CheckName)
		return check.Conclusion != "" && (conclusion == "" || check.Conclusion == conclusion)
	})
	if err != nil {
		err = fmt.Errorf("waiting for the check of %d to conclude %q, while it is %q (%s): %w", pull.Number(), conclusion, check.Conclusion, check.Title, err)
	}
	return check, err
}

func convert[From, To any](items []From, to func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, to(item))
	}
	return converted
}

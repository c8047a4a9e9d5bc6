package anyforge

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/githubsim"
)

// GitHub is the [Forge] of the GitHub simulator.
type GitHub struct {
	*githubsim.Sim
	// Installations holds one for each account, from when it has a repository.
	Installations map[string]*githubsim.Installation

	accounts []string
}

// NewGitHub drives a simulator for a server that works for those accounts.
func NewGitHub(sim *githubsim.Sim, accounts ...string) *GitHub {
	return &GitHub{Sim: sim, Installations: map[string]*githubsim.Installation{}, accounts: accounts}
}

// Name implements [Forge].
func (*GitHub) Name() string { return "GitHub" }

// URL implements [Forge].
func (g *GitHub) URL() string { return g.Sim.URL }

// Settings implements [Forge].
func (g *GitHub) Settings(dir string) ([]string, error) {
	app, key := g.App(), filepath.Join(dir, "app-key.pem")
	return []string{
		"PLUMBGATE_GITHUB_URL=" + g.Sim.URL,
		"PLUMBGATE_GITHUB_ACCOUNTS=" + strings.Join(g.accounts, ","),
		"PLUMBGATE_APP_ID=" + fmt.Sprint(app.ID),
		"PLUMBGATE_APP_KEY_FILE=" + key,
		"PLUMBGATE_WEBHOOK_SECRET=" + app.WebhookSecret,
		"PLUMBGATE_CLIENT_ID=" + app.ClientID,
		"PLUMBGATE_CLIENT_SECRET=" + app.ClientSecret,
	}, os.WriteFile(key, app.PrivateKey, 0o600)
}

// Route implements [Forge].
func (g *GitHub) Route(servers ...string) {
	g.SetWebhookURL(convert(servers, func(root string) string { return root + "/webhook" })...)
}

// CreateRepo implements [Forge].
func (g *GitHub) CreateRepo(account, name string, files githost.Files, writers ...string) Repo {
	repo := g.Sim.CreateRepo(g.Org(account), cmp.Or(name, ".plumbgate"), files)
	for _, login := range writers {
		repo.Grant(g.User(login), githubsim.Write)
	}
	repo.Protect(githost.DefaultBranch, CheckName)
	if g.Installations[account] == nil {
		g.Installations[account] = g.Install(g.Org(account))
	}
	return githubRepo{repo, g}
}

// AddOwner implements [Forge].
func (g *GitHub) AddOwner(account, login string) { g.Org(account).AddOwner(g.User(login)) }

// AddTeam implements [Forge].
func (g *GitHub) AddTeam(account, team, login string) { g.Org(account).AddTeam(team, g.User(login)) }

// Bot implements [Forge].
func (g *GitHub) Bot(name string) (login string, id int64) {
	bot := g.Sim.Bot(name)
	return bot.Login, bot.ID
}

// SignIn implements [Forge].
func (g *GitHub) SignIn(jar http.CookieJar, login string) { g.Sim.SignIn(jar, g.User(login)) }

// Release implements [Forge].
func (g *GitHub) Release() []func() {
	return convert(g.Sim.Release(), func(e githubsim.Event) func() { return func() { g.Send(e) } })
}

// Quiesce has nothing to wait for: no call of the server's raises an event that it acts on.
func (*GitHub) Quiesce() {}

// Calls implements [Forge].
func (g *GitHub) Calls() []Call {
	return convert(g.Sim.Calls(), func(c githubsim.Call) Call { return Call{c.Method, c.Route, c.Status} })
}

// Deliveries implements [Forge].
func (g *GitHub) Deliveries() []Delivery {
	return convert(g.Sim.Deliveries(), func(d githubsim.Delivery) Delivery { return Delivery{d.Status, d.Duration} })
}

func (g *GitHub) change(c Change) githubsim.Change {
	change := githubsim.Change{Message: c.Message, Files: c.Files, Delete: c.Delete}
	if c.By != "" {
		change.By = g.User(c.By)
	}
	return change
}

type githubRepo struct {
	*githubsim.Repo
	forge *GitHub
}

func (r githubRepo) LedgerID() int64 { return r.ID }

func (r githubRepo) CreateBranch(name string, guarded bool) {
	r.Repo.CreateBranch(name, githost.DefaultBranch)
	if guarded {
		r.Protect(name, CheckName)
	}
}

func (r githubRepo) Push(branch string, c Change) string {
	return r.Repo.Push(branch, r.forge.change(c))
}

func (r githubRepo) Open(p Proposal) Pull {
	return githubPull{r.Repo.Open(githubsim.Proposal{Change: r.forge.change(p.Change), Base: p.Base, Branch: p.Branch, Fork: p.Fork}), r.forge}
}

func (r githubRepo) HasPassed(commit string) bool {
	return slices.ContainsFunc(r.Checks(commit), func(run githubsim.CheckRun) bool { return run.Name == CheckName && run.Passed() })
}

type githubPull struct {
	*githubsim.Pull
	forge *GitHub
}

func (p githubPull) Number() int             { return p.Pull.Number }
func (p githubPull) Push(c Change)           { p.Pull.Push(p.forge.change(c)) }
func (p githubPull) ForcePush(c Change)      { p.Pull.ForcePush(p.forge.change(c)) }
func (p githubPull) UpdateBranch(by string)  { p.Pull.UpdateBranch(p.forge.User(by)) }
func (p githubPull) Approve(by string)       { p.Pull.Approve(p.forge.User(by)) }
func (p githubPull) Say(by, text string)     { p.Pull.Say(p.forge.User(by), text) }
func (p githubPull) Merge(by string) string  { return p.Pull.Merge(p.forge.User(by)) }
func (p githubPull) Squash(by string) string { return p.Pull.Squash(p.forge.User(by)) }
func (p githubPull) Enqueue(by string) Group { return p.Pull.Enqueue(p.forge.User(by)) }

func (p githubPull) Check(name string) Check {
	run := p.Pull.Check(name)
	paths := convert(run.Annotations, func(a githubsim.Annotation) string { return a.Path })
	return Check{Conclusion: run.Conclusion, Title: run.Title, DetailsURL: run.DetailsURL, Summary: run.Summary, Annotated: paths}
}

func (p githubPull) Summaries() (bodies []string) {
	for _, comment := range p.Comments() {
		if comment.By == p.forge.App().Bot {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

func (p githubPull) Threads() []Thread {
	return convert(p.ReviewComments(), func(c githubsim.ReviewComment) Thread { return Thread{c.Path, c.Line, c.Body} })
}

package anyforge

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
)

// GitLab is the [Forge] of the GitLab simulator.
type GitLab struct {
	*gitlabsim.Sim
	// Token is that of the server's bot, and WebhookSecret that of every hook.
	Token, WebhookSecret string
	// CI lists the kinds of pipeline that new projects get, in turn. The default is all, which takes Premium.
	CI []gitlabsim.CI
	// StatusChecks gives new projects an external status check that must succeed, which takes Ultimate.
	StatusChecks bool

	bot      *gitlabsim.User
	accounts []string
	projects int
}

// NewGitLab drives a simulator for a server that works for those top-level groups.
func NewGitLab(sim *gitlabsim.Sim, accounts ...string) *GitLab {
	g := &GitLab{
		Sim: sim, WebhookSecret: "the simulated hooks' secret", bot: sim.Bot("plumbgate"), accounts: accounts,
		CI: []gitlabsim.CI{gitlabsim.MergeRequestPipelines, gitlabsim.BranchPipelines, gitlabsim.MergedResults, gitlabsim.NoCI},
	}
	g.Token = sim.Token(g.bot, 365*24*time.Hour, "api")
	for _, account := range accounts {
		sim.Group(account).Grant(g.bot, gitlabsim.Maintainer)
	}
	return g
}

// Name implements [Forge].
func (*GitLab) Name() string { return "GitLab" }

// URL implements [Forge].
func (g *GitLab) URL() string { return g.Sim.URL }

// Settings implements [Forge].
func (g *GitLab) Settings(string) ([]string, error) {
	return []string{
		"PLUMBGATE_GITLAB_URL=" + g.Sim.URL,
		"PLUMBGATE_GITLAB_GROUPS=" + strings.Join(g.accounts, ","),
		"PLUMBGATE_GITLAB_TOKEN=" + g.Token,
		"PLUMBGATE_GITLAB_WEBHOOK_SECRET=" + g.WebhookSecret,
		"PLUMBGATE_GITLAB_CLIENT_ID=" + g.ClientID,
		"PLUMBGATE_GITLAB_CLIENT_SECRET=" + g.ClientSecret,
	}, nil
}

// Route implements [Forge].
func (g *GitLab) Route(servers ...string) {
	g.Sim.Route(convert(servers, func(root string) string { return root + "/webhook/gitlab" })...)
}

// CreateRepo takes a name with slashes for a project in a subgroup. It is a [GitLabRepo].
func (g *GitLab) CreateRepo(account, name string, files githost.Files, writers ...string) Repo {
	fullName := account + "/" + cmp.Or(name, "plumbgate-policy")
	project := g.Group(path.Dir(fullName)).CreateProject(g.User("maintainer"), path.Base(fullName), files)
	for _, login := range writers {
		project.Grant(g.User(login), gitlabsim.Developer)
	}
	project.Configure(func(s *gitlabsim.Settings) {
		s.CI, s.PipelinesMustSucceed, s.StatusChecksMustSucceed = g.CI[g.projects%len(g.CI)], true, g.StatusChecks
		s.Protected[githost.DefaultBranch] = gitlabsim.NoAccess
	})
	g.projects++
	project.AddHook(gitlabsim.Hook{Token: g.WebhookSecret, Kinds: []string{"push", "merge_request", "note", "pipeline"}})
	if g.StatusChecks {
		project.AddStatusCheck(gitlabsim.Hook{Name: CheckName, Token: g.WebhookSecret})
	}
	return GitLabRepo{project, g}
}

// AddOwner implements [Forge].
func (g *GitLab) AddOwner(account, login string) {
	g.Group(account).Grant(g.User(login), gitlabsim.Owner)
}

// AddTeam implements [Forge].
func (g *GitLab) AddTeam(account, team, login string) {
	g.Group(account+"/"+team).Grant(g.User(login), gitlabsim.Developer)
}

// Bot implements [Forge].
func (g *GitLab) Bot(name string) (login string, id int64) { return name, g.Sim.Bot(name).ID }

// SignIn implements [Forge].
func (g *GitLab) SignIn(jar http.CookieJar, login string) { g.Sim.SignIn(jar, g.User(login)) }

// Release implements [Forge].
func (g *GitLab) Release() []func() {
	return convert(g.Sim.Release(), func(e gitlabsim.Event) func() { return func() { g.Send(e) } })
}

// Calls implements [Forge].
func (g *GitLab) Calls() []Call {
	return convert(g.Sim.Calls(), func(c gitlabsim.Call) Call { return Call{c.Method, c.Route, c.Status} })
}

// Deliveries implements [Forge].
func (g *GitLab) Deliveries() []Delivery {
	return convert(g.Sim.Deliveries(), func(d gitlabsim.Delivery) Delivery { return Delivery{d.Status, d.Duration} })
}

func (g *GitLab) change(c Change) gitlabsim.Change {
	change := gitlabsim.Change{Message: c.Message, Files: c.Files, Delete: c.Delete}
	if c.By != "" {
		change.By = g.User(c.By)
	}
	return change
}

// A GitLabRepo is the [Repo] of a project.
type GitLabRepo struct {
	*gitlabsim.Project
	forge *GitLab
}

// LedgerID implements [Repo].
func (r GitLabRepo) LedgerID() int64 { return forge.IDRange + r.ID }

// FullName implements [Repo].
func (r GitLabRepo) FullName() string { return r.Path() }

// Rename implements [Repo].
func (r GitLabRepo) Rename(name string) { r.Move(r.forge.Group(path.Dir(r.Path())), name) }

// CreateBranch implements [Repo].
func (r GitLabRepo) CreateBranch(name string, guarded bool) {
	r.Project.CreateBranch(name, githost.DefaultBranch)
	if guarded {
		r.Configure(func(s *gitlabsim.Settings) { s.Protected[name] = gitlabsim.NoAccess })
	}
}

// Push implements [Repo].
func (r GitLabRepo) Push(branch string, c Change) string {
	return r.Project.Push(branch, r.forge.change(c))
}

// Open returns a [GitLabPull].
func (r GitLabRepo) Open(p Proposal) Pull {
	proposal := gitlabsim.Proposal{Change: r.forge.change(p.Change), Target: p.Base, Source: p.Branch, Fork: p.Fork}
	return GitLabPull{r.Project.Open(proposal), r.forge, p.Fork}
}

// HasPassed implements [Repo].
func (r GitLabRepo) HasPassed(commit string) bool {
	return slices.ContainsFunc(r.Statuses(commit), func(st gitlabsim.Status) bool { return st.Name == CheckName && st.State == "success" })
}

// A GitLabPull is the [Pull] of a merge request.
type GitLabPull struct {
	*gitlabsim.MergeRequest
	forge  *GitLab
	isFork bool
}

// Number implements [Pull].
func (p GitLabPull) Number() int { return p.IID }

// Push implements [Pull].
func (p GitLabPull) Push(c Change) { p.MergeRequest.Push(p.forge.change(c)) }

// ForcePush implements [Pull].
func (p GitLabPull) ForcePush(c Change) { p.MergeRequest.ForcePush(p.forge.change(c)) }

// UpdateBranch implements [Pull].
func (p GitLabPull) UpdateBranch(by string) { p.MergeRequest.UpdateBranch(p.forge.User(by)) }

// Approve implements [Pull].
func (p GitLabPull) Approve(by string) { p.MergeRequest.Approve(p.forge.User(by)) }

// Say implements [Pull].
func (p GitLabPull) Say(by, text string) { p.Comment(gitlabsim.Note{By: p.forge.User(by), Body: text}) }

// Merge implements [Pull].
func (p GitLabPull) Merge(by string) string { return p.MergeRequest.Merge(p.forge.User(by)) }

// Squash implements [Pull].
func (p GitLabPull) Squash(by string) string { return p.MergeRequest.Squash(p.forge.User(by)) }

// Enqueue implements [Pull].
func (p GitLabPull) Enqueue(by string) Group { return car{p.MergeRequest.Enqueue(p.forge.User(by))} }

// Check reads the head pipeline or, since a fork's is out of the server's reach, the target project.
func (p GitLabPull) Check(name string) Check {
	status := p.Status(name)
	for _, posted := range p.Project.Statuses(p.Head()) {
		if p.isFork && posted.Name == name {
			status = posted
		}
	}
	check := Check{Title: status.Description, DetailsURL: status.TargetURL}
	switch {
	case status.State == "success":
		check.Conclusion = "success"
	case status.State == "failed" && strings.HasPrefix(status.Description, "Review required"):
		check.Conclusion = "action_required"
	case status.State == "failed":
		check.Conclusion = "failure"
	}
	return check
}

// Asked implements [Pull].
func (p GitLabPull) Asked() (names []string) {
	for _, note := range p.Notes() {
		if note.By == p.forge.bot {
			names = append(names, note.Mentions...)
		}
	}
	return names
}

// Summaries implements [Pull].
func (p GitLabPull) Summaries() (bodies []string) {
	for _, note := range p.Notes() {
		if note.By == p.forge.bot && note.Path == "" && note.Mentions == nil {
			bodies = append(bodies, note.Body)
		}
	}
	return bodies
}

// Threads implements [Pull].
func (p GitLabPull) Threads() (threads []Thread) {
	for _, note := range p.Notes() {
		if note.By == p.forge.bot && note.Path != "" {
			threads = append(threads, Thread{note.Path, note.Line, note.Body})
		}
	}
	return threads
}

type car struct{ *gitlabsim.Car }

// Blocked counts a missing status as GitHub counts a missing check. GitLab itself would let that car through.
func (c car) Blocked() bool { return c.Status(CheckName).State != "success" }

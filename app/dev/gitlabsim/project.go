package gitlabsim

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

// CI says which pipelines a project's own configuration starts.
type CI int

// MergedResults needs [Premium].
const (
	NoCI CI = iota
	BranchPipelines
	MergeRequestPipelines
	MergedResults
)

// Settings are what a project's maintainers choose.
type Settings struct {
	Public, Archived bool
	CI               CI
	// CIDisabled turns the CI/CD feature off, and with it commit statuses.
	CIDisabled bool
	// LateCI keeps pipelines from starting until [MergeRequest.StartPipeline].
	LateCI bool
	// SlowCI leaves a pipeline's own job running until [Pipeline.Finish].
	SlowCI bool
	// LateDiffs leaves a new merge request without diff_refs until [MergeRequest.Prepare].
	LateDiffs bool
	// FastForward has a train rebase each merge request onto the car ahead, with no merge commit.
	FastForward bool

	PipelinesMustSucceed, SkippedPipelinesSucceed bool
	ThreadsMustBeResolved                         bool
	StatusChecksMustSucceed                       bool
	// Protected gives, for each protected branch, the least role that may push to it. NoAccess is nobody.
	Protected map[string]Role
}

// A Project is a repository with its merge requests and pipelines.
type Project struct {
	ID int64

	sim         *Sim
	group       *Group
	name        string
	formerPaths []string
	creator     *User
	settings    Settings
	roles       map[*User]Role

	git      *githost.Repo[*User]
	branches map[string]*commit
	activity []activity

	requests     []*MergeRequest
	pipelines    []*Pipeline
	train        []*Car
	hooks        []*Hook
	statusChecks []*Hook
}

// An activity is an entry of the project's events: a push or a comment.
type activity struct {
	id   int64
	by   *User
	time time.Time
	// push is nil for a comment.
	push    object
	note    *Note
	request *MergeRequest
}

// CreateProject makes a private project whose default branch holds the files. That
// branch is protected as GitLab protects it, and nothing else is asked of a merge.
func (g *Group) CreateProject(creator *User, name string, files githost.Files) *Project {
	s := g.sim
	defer s.act()()
	p := &Project{
		ID: s.nextID(), sim: s, group: g, name: name, creator: creator, roles: map[*User]Role{}, branches: map[string]*commit{},
		settings: Settings{Protected: map[string]Role{githost.DefaultBranch: Maintainer}},
	}
	p.git = githost.Init[*User](filepath.Join(s.dir, fmt.Sprint(p.ID, ".git")), s.now().Add(-24*time.Hour))
	s.projects = append(s.projects, p)
	p.moveBranch(githost.DefaultBranch, p.git.Commit(nil, Change{By: creator, Message: "Initial commit", Files: files}), creator)
	return p
}

// Configure changes the project's settings.
func (p *Project) Configure(change func(*Settings)) {
	defer p.sim.act()()
	change(&p.settings)
	if p.settings.CI == MergedResults {
		p.sim.require(Premium, "merged results pipelines")
	}
}

// Grant sets someone's role in the project alone.
func (p *Project) Grant(u *User, role Role) {
	defer p.sim.act()()
	p.roles[u] = role
}

// Path returns the project's full path.
func (p *Project) Path() string {
	defer p.sim.act()()
	return p.path()
}

// Move renames or transfers the project. Its former path redirects, and no hook is told.
func (p *Project) Move(to *Group, name string) {
	defer p.sim.act()()
	p.formerPaths = append(p.formerPaths, p.path())
	p.group, p.name = to, name
}

// Delete deletes the project. No hook is told.
func (p *Project) Delete() {
	defer p.sim.act()()
	p.sim.projects = filter(p.sim.projects, func(other *Project) bool { return other != p })
}

// Tip returns the id of a branch's newest commit.
func (p *Project) Tip(branch string) string {
	defer p.sim.act()()
	return p.tip(branch).SHA
}

// CreateBranch starts a branch at the tip of another.
func (p *Project) CreateBranch(name, from string) {
	defer p.sim.act()()
	p.moveBranch(name, p.tip(from), p.creator)
}

// Push commits a change straight to a branch, whatever protects it, and returns the commit's id.
func (p *Project) Push(branch string, c Change) string {
	defer p.sim.act()()
	return p.pushOnto(p.tip(branch), branch, c)
}

// Amend force-pushes a change in place of a branch's newest commit, and returns its id.
func (p *Project) Amend(branch string, c Change) string {
	defer p.sim.act()()
	return p.pushOnto(p.tip(branch).Parents[0], branch, c)
}

func (p *Project) pushOnto(parent *commit, branch string, c Change) string {
	c.By = cmp.Or(c.By, p.creator)
	next := p.git.Commit(parent, c)
	p.moveBranch(branch, next, c.By)
	return next.SHA
}

// moveBranch points a branch at a commit, with all that follows: the activity,
// the push event, any pipeline, and new heads for the branch's merge requests.
func (p *Project) moveBranch(branch string, to *commit, by *User) {
	from := p.branches[branch]
	push := object{"ref": branch, "ref_type": "branch", "action": "created", "commit_from": nil, "commit_to": to.SHA}
	before := githost.ZeroSHA
	if from != nil {
		before, push["action"], push["commit_from"] = from.SHA, "pushed", from.SHA
	}
	pushed := to.Since(cmp.Or(from, p.branches[githost.DefaultBranch]))
	p.branches[branch] = to
	p.git.SetRef("refs/heads/"+branch, to)
	p.activity = append(p.activity, activity{id: p.sim.nextID(), by: by, time: p.sim.now(), push: push})
	p.raise(p.pushEvent(by, branch, before, to, pushed))
	if p.settings.CI == BranchPipelines && !p.settings.LateCI {
		p.startPipeline(&Pipeline{source: "push", Ref: branch, commit: to}, by)
	}
	for _, m := range p.requests {
		if m.state == opened && m.fork == nil && m.source == branch {
			m.moveHead(to, by)
		}
	}
}

func (p *Project) tip(branch string) *commit {
	c := p.branches[branch]
	if c == nil {
		panic("gitlabsim: " + p.path() + " has no branch " + branch)
	}
	return c
}

// resolve finds a commit by id or branch, or returns nil.
func (p *Project) resolve(ref string) *commit { return cmp.Or(p.git.Commits[ref], p.branches[ref]) }

func (p *Project) path() string { return p.group.Path + "/" + p.name }

func (p *Project) webURL() string { return p.sim.URL + "/" + p.path() }

func (p *Project) role(u *User) Role { return max(p.roles[u], p.group.role(u)) }

func (p *Project) isUnder(g *Group) bool { return slices.Contains(p.group.lineage(), g) }

package githubsim

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

// DefaultBranch is every repository's default branch.
const DefaultBranch = githost.DefaultBranch

// maxPushCommits is the most that a push event lists.
const maxPushCommits = 2048

// A Repo is a repository, private unless made public.
type Repo struct {
	ID int64

	sim      *Sim
	owner    *Account
	name     string
	public   bool
	created  time.Time
	roles    map[*Account]Role
	git      *githost.Repo[*Account]
	branches map[string]*commit
	// protected and rulesets hold the checks that a branch requires, by branch
	// protection and by ruleset.
	protected map[string][]string
	rulesets  map[string][]string
	activity  []activity
	pulls     []*Pull
	queue     []*MergeGroup
	runs      []*CheckRun
}

// An activity is one move of a branch.
type activity struct {
	id                       int64
	kind, ref, before, after string
	actor                    *Account
	time                     time.Time
}

// CreateRepo makes a repository whose default branch holds the files.
func (s *Sim) CreateRepo(owner *Account, name string, files Files) *Repo {
	defer s.act()()
	r := &Repo{
		ID: s.nextID(), sim: s, owner: owner, name: name, created: s.now().Add(-24 * time.Hour),
		roles:    map[*Account]Role{},
		branches: map[string]*commit{}, protected: map[string][]string{}, rulesets: map[string][]string{},
	}
	r.git = githost.Init[*Account](filepath.Join(s.dir, fmt.Sprint(r.ID, ".git")), r.created)
	s.repos[r.ID] = r
	r.register()
	if in := r.installation(); in != nil {
		in.announceRepo("added", r)
	}
	r.moveBranch(DefaultBranch, r.git.Commit(nil, Change{By: owner, Message: "Initial commit", Files: files}), owner, "")
	return r
}

// FullName returns "owner/name".
func (r *Repo) FullName() string {
	defer r.sim.look()()
	return r.fullName()
}

// Tip returns the id of a branch's newest commit.
func (r *Repo) Tip(branch string) string {
	defer r.sim.look()()
	return r.tip(branch).SHA
}

// Grant sets someone's role in the repository.
func (r *Repo) Grant(person *Account, role Role) {
	defer r.sim.act()()
	r.roles[person] = role
}

// MakePublic lets everyone read the repository.
func (r *Repo) MakePublic() {
	defer r.sim.act()()
	r.public = true
	r.raise("repository", r.owner, object{"action": "publicized"})
}

// Protect turns on branch protection, with the checks that it requires.
func (r *Repo) Protect(branch string, checks ...string) {
	defer r.sim.act()()
	r.protected[branch] = checks
}

// AddRuleset puts a branch under a ruleset that requires these checks. With none it
// is a naming rule, which GitHub also reports as protection.
func (r *Repo) AddRuleset(branch string, checks ...string) {
	defer r.sim.act()()
	r.rulesets[branch] = checks
}

// Rename renames the repository. Its former name redirects.
func (r *Repo) Rename(name string) {
	defer r.sim.act()()
	from := r.name
	r.name = name
	r.register()
	r.raise("repository", r.owner, object{"action": "renamed", "changes": object{"repository": object{"name": object{"from": from}}}})
}

// Transfer gives the repository to another account. Its former name redirects.
func (r *Repo) Transfer(to *Account) {
	defer r.sim.act()()
	from := r.owner
	if in := r.installation(); in != nil {
		in.announceRepo("removed", r)
	}
	r.owner = to
	r.register()
	if in := r.installation(); in != nil {
		in.announceRepo("added", r)
	}
	r.raise("repository", from, object{"action": "transferred", "changes": object{"owner": object{"from": object{strings.ToLower(from.Type): from.wire()}}}})
}

// Delete deletes the repository. Apps are sent no event of that.
func (r *Repo) Delete() {
	defer r.sim.act()()
	delete(r.sim.repos, r.ID)
}

// CreateBranch starts a branch at the tip of another.
func (r *Repo) CreateBranch(name, from string) {
	defer r.sim.act()()
	r.moveBranch(name, r.tip(from), r.owner, "")
}

// Push commits a change straight to a branch, and returns the commit's id.
func (r *Repo) Push(branch string, c Change) string {
	defer r.sim.act()()
	c.By = cmp.Or(c.By, r.owner)
	next := r.git.Commit(r.tip(branch), c)
	r.moveBranch(branch, next, c.By, "")
	return next.SHA
}

// moveBranch points a branch at a commit, with all that follows: the activity,
// the push event, and new heads for the branch's pull requests. An empty kind
// of activity stands for a plain push.
func (r *Repo) moveBranch(branch string, to *commit, by *Account, kind string) {
	from, ref, before := r.branches[branch], "refs/heads/"+branch, githost.ZeroSHA
	forced := from != nil && !to.History()[from]
	switch {
	case from == nil:
		kind = "branch_creation"
	case forced:
		kind, before = "force_push", from.SHA
	default:
		kind, before = cmp.Or(kind, "push"), from.SHA
	}
	pushed := to.Since(cmp.Or(from, r.branches[DefaultBranch]))
	r.branches[branch] = to
	r.git.SetRef(ref, to)
	r.activity = append(r.activity, activity{r.sim.nextID(), kind, ref, before, to.SHA, by, r.sim.now()})
	r.raise("push", by, object{
		"ref": ref, "before": before, "after": to.SHA, "base_ref": nil,
		"created": from == nil, "deleted": false, "forced": forced,
		"compare":     r.htmlURL() + "/compare/" + before + "..." + to.SHA,
		"commits":     wireAll(pushed[:min(len(pushed), maxPushCommits)], r.wirePushed),
		"head_commit": r.wirePushed(to), "pusher": object{"name": by.Login, "email": by.Email()},
	})
	for _, p := range r.pulls {
		if p.open() && p.fork == nil && p.branch == branch {
			p.synchronize(to, by)
		}
	}
}

func (r *Repo) deleteBranch(branch string, by *Account) {
	ref, before := "refs/heads/"+branch, r.tip(branch).SHA
	delete(r.branches, branch)
	r.git.DeleteRef(ref)
	r.activity = append(r.activity, activity{r.sim.nextID(), "branch_deletion", ref, before, githost.ZeroSHA, by, r.sim.now()})
	r.raise("push", by, object{
		"ref": ref, "before": before, "after": githost.ZeroSHA, "base_ref": nil, "created": false, "deleted": true, "forced": false,
		"compare": r.htmlURL(), "commits": []object{}, "head_commit": nil, "pusher": object{"name": by.Login, "email": by.Email()},
	})
}

func (r *Repo) tip(branch string) *commit {
	c := r.branches[branch]
	if c == nil {
		panic("githubsim: " + r.fullName() + " has no branch " + branch)
	}
	return c
}

// resolve finds a commit by id, branch or pull request ref, or returns nil.
func (r *Repo) resolve(ref string) *commit {
	ref = strings.TrimPrefix(ref, "refs/")
	if p := first(r.pulls, func(p *Pull) bool { return "refs/"+ref == p.ref() }); p != nil {
		return p.head
	}
	if ref == "HEAD" {
		ref = DefaultBranch
	}
	return cmp.Or(r.git.Commits[ref], r.branches[strings.TrimPrefix(ref, "heads/")])
}

func (r *Repo) role(a *Account) Role {
	switch {
	case a == r.owner || r.owner.members[a]:
		return Admin
	case r.public:
		return max(Read, r.roles[a])
	}
	return r.roles[a]
}

func (r *Repo) register() { r.sim.repoNames[strings.ToLower(r.fullName())] = r }

// repo finds a repository by its present or a former name, or returns nil.
func (s *Sim) repo(owner, name string) *Repo {
	if r := s.repoNames[strings.ToLower(owner+"/"+name)]; r != nil {
		return s.repos[r.ID]
	}
	return nil
}

func (r *Repo) fullName() string { return r.owner.Login + "/" + r.name }
func (r *Repo) htmlURL() string  { return r.sim.URL + "/" + r.fullName() }
func (r *Repo) apiURL() string   { return r.sim.URL + apiPrefix + "/repos/" + r.fullName() }

func (r *Repo) installation() *Installation {
	return r.sim.installation(func(in *Installation) bool { return in.covers(r) })
}

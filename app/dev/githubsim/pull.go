package githubsim

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Proposal describes a pull request to open.
type Proposal struct {
	// Change is its first commit, and Change.By its author. It may hold no
	// files when Branch exists already.
	Change
	Title string
	// Base defaults to the default branch.
	Base string
	// Branch is the head branch. The default is a new one, cut from Base.
	Branch string
	// Fork puts the head branch in the author's fork.
	Fork  bool
	Draft bool
	// Stack is the final target of the native stack that it belongs to.
	Stack     string
	Assignees []*Account
}

// A Pull is a pull request.
type Pull struct {
	Number int
	Repo   *Repo

	id        int64
	author    *Account
	title     string
	assignees []*Account
	requested []*Account
	asked     []string
	draft     bool
	fork      *Repo
	forkGone  bool
	branch    string
	head      *commit
	base      string
	// baseSeen is the base's tip when it was chosen. GitHub's base.sha goes
	// stale in the same way.
	baseSeen *commit
	stack    string

	created, updated, closed time.Time
	mergedBy                 *Account
	mergeCommit              *commit
	// landedOn is the base's tip before the merge, and rebased the copies that a rebase made.
	landedOn *commit
	rebased  []*commit

	reviews        []*Review
	reviewComments []*ReviewComment
	comments       []*Comment
}

// Open opens a pull request.
func (r *Repo) Open(proposal Proposal) *Pull {
	defer r.sim.act()()
	proposal.By = cmp.Or(proposal.By, r.owner)
	number, now := len(r.pulls)+1, r.sim.now()
	p := &Pull{
		Number: number, Repo: r, id: r.sim.nextID(), author: proposal.By, created: now, updated: now,
		title:  cmp.Or(proposal.Title, proposal.Message, fmt.Sprint("Pull request ", number)),
		branch: cmp.Or(proposal.Branch, fmt.Sprint("topic/", number)),
		base:   cmp.Or(proposal.Base, DefaultBranch),
		stack:  proposal.Stack, draft: proposal.Draft, assignees: proposal.Assignees,
	}
	p.baseSeen = r.tip(p.base)
	p.head = cmp.Or(r.branches[p.branch], p.baseSeen)
	if !proposal.Empty() {
		p.head = r.git.Commit(p.head, proposal.Change)
	}
	if proposal.Fork {
		p.fork = &Repo{ID: r.sim.nextID(), sim: r.sim, owner: p.author, name: r.name, public: r.public, created: now}
	} else if r.branches[p.branch] != p.head {
		r.moveBranch(p.branch, p.head, p.author, "")
	}
	r.pulls = append(r.pulls, p)
	r.git.SetRef(p.ref(), p.head)
	p.announce("opened", p.author, object{})
	return p
}

// Head returns the id of the pull request's newest commit.
func (p *Pull) Head() string {
	defer p.Repo.sim.look()()
	return p.head.SHA
}

// MergeCommit returns the id of the commit that its merge made, once that shows.
func (p *Pull) MergeCommit() string {
	defer p.Repo.sim.look()()
	return p.mergeCommit.SHA
}

// URL returns the address of the pull request's page.
func (p *Pull) URL() string {
	defer p.Repo.sim.look()()
	return p.htmlURL()
}

// Push adds a commit, and returns its id.
func (p *Pull) Push(c Change) string {
	defer p.Repo.sim.act()()
	return p.pushOnto(p.head, c)
}

// ForcePush replaces all the commits with one on the base's tip, and returns its id.
func (p *Pull) ForcePush(c Change) string {
	defer p.Repo.sim.act()()
	return p.pushOnto(p.Repo.tip(p.base), c)
}

// Reset force-pushes a commit that the repository already holds.
func (p *Pull) Reset(by *Account, sha string) {
	defer p.Repo.sim.act()()
	p.moveHead(p.Repo.git.Commits[sha], by)
}

// UpdateBranch merges the base into the head, and returns the new head's id.
func (p *Pull) UpdateBranch(by *Account) string {
	defer p.Repo.sim.act()()
	p.moveHead(p.Repo.git.Merge(p.head, p.Repo.tip(p.base), Change{By: by, Message: "Merge branch '" + p.base + "'"}), by)
	return p.head.SHA
}

// Retarget changes the base branch, leaving the head as it is.
func (p *Pull) Retarget(base string) {
	defer p.Repo.sim.act()()
	changes := object{"base": object{"ref": object{"from": p.base}, "sha": object{"from": p.baseSeen.SHA}}}
	p.base, p.baseSeen = base, p.Repo.tip(base)
	p.announce("edited", p.author, object{"changes": changes})
}

// Retitle edits the title, which calls for no new verdict.
func (p *Pull) Retitle(title string) {
	defer p.Repo.sim.act()()
	changes := object{"title": object{"from": p.title}}
	p.title = title
	p.announce("edited", p.author, object{"changes": changes})
}

// MarkReady takes the pull request out of draft.
func (p *Pull) MarkReady() {
	defer p.Repo.sim.act()()
	p.draft = false
	p.announce("ready_for_review", p.author, object{})
}

// RequestReview asks a person or a bot for a review.
func (p *Pull) RequestReview(reviewer *Account) {
	defer p.Repo.sim.act()()
	p.requested = append(p.requested, reviewer)
	p.announce("review_requested", p.author, object{"requested_reviewer": reviewer.wire()})
}

// DeleteFork deletes the fork that the head is in. Its commits stay in the
// base repository.
func (p *Pull) DeleteFork() {
	defer p.Repo.sim.act()()
	p.forkGone = true
}

// Close closes the pull request unmerged.
func (p *Pull) Close() {
	defer p.Repo.sim.act()()
	p.closed = p.Repo.sim.now()
	p.announce("closed", p.author, object{})
}

// Reopen undoes [Pull.Close]. The head catches up with its branch.
func (p *Pull) Reopen() {
	defer p.Repo.sim.act()()
	p.closed = time.Time{}
	if p.fork == nil {
		p.head = p.Repo.tip(p.branch)
		p.Repo.git.SetRef(p.ref(), p.head)
	}
	p.announce("reopened", p.author, object{})
}

// Blocked reports whether a check that the target branch requires is missing,
// unfinished or failing on the head.
func (p *Pull) Blocked() bool {
	defer p.Repo.sim.look()()
	return p.blocked()
}

func (p *Pull) blocked() bool { return p.Repo.blocks(cmp.Or(p.stack, p.base), p.head.SHA) }

func (r *Repo) blocks(branch, sha string) bool {
	return slices.ContainsFunc(slices.Concat(r.protected[branch], r.rulesets[branch]), func(name string) bool {
		run := r.latestRun(sha, name)
		return run == nil || !run.Passed()
	})
}

func (p *Pull) pushOnto(parent *commit, c Change) string {
	c.By = cmp.Or(c.By, p.author)
	next := p.Repo.git.Commit(parent, c)
	p.moveHead(next, c.By)
	return next.SHA
}

func (p *Pull) moveHead(to *commit, by *Account) {
	if p.fork != nil {
		p.synchronize(to, by)
		return
	}
	p.Repo.moveBranch(p.branch, to, by, "")
}

func (p *Pull) synchronize(to *commit, by *Account) {
	before := p.head
	p.head = to
	p.Repo.git.SetRef(p.ref(), to)
	p.announce("synchronize", by, object{"before": before.SHA, "after": to.SHA})
}

func (p *Pull) announce(action string, sender *Account, payload object) {
	p.updated = p.Repo.sim.now()
	payload["action"], payload["number"], payload["pull_request"] = action, p.Number, p.wire()
	p.Repo.raise("pull_request", sender, payload)
}

// against returns the commit that the pull request's commits and files are
// counted from. After a merge that is no longer the base's tip.
func (p *Pull) against() *commit {
	return cmp.Or(p.landedOn, p.Repo.branches[p.base], p.baseSeen)
}

func (p *Pull) open() bool      { return p.closed.IsZero() }
func (p *Pull) ref() string     { return fmt.Sprintf("refs/pull/%d/head", p.Number) }
func (p *Pull) htmlURL() string { return fmt.Sprint(p.Repo.htmlURL(), "/pull/", p.Number) }
func (p *Pull) apiURL() string  { return fmt.Sprint(p.Repo.apiURL(), "/pulls/", p.Number) }

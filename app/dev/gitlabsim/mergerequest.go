package gitlabsim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

// A Proposal describes a merge request to open.
type Proposal struct {
	// Change is its first commit, and Change.By its author. It may hold no files
	// when Source exists already.
	Change
	Title string
	// Target defaults to the default branch, and Source to a new branch cut from it.
	Source, Target string
	// Fork puts the source branch, and its pipelines, in a project of the author's own.
	Fork bool
}

// The states of a merge request.
const (
	opened = "opened"
	closed = "closed"
	locked = "locked"
	merged = "merged"
)

// A MergeRequest is known by its IID within its project.
type MergeRequest struct {
	IID     int
	Project *Project

	id             int64
	author         *User
	title, state   string
	source, target string
	fork           *Project
	head           *commit
	// versions are the diffs that it has had, oldest first.
	versions []version
	prepared bool

	created, updated, mergedAt time.Time
	mergedBy                   *User
	mergeCommit, squashCommit  *commit

	reviewers, approvers []*User
	notes                []*Note
	responses            map[statusResponse]string
}

type version struct {
	id          int64
	start, head *commit
	created     time.Time
}

// Open opens a merge request.
func (p *Project) Open(proposal Proposal) *MergeRequest {
	defer p.sim.act()()
	proposal.By = cmp.Or(proposal.By, p.creator)
	iid := len(p.requests) + 1
	m := &MergeRequest{
		IID: iid, Project: p, id: p.sim.nextID(), author: proposal.By, state: opened, created: p.sim.now(),
		title:  cmp.Or(proposal.Title, proposal.Message, fmt.Sprint("Merge request ", iid)),
		source: cmp.Or(proposal.Source, fmt.Sprint("topic/", iid)), target: cmp.Or(proposal.Target, githost.DefaultBranch),
		prepared: !p.settings.LateDiffs, responses: map[statusResponse]string{},
	}
	head := cmp.Or(p.branches[m.source], p.tip(m.target))
	if !proposal.Empty() {
		head = p.git.Commit(head, proposal.Change)
	}
	if proposal.Fork {
		m.fork = &Project{ID: p.sim.nextID(), sim: p.sim, group: p.sim.group(m.author.Username), name: p.name, git: p.git}
	} else if p.branches[m.source] != head {
		p.moveBranch(m.source, head, m.author)
	}
	p.requests = append(p.requests, m)
	m.addVersion(head)
	m.announce("open", m.author, nil, nil)
	m.autoStartPipeline(m.author)
	return m
}

// Head returns the id of the newest commit.
func (m *MergeRequest) Head() string {
	defer m.act()()
	return m.head.SHA
}

// URL returns the address of the merge request's page.
func (m *MergeRequest) URL() string {
	defer m.act()()
	return m.webURL()
}

// Prepare ends the wait of [Settings.LateDiffs].
func (m *MergeRequest) Prepare() {
	defer m.act()()
	m.prepared = true
}

// Push adds a commit, and returns its id.
func (m *MergeRequest) Push(c Change) string {
	defer m.act()()
	return m.pushOnto(m.head, c)
}

// ForcePush replaces all the commits with one on the target's tip, and returns its id.
func (m *MergeRequest) ForcePush(c Change) string {
	defer m.act()()
	return m.pushOnto(m.Project.tip(m.target), c)
}

// UpdateBranch merges the target into the source branch.
func (m *MergeRequest) UpdateBranch(by *User) {
	defer m.act()()
	m.moveSource(m.Project.git.Merge(m.head, m.Project.tip(m.target), Change{By: by, Message: "Merge branch '" + m.target + "'"}), by)
}

// Retarget changes the target branch, and leaves the head and its pipeline as they are.
func (m *MergeRequest) Retarget(target string) {
	defer m.act()()
	changes := object{"target_branch": object{"previous": m.target, "current": target}}
	m.target = target
	m.addVersion(m.head)
	m.announce("update", m.author, nil, changes)
}

// isDraft reads the prefix by which a title marks a draft.
func isDraft(title string) bool { return strings.HasPrefix(title, "Draft:") }

// Retitle edits the title, and so whether it is a draft.
func (m *MergeRequest) Retitle(title string) {
	defer m.act()()
	changes := object{"title": object{"previous": m.title, "current": title}}
	if isDraft(title) != isDraft(m.title) {
		changes["draft"] = object{"previous": isDraft(m.title), "current": isDraft(title)}
	}
	m.title = title
	m.announce("update", m.author, nil, changes)
}

// RequestReview makes someone a reviewer.
func (m *MergeRequest) RequestReview(reviewer *User) {
	defer m.act()()
	previous := wireAll(m.reviewers, (*User).wire)
	m.reviewers = append(m.reviewers, reviewer)
	m.announce("update", m.author, nil, object{"reviewers": object{"previous": previous, "current": wireAll(m.reviewers, (*User).wire)}})
}

// Approve adds an approval. As on Free, it outlasts later pushes.
func (m *MergeRequest) Approve(by *User) {
	defer m.act()()
	m.approvers = append(m.approvers, by)
	m.addNote(Note{By: by, Body: "approved this merge request", system: true})
	m.announce("approval", by, nil, nil)
}

// Unapprove takes an approval back.
func (m *MergeRequest) Unapprove(by *User) {
	defer m.act()()
	m.approvers = filter(m.approvers, func(u *User) bool { return u != by })
	m.addNote(Note{By: by, Body: "unapproved this merge request", system: true})
	m.announce("unapproval", by, nil, nil)
}

// Close closes the merge request unmerged.
func (m *MergeRequest) Close() {
	defer m.act()()
	m.state = closed
	m.announce("close", m.author, nil, nil)
}

// Reopen undoes [MergeRequest.Close]. The head catches up with its branch.
func (m *MergeRequest) Reopen() {
	defer m.act()()
	m.state = opened
	if tip := m.Project.branches[m.source]; m.fork == nil && tip != m.head {
		m.addVersion(tip)
		defer m.autoStartPipeline(m.author)
	}
	m.announce("reopen", m.author, nil, nil)
}

// Merge makes a merge commit, and returns its id. It succeeds even when
// [MergeRequest.Blocked], as it does for a maintainer who lifts the setting for a moment.
func (m *MergeRequest) Merge(by *User) string {
	defer m.act()()
	return m.land(m.mergeInto(m.Project.tip(m.target), m.head, by), by)
}

// Squash merges as GitLab does by default with squashing on: one new commit, and a merge commit on top.
func (m *MergeRequest) Squash(by *User) string {
	defer m.act()()
	tip := m.Project.tip(m.target)
	m.squashCommit = m.Project.git.Squash(tip.MergeBase(m.head), m.head, Change{By: by, Message: m.title})
	return m.land(m.mergeInto(tip, m.squashCommit, by), by)
}

// FastForward moves the target to the head, which makes no merge commit.
func (m *MergeRequest) FastForward(by *User) string {
	defer m.act()()
	return m.land(m.head, by)
}

// Blocked reports whether the project's settings forbid a merge now.
func (m *MergeRequest) Blocked() bool {
	defer m.act()()
	return m.blocked()
}

func (m *MergeRequest) blocked() bool {
	settings, pipeline := m.Project.settings, m.headPipeline()
	isGreen := pipeline != nil && pipeline.covers(m.head) && pipeline.state() == "success"
	hasOpenThread := slices.ContainsFunc(m.notes, func(n *Note) bool { return n.Path != "" && !n.Resolved })
	awaitsCheck := slices.ContainsFunc(m.Project.statusChecks, func(check *Hook) bool { return m.response(check) != "passed" })
	switch {
	case settings.PipelinesMustSucceed && !isGreen, settings.ThreadsMustBeResolved && hasOpenThread:
		return true
	}
	return settings.StatusChecksMustSucceed && awaitsCheck
}

func (m *MergeRequest) mergeInto(base, head *commit, by *User) *commit {
	message := fmt.Sprintf("Merge branch '%s' into '%s'\n\n%s\n\nSee merge request %s!%d", m.source, m.target, m.title, m.Project.path(), m.IID)
	return m.Project.git.Merge(base, head, Change{By: by, Message: message})
}

// LagMerges has merges move their branch while the merge request stays "locked",
// as it is until GitLab has finished. The function it returns ends the lag.
func (s *Sim) LagMerges() (show func()) {
	defer s.act()()
	s.lagging = true
	return func() {
		defer s.act()()
		for _, showMerged := range s.lateMerges {
			showMerged()
		}
		s.lagging, s.lateMerges = false, nil
	}
}

func (m *MergeRequest) land(tip *commit, by *User) string {
	s := m.Project.sim
	m.state = locked
	m.Project.moveBranch(m.target, tip, by)
	showMerged := func() {
		m.state, m.mergedBy, m.mergedAt = merged, by, s.now()
		if tip != m.head {
			m.mergeCommit = tip
		}
		m.announce("merge", by, nil, nil)
	}
	if s.lagging {
		s.lateMerges = append(s.lateMerges, showMerged)
	} else {
		showMerged()
	}
	return tip.SHA
}

func (m *MergeRequest) pushOnto(parent *commit, c Change) string {
	c.By = cmp.Or(c.By, m.author)
	next := m.Project.git.Commit(parent, c)
	m.moveSource(next, c.By)
	return next.SHA
}

func (m *MergeRequest) moveSource(to *commit, by *User) {
	if m.fork != nil {
		m.moveHead(to, by)
	} else {
		m.Project.moveBranch(m.source, to, by)
	}
}

func (m *MergeRequest) moveHead(to *commit, by *User) {
	before := m.head
	m.addVersion(to)
	m.announce("update", by, object{"oldrev": before.SHA}, nil)
	m.autoStartPipeline(by)
}

func (m *MergeRequest) addVersion(head *commit) {
	p := m.Project
	m.head = head
	m.versions = append(m.versions, version{id: p.sim.nextID(), start: p.tip(m.target), head: head, created: p.sim.now()})
	p.git.SetRef(m.ref("head"), head)
}

func (m *MergeRequest) latest() version { return m.versions[len(m.versions)-1] }

func (m *MergeRequest) diff() []githost.FileDiff { return m.Project.git.Diff(m.latest().start, m.head) }

func (m *MergeRequest) ref(kind string) string {
	return fmt.Sprintf("refs/merge-requests/%d/%s", m.IID, kind)
}

func (m *MergeRequest) webURL() string {
	return fmt.Sprint(m.Project.webURL(), "/-/merge_requests/", m.IID)
}

func (m *MergeRequest) act() (finish func()) { return m.Project.sim.act() }

package gitlabsim

import (
	"cmp"
	"slices"
	"time"
)

// A Pipeline is the project's own job, unless a status made it, and the statuses posted into it.
type Pipeline struct {
	ID       int64
	SHA, Ref string

	project *Project
	request *MergeRequest
	commit  *commit
	// merges is the head that a merged result or a car was made from.
	merges *commit
	by     *User
	source string
	// job is the state of the project's own job.
	job              string
	statuses         []*Status
	created, updated time.Time
}

// A Status is an external job in a pipeline.
type Status struct {
	ID                                  int64
	Name, State, Description, TargetURL string
	By                                  *User

	pipeline *Pipeline
	created  time.Time
	// retried marks one that a later status of its name hides.
	retried bool
}

func (st *Status) isUnfinished() bool { return st.State == "pending" || st.State == "running" }

// StartPipeline runs a pipeline on the head, of the kind that the project's CI makes.
func (m *MergeRequest) StartPipeline() *Pipeline {
	defer m.act()()
	return m.startPipeline(m.author)
}

// autoStartPipeline leaves a branch's pipeline to the push that starts it.
func (m *MergeRequest) autoStartPipeline(by *User) {
	settings := m.Project.settings
	startedByPush := settings.CI == BranchPipelines && m.fork == nil
	if settings.CI != NoCI && !settings.LateCI && !startedByPush {
		m.startPipeline(by)
	}
}

func (m *MergeRequest) startPipeline(by *User) *Pipeline {
	p := m.Project
	pipeline := &Pipeline{source: "merge_request_event", Ref: m.ref("head"), commit: m.head, request: m}
	switch {
	case p.settings.CI == BranchPipelines:
		pipeline.source, pipeline.Ref, pipeline.request = "push", m.source, nil
	case p.settings.CI == MergedResults && m.fork == nil:
		pipeline.Ref, pipeline.commit, pipeline.merges = m.ref("merge"), m.mergeInto(p.tip(m.target), m.head, by), m.head
		p.git.SetRef(pipeline.Ref, pipeline.commit)
	}
	return cmp.Or(m.fork, p).startPipeline(pipeline, by)
}

func (p *Project) startPipeline(pipeline *Pipeline, by *User) *Pipeline {
	pipeline.job = "running"
	p.addPipeline(pipeline, by)
	pipeline.announce()
	if !p.settings.SlowCI {
		pipeline.change(func() { pipeline.job = "success" })
	}
	return pipeline
}

func (p *Project) addPipeline(pipeline *Pipeline, by *User) {
	now := p.sim.now()
	pipeline.ID, pipeline.SHA, pipeline.project, pipeline.by = p.sim.nextID(), pipeline.commit.SHA, p, by
	pipeline.created, pipeline.updated = now, now
	p.pipelines = append(p.pipelines, pipeline)
}

// Pipelines lists those that the merge request's page does, oldest first.
func (m *MergeRequest) Pipelines() []*Pipeline {
	defer m.act()()
	return m.pipelines()
}

func (m *MergeRequest) pipelines() []*Pipeline {
	all := filter(m.Project.pipelines, func(pipeline *Pipeline) bool { return pipeline.request == m })
	for _, pipeline := range cmp.Or(m.fork, m.Project).pipelines {
		onBranch := pipeline.Ref == m.source && slices.ContainsFunc(m.versions, func(v version) bool { return v.head == pipeline.commit })
		if onBranch || m.fork != nil {
			all = append(all, pipeline)
		}
	}
	slices.SortFunc(all, func(a, b *Pipeline) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// HeadPipeline is the one that counts for a merge, or nil.
func (m *MergeRequest) HeadPipeline() *Pipeline {
	defer m.act()()
	return m.headPipeline()
}

// headPipeline prefers a merge request's pipeline to its branch's. Until the head
// has one, it is that of an earlier head.
func (m *MergeRequest) headPipeline() *Pipeline {
	all := newestFirst(m.pipelines())
	return cmp.Or(
		find(all, func(p *Pipeline) bool { return p.covers(m.head) && p.request != nil }),
		find(all, func(p *Pipeline) bool { return p.covers(m.head) }),
		find(all, func(*Pipeline) bool { return true }),
	)
}

func (p *Pipeline) isCar() bool { return p.request != nil && p.Ref == p.request.ref("train") }

func (p *Pipeline) covers(head *commit) bool {
	return p.commit == head || p.merges != nil && p.merges == head
}

// Status returns the status of that name that the head's pipeline shows. Its State is empty if there is none.
func (m *MergeRequest) Status(name string) Status {
	defer m.act()()
	if pipeline := m.headPipeline(); pipeline != nil && pipeline.covers(m.head) {
		return pipeline.shown(name)
	}
	return Status{}
}

// Status is like [MergeRequest.Status] for any pipeline.
func (p *Pipeline) Status(name string) Status {
	defer p.project.sim.act()()
	return p.shown(name)
}

func (p *Pipeline) shown(name string) Status {
	return *cmp.Or(find(p.statuses, func(st *Status) bool { return st.Name == name && !st.retried }), &Status{})
}

// Statuses returns all that were posted on a commit or on its merged results, oldest first.
func (p *Project) Statuses(sha string) (statuses []Status) {
	defer p.sim.act()()
	for _, st := range p.statusesIn(func(pipeline *Pipeline) bool { return !pipeline.isCar() && pipeline.covers(p.git.Commits[sha]) }) {
		statuses = append(statuses, *st)
	}
	return statuses
}

func (p *Project) statusesIn(chosen func(*Pipeline) bool) (statuses []*Status) {
	for _, pipeline := range p.pipelines {
		if chosen(pipeline) {
			statuses = append(statuses, pipeline.statuses...)
		}
	}
	slices.SortFunc(statuses, func(a, b *Status) int { return cmp.Compare(a.ID, b.ID) })
	return statuses
}

// State is "running", "pending", "success", "failed" or "canceled".
func (p *Pipeline) State() string {
	defer p.project.sim.act()()
	return p.state()
}

func (p *Pipeline) state() string {
	states := []string{p.job}
	for _, st := range p.statuses {
		if !st.retried {
			states = append(states, st.State)
		}
	}
	hasEnded := slices.Contains(states, "success") || slices.Contains(states, "failed")
	if hasEnded && slices.Contains(states, "pending") {
		return "running"
	}
	for _, state := range []string{"running", "pending", "canceled", "failed"} {
		if slices.Contains(states, state) {
			return state
		}
	}
	return "success"
}

// Finish ends the project's own job with "success" or "failed".
func (p *Pipeline) Finish(state string) {
	defer p.project.sim.act()()
	p.change(func() { p.job = state })
}

// Post adds a status as someone other than the server under test.
func (p *Pipeline) Post(st Status) {
	defer p.project.sim.act()()
	p.post(st)
}

// post goes on with the sender's unfinished status of that name, or else adds one.
// It returns nil for a transition that GitLab's state machine lacks.
func (p *Pipeline) post(next Status) *Status {
	st := find(p.statuses, func(st *Status) bool { return st.Name == next.Name && st.By == next.By && st.isUnfinished() })
	if st != nil && (st.State == next.State || next.State == "pending") {
		return nil
	}
	p.change(func() {
		if st == nil {
			st = &Status{ID: p.project.sim.nextID(), Name: next.Name, By: next.By, pipeline: p, created: p.project.sim.now()}
			p.statuses = append(p.statuses, st)
		}
		st.State, st.Description, st.TargetURL = next.State, next.Description, next.TargetURL
		for _, other := range p.statuses {
			if other.Name == st.Name {
				other.retried = other != st
			}
		}
	})
	return st
}

// change raises an event if an edit alters the pipeline's state.
func (p *Pipeline) change(edit func()) {
	before := p.state()
	if edit(); p.state() != before {
		p.updated = p.project.sim.now()
		p.announce()
	}
}

// A Car is a merge request on a train, merged on top of those ahead of it.
type Car struct {
	*Pipeline
	by *User
}

// Enqueue adds the merge request to its target's train.
func (m *MergeRequest) Enqueue(by *User) *Car {
	p := m.Project
	defer m.act()()
	p.sim.require(Premium, "merge trains")
	parent := p.tip(m.target)
	for _, ahead := range p.train {
		if ahead.request.target == m.target {
			parent = ahead.commit
		}
	}
	car := &Car{Pipeline: &Pipeline{source: "merge_request_event", Ref: m.ref("train"), commit: m.carOn(parent, by), merges: m.head, request: m}, by: by}
	p.git.SetRef(car.Ref, car.commit)
	p.train = append(p.train, car)
	p.startPipeline(car.Pipeline, by)
	return car
}

func (m *MergeRequest) carOn(parent *commit, by *User) *commit {
	if !m.Project.settings.FastForward {
		return m.mergeInto(parent, m.head, by)
	}
	copies := m.Project.git.Rebase(parent, m.head, by)
	return copies[len(copies)-1]
}

// Merge moves the target branch to the car's commit.
func (c *Car) Merge() {
	defer c.request.act()()
	c.leave()
	c.request.land(c.commit, c.by)
}

// Dequeue takes the car off the train, which cancels its pipeline.
func (c *Car) Dequeue() {
	defer c.request.act()()
	c.leave()
	c.change(func() { c.job = "canceled" })
}

func (c *Car) leave() {
	c.project.train = filter(c.project.train, func(other *Car) bool { return other != c })
}

// A statusResponse is one external status check on one head.
type statusResponse struct {
	check *Hook
	head  *commit
}

// statusCheckPatience is how long an external status check may stay pending.
const statusCheckPatience = 2 * time.Minute

// StatusCheck returns "passed", "failed" or "pending" for the external status
// check of that name, or nothing if the project has none.
func (m *MergeRequest) StatusCheck(name string) string {
	defer m.act()()
	if check := find(m.Project.statusChecks, func(check *Hook) bool { return check.Name == name }); check != nil {
		return m.response(check)
	}
	return ""
}

func (m *MergeRequest) response(check *Hook) string {
	status := cmp.Or(m.responses[statusResponse{check, m.head}], "pending")
	if status == "pending" && m.Project.sim.now().Sub(m.latest().created) > statusCheckPatience {
		return "failed"
	}
	return status
}

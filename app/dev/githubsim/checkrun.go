package githubsim

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A CheckRun is a copy of a check run's state. It belongs to a commit and a
// name, not to a pull request.
type CheckRun struct {
	ID         int64
	AppID      int64
	HeadSHA    string
	Name       string
	ExternalID string
	DetailsURL string
	// Status is "queued", "in_progress" or "completed".
	Status     string
	Conclusion string

	Title, Summary, Text string
	Annotations          []Annotation
	Actions              []Action

	Started, Completed time.Time
	// Writes counts the requests that created and updated the run.
	Writes int
}

// An Annotation marks lines of a file in a check run.
type Annotation struct {
	Path        string `json:"path"`
	StartLine   int    `json:"start_line"`
	EndLine     int    `json:"end_line"`
	StartColumn int    `json:"start_column"`
	EndColumn   int    `json:"end_column"`
	Level       string `json:"annotation_level"`
	Title       string `json:"title"`
	Message     string `json:"message"`
	RawDetails  string `json:"raw_details"`
}

// An Action is a button on a check run.
type Action struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

// Done reports whether the run has a conclusion.
func (run CheckRun) Done() bool { return run.Status == "completed" }

// Passed reports whether the run meets a required check. Neutral and skipped do.
func (run CheckRun) Passed() bool {
	return run.Done() && slices.Contains([]string{"success", "neutral", "skipped"}, run.Conclusion)
}

// Checks returns all the runs on a commit, oldest first.
func (r *Repo) Checks(sha string) []CheckRun {
	defer r.sim.look()()
	return copies(r.runsOn(sha))
}

// Check returns the newest run of a name on a commit, which is the one that
// counts, or the zero CheckRun.
func (r *Repo) Check(sha, name string) CheckRun {
	defer r.sim.look()()
	if run := r.latestRun(sha, name); run != nil {
		return *run
	}
	return CheckRun{}
}

// Check is [Repo.Check] on the head.
func (p *Pull) Check(name string) CheckRun { return p.Repo.Check(p.Head(), name) }

// AwaitCheck waits until the newest run of a name on a commit is done and, if
// conclusions are given, has one of them. On failure it returns the run as it stands.
func (r *Repo) AwaitCheck(ctx context.Context, sha, name string, conclusions ...string) (CheckRun, error) {
	var run CheckRun
	err := r.sim.Await(ctx, func() bool {
		run = r.Check(sha, name)
		return run.Done() && (len(conclusions) == 0 || slices.Contains(conclusions, run.Conclusion))
	})
	if err != nil {
		err = fmt.Errorf("waiting for check %q on %.7s to conclude %v (status %q, conclusion %q, title %q): %w",
			name, sha, conclusions, run.Status, run.Conclusion, run.Title, err)
	}
	return run, err
}

// AwaitCheck is [Repo.AwaitCheck] on the head.
func (p *Pull) AwaitCheck(ctx context.Context, name string, conclusions ...string) (CheckRun, error) {
	return p.Repo.AwaitCheck(ctx, p.Head(), name, conclusions...)
}

// Press presses a button of a run. It does not look whether the run still
// shows that button, since a stale page can send one too.
func (r *Repo) Press(run CheckRun, by *Account, identifier string) {
	defer r.sim.act()()
	r.raise("check_run", by, object{
		"action": "requested_action", "check_run": r.wireRun(r.run(run.ID)), "requested_action": object{"identifier": identifier},
	})
}

// Rerun asks for one run again. The run stays as it is until the App acts.
func (r *Repo) Rerun(run CheckRun, by *Account) {
	defer r.sim.act()()
	r.raise("check_run", by, object{"action": "rerequested", "check_run": r.wireRun(r.run(run.ID))})
}

// RerunAll asks for all the App's runs on a commit again.
func (r *Repo) RerunAll(sha string, by *Account) {
	defer r.sim.act()()
	r.raise("check_suite", by, object{"action": "rerequested", "check_suite": r.wireSuite(sha, r.sim.app.ID)})
}

// ForgeCheck posts a successful run under any name as another App, which
// anyone with write access can arrange.
func (r *Repo) ForgeCheck(sha, name, externalID string) {
	defer r.sim.act()()
	const actionsAppID = 15368
	r.runs = append(r.runs, &CheckRun{
		ID: r.sim.nextID(), AppID: actionsAppID, HeadSHA: sha, Name: name, ExternalID: externalID,
		Status: "completed", Conclusion: "success", Started: r.sim.now(), Completed: r.sim.now(),
	})
}

func (r *Repo) run(id int64) *CheckRun {
	return first(r.runs, func(run *CheckRun) bool { return run.ID == id })
}

func (r *Repo) runsOn(sha string) []*CheckRun {
	return filter(r.runs, func(run *CheckRun) bool { return run.HeadSHA == sha })
}

func (r *Repo) latestRun(sha, name string) *CheckRun {
	for _, run := range slices.Backward(r.runs) {
		if run.HeadSHA == sha && run.Name == name {
			return run
		}
	}
	return nil
}

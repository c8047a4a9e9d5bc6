package merges

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
)

const policyCause = "policy change"

// rejudge has a new policy on the default branch take effect in the other
// repositories that read it. The gate sees to the branch's own pull requests.
func (r *Recorder) rejudge(ctx context.Context, m move) error {
	if !m.changesPolicy() || m.Branch != m.repo.DefaultBranch {
		return nil
	}
	dependents, err := m.repo.Dependents(ctx, m.Snapshot.Base.Policy, m.Snapshot.HeadPolicy())
	cause := fmt.Sprintf("policy %.12s", m.After)
	err = errors.Join(err, m.repo.AskForSurvey(ctx, policyCause))
	if !m.compared { // a first push, which even an evaluation that is under way has not read
		return errors.Join(err, r.revisitAll(ctx, dependents, cause))
	}
	for _, repo := range dependents {
		err = errors.Join(err, repo.AskForSurvey(ctx, policyCause), r.Gate.ReevaluateUnaware(ctx, repo, m.repo, cause))
	}
	return err
}

func (r *Recorder) revisitAll(ctx context.Context, repos []*inventory.Repo, cause string) (err error) {
	for _, repo := range repos {
		err = errors.Join(err, r.Queue.Add(ctx, revisit{Installation: repo.Installation.ID, Repo: repo.ID, Cause: cause}))
	}
	return err
}

// A revisit is the job of judging a repository again, since its policy changed elsewhere.
type revisit struct {
	Installation int64  `json:"installation"`
	Repo         int64  `json:"repo"`
	Cause        string `json:"cause"`
}

func (revisit) Kind() string { return "revisit" }

func (j revisit) InsertOpts() river.InsertOpts { return jobs.Once(jobs.Soon(j.Installation)) }

func (r *Recorder) revisit(ctx context.Context, job *river.Job[revisit]) error {
	return r.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		return errors.Join(repo.AskForSurvey(ctx, policyCause), r.Gate.Reevaluate(ctx, repo, job.Args.Cause))
	})
}

func (r *Recorder) onAccess(ctx context.Context, event forge.Event) error {
	access := event.Access
	if access.Started || access.Ended {
		return nil
	}
	names := []string{event.Installation.Account.Login + "/" + access.FormerName}
	for _, repo := range slices.Concat(access.Added, access.Removed, access.Deleted) {
		names = append(names, repo.FullName)
	}
	return r.revisitIfCentral(ctx, event.Installation.ID, names)
}

// revisitIfCentral is told of repositories that came or went. The central one
// then changes the policy of any other without a push.
func (r *Recorder) revisitIfCentral(ctx context.Context, installation int64, names []string) error {
	if !slices.ContainsFunc(names, func(name string) bool { return r.Inventory.IsCentral(installation, name) }) {
		return nil
	}
	repos, err := r.Inventory.Repos(ctx, installation)
	return errors.Join(err, r.revisitAll(ctx, repos, fmt.Sprintf("policy %.12s", rand.Text())))
}

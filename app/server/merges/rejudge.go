package merges

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/engine/policy"
)

const policyCause = "policy change"

// rejudge has a new policy on the default branch take effect in the other
// repositories that read it. The gate sees to the branch's own pull requests.
func (r *Recorder) rejudge(ctx context.Context, m move) error {
	if !m.changesPolicy() || m.Branch != m.repo.DefaultBranch {
		return nil
	}
	dependents, err := m.repo.Dependents(ctx, m.Snapshot.Base.Policy, m.Snapshot.HeadPolicy())
	return errors.Join(err, m.repo.AskForSurvey(ctx, policyCause), r.revisitAll(ctx, dependents, fmt.Sprintf("policy %.12s", m.After)))
}

func (r *Recorder) revisitAll(ctx context.Context, repos []*inventory.Repo, cause string) (err error) {
	for _, repo := range repos {
		err = errors.Join(err, r.Gate.Queue.Add(ctx, revisit{Installation: repo.Installation.ID, Repo: repo.ID, Cause: cause}))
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
	return r.Gate.Estate.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		return errors.Join(repo.AskForSurvey(ctx, policyCause), r.Gate.Reevaluate(ctx, repo, job.Args.Cause))
	})
}

type accessEvent struct {
	Added   []github.Repository `json:"repositories_added"`
	Removed []github.Repository `json:"repositories_removed"`
	Changes struct {
		Repository struct {
			Name struct {
				From string `json:"from"`
			} `json:"name"`
		} `json:"repository"`
	} `json:"changes"`
}

func (r *Recorder) onAccess(ctx context.Context, envelope webhook.Envelope, event accessEvent) error {
	var names []string
	for _, repo := range slices.Concat(event.Added, event.Removed) {
		names = append(names, repo.FullName)
	}
	if envelope.Action == "renamed" || envelope.Action == "transferred" {
		names = []string{envelope.Repository.FullName, event.Changes.Repository.Name.From}
	}
	return r.revisitIfCentral(ctx, envelope.Installation.ID, names)
}

// revisitIfCentral is told of repositories that came or went. The central one
// then changes the policy of any other without a push.
func (r *Recorder) revisitIfCentral(ctx context.Context, installation int64, names []string) error {
	if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(path.Base(name), policy.CentralRepo) }) {
		return nil
	}
	repos, err := r.Gate.Estate.Repos(ctx, installation)
	return errors.Join(err, r.revisitAll(ctx, repos, fmt.Sprintf("policy %.12s", rand.Text())))
}

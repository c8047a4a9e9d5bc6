package merges

import (
	"context"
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

// rejudge has a move take effect on the pull requests that it bears on: those
// into its branch and, for a new policy on the default branch, wherever that is read.
func (r *Recorder) rejudge(ctx context.Context, m move) error {
	if !m.changesPolicy() && !m.Forced {
		return nil
	}
	cause := fmt.Sprintf("policy %.12s", m.After)
	if err := r.Gate.Reevaluate(ctx, m.repo, m.Branch, cause); err != nil {
		return err
	}
	if !m.changesPolicy() || m.Branch != m.repo.DefaultBranch {
		return nil
	}
	dependents, err := m.repo.Dependents(ctx, m.Snapshot.Base.Policy, m.Snapshot.HeadPolicy())
	return errors.Join(err, m.repo.AskForSurvey(ctx, policyCause), r.revisitAll(ctx, dependents, cause))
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

func (j revisit) InsertOpts() river.InsertOpts { return jobs.Once(jobs.Background(j.Installation)) }

func (r *Recorder) revisit(ctx context.Context, job *river.Job[revisit]) error {
	return r.Gate.Estate.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		return errors.Join(repo.AskForSurvey(ctx, policyCause), r.Gate.Reevaluate(ctx, repo, "", job.Args.Cause))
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

// onAccess notices the central repository coming or going, which changes the
// policy of any repository without a push.
func (r *Recorder) onAccess(ctx context.Context, envelope webhook.Envelope, event accessEvent) error {
	named := slices.Concat(event.Added, event.Removed)
	if slices.Contains([]string{"renamed", "deleted", "transferred"}, envelope.Action) {
		named = []github.Repository{envelope.Repository, {FullName: event.Changes.Repository.Name.From}}
	}
	if !slices.ContainsFunc(named, func(repo github.Repository) bool {
		return strings.EqualFold(path.Base(repo.FullName), policy.CentralRepo)
	}) {
		return nil
	}
	repos, err := r.Gate.Estate.Repos(ctx, envelope.Installation.ID)
	return errors.Join(err, r.revisitAll(ctx, repos, fmt.Sprintf("policy %.12s", envelope.Key)))
}

package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/webhook"
)

// A pullRef is as much of a pull request as an event is believed about.
type pullRef struct {
	Number int `json:"number"`
	Head   struct {
		SHA string `json:"sha"`
	} `json:"head"`
	Base struct {
		Ref  string `json:"ref"`
		Repo struct {
			ID int64 `json:"id"`
		} `json:"repo"`
	} `json:"base"`
}

func (p pullRef) evaluation(envelope webhook.Envelope) Evaluation {
	return Evaluation{
		Installation: envelope.Installation.ID, Repo: envelope.Repository.ID,
		Pull: p.Number, Head: p.Head.SHA, BaseRef: p.Base.Ref,
	}
}

type pullEvent struct {
	Pull pullRef `json:"pull_request"`
	// Before is the head that a push replaced.
	Before  string `json:"before"`
	Changes struct {
		Base *struct {
			Ref struct {
				From string `json:"from"`
			} `json:"ref"`
		} `json:"base"`
	} `json:"changes"`
}

func (g *Gate) onPullRequest(ctx context.Context, envelope webhook.Envelope, event pullEvent) error {
	evaluation := event.Pull.evaluation(envelope)
	switch envelope.Action {
	case "opened", "reopened", "ready_for_review", "stacked":
	case "synchronize":
		evaluation.Was = event.Before
	case "edited": // how a new base arrives
		if event.Changes.Base == nil {
			return nil
		}
		evaluation.Was = event.Changes.Base.Ref.From
	case "closed":
		// A failed check would replace the verdict that its merge is recorded with.
		evaluation.Head = ""
	default:
		return nil
	}
	return g.Queue.Add(ctx, evaluation)
}

// A rerun is a check run or suite that someone asked for again.
type rerun struct {
	HeadSHA string    `json:"head_sha"`
	Pulls   []pullRef `json:"pull_requests"`
}

type checkRunEvent struct {
	Run rerun `json:"check_run"`
}

func (g *Gate) onCheckRun(ctx context.Context, envelope webhook.Envelope, event checkRunEvent) error {
	return g.onRerun(ctx, envelope, event.Run)
}

type checkSuiteEvent struct {
	Suite rerun `json:"check_suite"`
}

func (g *Gate) onCheckSuite(ctx context.Context, envelope webhook.Envelope, event checkSuiteEvent) error {
	return g.onRerun(ctx, envelope, event.Suite)
}

func (g *Gate) onRerun(ctx context.Context, envelope webhook.Envelope, run rerun) error {
	if envelope.Action != "rerequested" {
		return nil
	}
	evaluations, err := g.bearingOn(ctx, envelope, run)
	for _, evaluation := range evaluations {
		evaluation.Rerun = true
		err = errors.Join(err, g.Queue.Add(ctx, evaluation))
	}
	return err
}

// bearingOn starts from our own record of the commit. The event leaves out pull
// requests from a fork, and may name those into one. A merge group that has
// ended is left out, since no event would end it again.
func (g *Gate) bearingOn(ctx context.Context, envelope webhook.Envelope, run rerun) (evaluations []Evaluation, err error) {
	standings, err := g.standings(ctx, `repo_id = $1 AND head = $2 AND (open OR merge_group = '')`, envelope.Repository.ID, run.HeadSHA)
	for _, standing := range standings {
		evaluations = append(evaluations, standing.evaluation(envelope.Installation.ID))
	}
	for _, pull := range run.Pulls {
		known := slices.ContainsFunc(standings, func(s Standing) bool { return s.Pull == pull.Number })
		if into := pull.Base.Repo.ID; !known && (into == 0 || into == envelope.Repository.ID) {
			evaluations = append(evaluations, pull.evaluation(envelope))
		}
	}
	return evaluations, err
}

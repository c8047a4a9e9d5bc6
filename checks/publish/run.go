package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

const annotationsPerRequest = 50

// A Repo is a repository to publish to, as one App. Callers take turns on any
// one check or pull request.
type Repo struct {
	Client      *github.Client
	AppID       int64
	Owner, Name string
	// Commenting is called before each comment or review is created.
	Commenting func(context.Context) error
}

// A Posted is a check run of ours, as GitHub has it.
type Posted struct {
	ID             int64
	Conclusion     Conclusion
	Title, Summary string
	Ended          time.Time

	mark mark
}

// A mark is a run's external_id. An update appends annotations, so the run
// itself says which list it holds and how much of it has arrived.
type mark struct {
	annotations string
	sent        int
	check       string
}

func (m mark) String() string { return fmt.Sprintf("%s:%d:%s", m.annotations, m.sent, m.check) }

func markOf(run *github.CheckRun) mark {
	parts := strings.Split(run.GetExternalID(), ":")
	if len(parts) != 3 {
		return mark{sent: run.GetOutput().GetAnnotationsCount()}
	}
	sent, _ := strconv.Atoi(parts[1])
	return mark{annotations: parts[0], sent: sent, check: parts[2]}
}

// PostCheck brings a commit's check to be c, given its runs so far, and returns the
// id of its run. With again, it writes even if nothing differs, as the answer to a re-run.
func (r Repo) PostCheck(ctx context.Context, c Check, runs []Posted, again bool) (int64, error) {
	var last Posted
	if len(runs) > 0 {
		last = runs[len(runs)-1]
	}
	id, err := r.follow(ctx, last, c, again)
	if err != nil || c.Conclusion == Undecided {
		return id, err
	}
	// GitHub does not promise that only the newest run of a name counts.
	for _, run := range runs {
		if run.ID != id && run.Conclusion != c.Conclusion {
			if _, err := r.write(ctx, run.ID, c.request(mark{sent: run.mark.sent}, nil)); err != nil {
				return id, err
			}
		}
	}
	return id, nil
}

// ReplaceSummary changes a run's summary, and nothing else of it.
func (r Repo) ReplaceSummary(ctx context.Context, name string, run Posted, summary string) error {
	_, _, err := r.Client.Checks.UpdateCheckRun(ctx, r.Owner, r.Name, run.ID,
		github.UpdateCheckRunOptions{Name: name, Output: &github.CheckRunOutput{Title: &run.Title, Summary: &summary}})
	return err
}

// follow makes the newest run c: the last one, which may be zero, or another.
func (r Repo) follow(ctx context.Context, last Posted, c Check, again bool) (int64, error) {
	switch has := last.mark; {
	case has.check == c.Digest() && last.Conclusion == c.Conclusion && !again:
		return last.ID, nil
	case last.Conclusion != Undecided && (c.Conclusion == Undecided || len(c.Annotations)-has.sent > annotationsPerRequest):
		// A run that has ended cannot be in progress again, not even between two batches.
	case has.sent == 0, has.annotations == digest(c.Annotations) && has.sent <= len(c.Annotations):
		return r.complete(ctx, last.ID, c, has.sent)
	}
	// Nor can annotations be taken back, so other findings need another run too.
	return r.complete(ctx, 0, c, 0)
}

// Runs lists our runs of a check on a commit, oldest first.
func (r Repo) Runs(ctx context.Context, commit, name string) (ours []Posted, err error) {
	found, _, err := r.Client.Checks.ListCheckRunsForRef(ctx, r.Owner, r.Name, commit,
		&github.ListCheckRunsOptions{CheckName: &name, AppID: &r.AppID, Filter: new("all"), ListOptions: github.ListOptions{PerPage: 100}})
	if refused(err, http.StatusNotFound) {
		return nil, nil // creating the run will tell what is missing, if anything is
	} else if err != nil {
		return nil, fmt.Errorf("list check runs: %w", err)
	}
	for _, run := range found.CheckRuns {
		if output := run.GetOutput(); run.GetName() == name && r.isApp(run.App) {
			ours = append(ours, Posted{
				ID: run.GetID(), Conclusion: Conclusion(run.GetConclusion()), Title: output.GetTitle(), Summary: output.GetSummary(),
				Ended: run.GetCompletedAt().Time, mark: markOf(run),
			})
		}
	}
	slices.SortFunc(ours, func(a, b Posted) int { return cmp.Compare(a.ID, b.ID) })
	return ours, nil
}

func (r Repo) isApp(app *github.App) bool { return app.GetID() == 0 || app.GetID() == r.AppID }

// complete sends the annotations from sent onwards, and the conclusion with the last of them.
func (r Repo) complete(ctx context.Context, id int64, c Check, sent int) (int64, error) {
	annotations := digest(c.Annotations)
	for {
		batch := c.Annotations[sent:min(sent+annotationsPerRequest, len(c.Annotations))]
		sent += len(batch)
		request := c.request(mark{annotations, sent, c.Digest()}, batch)
		if sent < len(c.Annotations) {
			request.ExternalID, request.Conclusion = mark{annotations: annotations, sent: sent}.String(), Undecided
		}
		if request.Conclusion == Undecided {
			request.Status = "in_progress"
		}
		written, err := r.write(ctx, id, request)
		if refused(err, http.StatusUnprocessableEntity) && len(batch) > 0 {
			// An annotation that GitHub dislikes must not cost the verdict.
			request.Output.Annotations = nil
			written, err = r.write(ctx, id, request)
		}
		if id = written; err != nil || sent == len(c.Annotations) {
			return id, err
		}
	}
}

// A runRequest differs from go-github's in that it can send no actions, which
// is how a button is removed.
type runRequest struct {
	Name       string                   `json:"name"`
	HeadSHA    string                   `json:"head_sha,omitempty"`
	ExternalID string                   `json:"external_id"`
	DetailsURL string                   `json:"details_url,omitempty"`
	Status     string                   `json:"status"`
	Conclusion Conclusion               `json:"conclusion,omitempty"`
	Output     github.CheckRunOutput    `json:"output"`
	Actions    []*github.CheckRunAction `json:"actions"`
}

func (c Check) request(m mark, annotations []*github.CheckRunAnnotation) runRequest {
	return runRequest{
		Name: c.Name, HeadSHA: c.Head, ExternalID: m.String(), DetailsURL: c.DetailsURL,
		Status: "completed", Conclusion: c.Conclusion,
		Output:  github.CheckRunOutput{Title: &c.Title, Summary: &c.Summary, Annotations: annotations},
		Actions: append([]*github.CheckRunAction{}, c.Actions...),
	}
}

// write creates a run if id is zero, and otherwise updates that one.
func (r Repo) write(ctx context.Context, id int64, body runRequest) (int64, error) {
	method, path := http.MethodPost, fmt.Sprintf("repos/%s/%s/check-runs", r.Owner, r.Name)
	if id != 0 {
		method, path, body.HeadSHA = http.MethodPatch, fmt.Sprintf("%s/%d", path, id), ""
	}
	request, err := r.Client.NewRequest(method, path, body)
	if err != nil {
		return 0, err
	}
	run := struct{ ID int64 }{id}
	if _, err := r.Client.Do(ctx, request, &run); err != nil {
		return 0, fmt.Errorf("post the check run: %w", err)
	}
	return run.ID, nil
}

func refused(err error, status int) bool {
	refusal, ok := errors.AsType[*github.ErrorResponse](err)
	return ok && refusal.Response.StatusCode == status
}

package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

const annotationsPerRequest = 50

type checkRun struct {
	ID         int64            `json:"id"`
	Name       string           `json:"name"`
	ExternalID string           `json:"external_id"`
	DetailsURL string           `json:"details_url"`
	Conclusion forge.Conclusion `json:"conclusion"`
	Completed  time.Time        `json:"completed_at"`
	App        appRef           `json:"app"`
	Output     struct {
		Title       string `json:"title"`
		Summary     string `json:"summary"`
		Annotations int    `json:"annotations_count"`
	} `json:"output"`
}

// A mark is a run's external_id. An update appends annotations, so the run
// itself says which list it holds and how much of it has arrived.
type mark struct {
	annotations string
	sent        int
	check       string
}

func (m mark) String() string { return fmt.Sprintf("%s:%d:%s", m.annotations, m.sent, m.check) }

func (run checkRun) mark() mark {
	parts := strings.Split(run.ExternalID, ":")
	if len(parts) != 3 {
		return mark{sent: run.Output.Annotations}
	}
	sent, _ := strconv.Atoi(parts[1])
	return mark{annotations: parts[0], sent: sent, check: parts[2]}
}

func annotationsDigest(c forge.Check) string { return forge.Check{Annotations: c.Annotations}.Digest() }

// HoldCheck has nothing to do: a required check that is missing blocks a merge.
func (r *repo) HoldCheck(context.Context, forge.Check) error { return nil }

func (r *repo) PostCheck(ctx context.Context, c forge.Check, again bool) (int64, error) {
	runs, err := r.runs(ctx, c.Head, c.Name)
	if err != nil {
		return 0, err
	}
	var last checkRun
	if len(runs) > 0 {
		last = runs[len(runs)-1]
	}
	id, err := r.follow(ctx, last, c, again)
	if err != nil || c.Conclusion == forge.Undecided {
		return id, err
	}
	// GitHub does not promise that only the newest run of a name counts.
	for _, run := range runs {
		if run.ID != id && run.Conclusion != c.Conclusion {
			if _, err := r.putRun(ctx, run.ID, requestFor(c, mark{sent: run.mark().sent}, nil)); err != nil {
				return id, err
			}
		}
	}
	return id, nil
}

// follow makes the newest run c: the last one, which may be zero, or another.
func (r *repo) follow(ctx context.Context, last checkRun, c forge.Check, again bool) (int64, error) {
	has := last.mark()
	unfinished := c.Conclusion == forge.Undecided || len(c.Annotations)-has.sent > annotationsPerRequest
	switch {
	case has.check == c.Digest() && last.Conclusion == c.Conclusion && !again:
		return last.ID, nil
	case last.Conclusion != forge.Undecided && unfinished:
		// A run that has ended cannot be in progress again, not even between two batches.
	case has.sent == 0, has.annotations == annotationsDigest(c) && has.sent <= len(c.Annotations):
		return r.complete(ctx, last.ID, c, has.sent)
	}
	// Nor can annotations be taken back, so other findings need another run too.
	return r.complete(ctx, 0, c, 0)
}

// complete sends the annotations from sent onwards, and the conclusion with the last of them.
func (r *repo) complete(ctx context.Context, id int64, c forge.Check, sent int) (int64, error) {
	annotations := annotationsDigest(c)
	for {
		batch := c.Annotations[sent:min(sent+annotationsPerRequest, len(c.Annotations))]
		sent += len(batch)
		request := requestFor(c, mark{annotations, sent, c.Digest()}, batch)
		if sent < len(c.Annotations) {
			request.ExternalID, request.Conclusion = mark{annotations: annotations, sent: sent}.String(), forge.Undecided
		}
		if request.Conclusion == forge.Undecided {
			request.Status = "in_progress"
		}
		written, err := r.putRun(ctx, id, request)
		if status(err) == http.StatusUnprocessableEntity && len(batch) > 0 {
			// An annotation that GitHub dislikes must not cost the verdict.
			request.Output.Annotations = nil
			written, err = r.putRun(ctx, id, request)
		}
		if id = written; err != nil || sent == len(c.Annotations) {
			return id, err
		}
	}
}

func (r *repo) Checks(ctx context.Context, commit string) ([]forge.PostedCheck, error) {
	runs, err := r.runs(ctx, commit, "")
	return convert(runs, func(run checkRun) forge.PostedCheck {
		return forge.PostedCheck{ID: run.ID, At: run.Completed, Check: forge.Check{
			Name: run.Name, Head: commit, Conclusion: run.Conclusion, Title: run.Output.Title, Summary: run.Output.Summary, DetailsURL: run.DetailsURL,
		}}
	}), err
}

func (r *repo) ReplaceSummary(ctx context.Context, c forge.PostedCheck, summary string) error {
	_, err := r.write(ctx, http.MethodPatch, r.path("check-runs/%d", c.ID),
		gogithub.UpdateCheckRunOptions{Name: c.Name, Output: &gogithub.CheckRunOutput{Title: &c.Title, Summary: &summary}})
	return err
}

// runs lists ours on a commit, oldest first: those of one name, or all.
func (r *repo) runs(ctx context.Context, commit, name string) ([]checkRun, error) {
	query := url.Values{"app_id": {strconv.FormatInt(r.app.config.ID, 10)}, "filter": {"all"}, "per_page": {"100"}}
	if name != "" {
		query.Set("check_name", name)
	}
	found, err := get[struct {
		Runs []checkRun `json:"check_runs"`
	}](ctx, r.client, r.path("commits/%s/check-runs?%s", commit, query.Encode()))
	if errors.Is(err, forge.ErrNotFound) {
		return nil, nil // creating a run will tell what is missing, if anything is
	} else if err != nil {
		return nil, fmt.Errorf("list check runs: %w", err)
	}
	ours := slices.DeleteFunc(found.Runs, func(run checkRun) bool { return cmp.Or(name, run.Name) != run.Name || !r.isOurs(run.App) })
	slices.SortFunc(ours, func(a, b checkRun) int { return cmp.Compare(a.ID, b.ID) })
	return ours, nil
}

func (r *repo) isOurs(app appRef) bool { return app.ID == 0 || app.ID == r.app.config.ID }

// A runRequest differs from go-github's in that it can send no actions, which
// is how a button is removed.
type runRequest struct {
	Name       string                    `json:"name"`
	HeadSHA    string                    `json:"head_sha,omitempty"`
	ExternalID string                    `json:"external_id"`
	DetailsURL string                    `json:"details_url,omitempty"`
	Status     string                    `json:"status"`
	Conclusion forge.Conclusion          `json:"conclusion,omitempty"`
	Output     gogithub.CheckRunOutput   `json:"output"`
	Actions    []gogithub.CheckRunAction `json:"actions"`
}

func requestFor(c forge.Check, m mark, annotations []forge.Annotation) runRequest {
	request := runRequest{
		Name: c.Name, HeadSHA: c.Head, ExternalID: m.String(), DetailsURL: c.DetailsURL, Status: "completed", Conclusion: c.Conclusion,
		Output:  gogithub.CheckRunOutput{Title: &c.Title, Summary: &c.Summary},
		Actions: []gogithub.CheckRunAction{},
	}
	for _, a := range annotations {
		request.Output.Annotations = append(request.Output.Annotations, &gogithub.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.Line, EndLine: &a.EndLine, AnnotationLevel: &a.Level, Title: &a.Title, Message: &a.Message,
		})
	}
	if b := c.Button; b != nil {
		request.Actions = append(request.Actions, gogithub.CheckRunAction{Label: "Accept", Description: b.Description, Identifier: identifierOf(*b)})
	}
	return request
}

func identifierOf(b forge.Button) string { return fmt.Sprintf("%s-%d", b.Name, b.Verdict) }

func parseIdentifier(identifier string) (b forge.Button, ok bool) {
	name, digits, _ := strings.Cut(identifier, "-")
	verdict, err := strconv.ParseInt(digits, 10, 64)
	return forge.Button{Name: name, Verdict: verdict}, err == nil && verdict > 0
}

// putRun creates a run if id is zero, and otherwise updates that one.
func (r *repo) putRun(ctx context.Context, id int64, body runRequest) (int64, error) {
	method, path := http.MethodPost, r.path("check-runs")
	if id != 0 {
		method, path, body.HeadSHA = http.MethodPatch, r.path("check-runs/%d", id), ""
	}
	written, err := r.write(ctx, method, path, body)
	if err != nil {
		return 0, fmt.Errorf("post the check run: %w", err)
	}
	return cmp.Or(written, id), nil
}

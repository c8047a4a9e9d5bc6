package githubsim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"
)

const (
	// maxOutputBytes is documented as characters, and counted in bytes.
	maxOutputBytes     = 65535
	maxAnnotations     = 50 // in one request
	maxAnnotationBytes = 64 << 10
	maxAnnotationTitle = 255
	maxActions         = 3
)

// A runEdit is the body of a request to create or update a check run.
type runEdit struct {
	Name       string `json:"name"`
	HeadSHA    string `json:"head_sha"`
	DetailsURL string `json:"details_url"`
	ExternalID string `json:"external_id"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`
	Output     *struct {
		Title       *string      `json:"title"`
		Summary     *string      `json:"summary"`
		Text        string       `json:"text"`
		Annotations []Annotation `json:"annotations"`
	} `json:"output"`
	// Actions is nil when left out, which keeps the buttons.
	Actions []Action `json:"actions"`
}

func createRun(c *request) reply {
	edit, refused := c.runEdit()
	switch {
	case refused != nil:
		return *refused
	case edit.Name == "":
		return invalid(`"name" wasn't supplied.`)
	case c.repo.git.Commits[edit.HeadSHA] == nil:
		return noCommit(edit.HeadSHA)
	}
	run := &CheckRun{ID: c.sim.nextID(), AppID: c.sim.app.ID, HeadSHA: edit.HeadSHA, Status: "queued", Started: c.sim.now()}
	edit.apply(run, c.sim.now())
	c.repo.runs = append(c.repo.runs, run)
	return created(c.repo.wireRun(run))
}

func updateRun(c *request) reply {
	edit, refused := c.runEdit()
	run := c.repo.run(c.id("check_run_id"))
	switch {
	case refused != nil:
		return *refused
	case run == nil:
		return notFound()
	case run.AppID != c.sim.app.ID:
		return refusal(http.StatusForbidden, "Invalid app_id: a check run can only be modified by the GitHub App which created it")
	}
	edit.apply(run, c.sim.now())
	return ok(c.repo.wireRun(run))
}

func (c *request) runEdit() (edit runEdit, refused *reply) {
	if refused := c.decode(&edit); refused != nil {
		return edit, refused
	}
	if problem := cmp.Or(edit.stateProblem(), edit.outputProblem(), edit.actionsProblem()); problem != "" {
		return edit, new(invalid(problem))
	}
	return edit, nil
}

func (e runEdit) stateProblem() string {
	switch {
	case !slices.Contains([]string{"", "queued", "in_progress", "completed"}, e.Status):
		return e.Status + " is not a status that an App may set."
	case !slices.Contains([]string{"", "action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"}, e.Conclusion):
		return e.Conclusion + " is not a conclusion that an App may set."
	case e.Status == "completed" && e.Conclusion == "":
		return `"conclusion" wasn't supplied.`
	}
	return ""
}

func (e runEdit) outputProblem() string {
	out := e.Output
	switch {
	case out == nil:
		return ""
	case out.Title == nil || out.Summary == nil:
		return `"title" and "summary" must be supplied.`
	case len(*out.Summary) > maxOutputBytes || utf8.RuneCountInString(out.Text) > maxOutputBytes:
		return fmt.Sprintf("Only %d characters are allowed.", maxOutputBytes)
	case len(out.Annotations) > maxAnnotations:
		return fmt.Sprintf("No more than %d items are allowed; %d were supplied.", maxAnnotations, len(out.Annotations))
	}
	for _, a := range out.Annotations {
		if problem := a.problem(); problem != "" {
			return problem
		}
	}
	return ""
}

func (a Annotation) problem() string {
	switch {
	case a.Path == "" || a.Message == "":
		return `An annotation needs "path" and "message".`
	case a.StartLine < 1 || a.EndLine < a.StartLine:
		return "An annotation's lines count from 1, and end_line may not precede start_line."
	case a.StartLine != a.EndLine && a.StartColumn+a.EndColumn > 0:
		return "Columns are allowed only on a single line."
	case !slices.Contains([]string{"notice", "warning", "failure"}, a.Level):
		return a.Level + " is not an annotation level."
	case len(a.Message) > maxAnnotationBytes || len(a.RawDetails) > maxAnnotationBytes || utf8.RuneCountInString(a.Title) > maxAnnotationTitle:
		return "An annotation's text is too long."
	}
	return ""
}

func (e runEdit) actionsProblem() string {
	if len(e.Actions) > maxActions {
		return fmt.Sprintf("No more than %d actions are allowed.", maxActions)
	}
	fits := func(text string, limit int) bool { return text != "" && utf8.RuneCountInString(text) <= limit }
	for _, a := range e.Actions {
		if !fits(a.Label, 20) || !fits(a.Description, 40) || !fits(a.Identifier, 20) {
			return "An action needs a label of up to 20 characters, a description of up to 40 and an identifier of up to 20."
		}
	}
	return ""
}

func (e runEdit) apply(run *CheckRun, now time.Time) {
	run.Writes++
	run.Name = cmp.Or(e.Name, run.Name)
	run.DetailsURL, run.ExternalID = cmp.Or(e.DetailsURL, run.DetailsURL), cmp.Or(e.ExternalID, run.ExternalID)
	switch {
	case e.Conclusion != "":
		run.Status, run.Conclusion, run.Completed = "completed", e.Conclusion, now
	case e.Status != "" && !run.Done():
		run.Status = e.Status
	}
	if out := e.Output; out != nil {
		run.Title, run.Summary, run.Text = *out.Title, *out.Summary, out.Text
		// Annotations are only ever appended, so a retried update doubles them.
		run.Annotations = slices.Concat(run.Annotations, out.Annotations)
	}
	if e.Actions != nil {
		run.Actions = e.Actions
	}
}

func listRuns(c *request) reply {
	found := c.repo.resolve(c.PathValue("ref"))
	if found == nil {
		return noCommit(c.PathValue("ref"))
	}
	matches := func(param string, value any) bool { return c.query(param) == "" || c.query(param) == fmt.Sprint(value) }
	var runs []*CheckRun
	for _, run := range slices.Backward(c.repo.runsOn(found.SHA)) {
		superseded := slices.ContainsFunc(runs, func(newer *CheckRun) bool { return newer.Name == run.Name && newer.AppID == run.AppID })
		if matches("check_name", run.Name) && matches("app_id", run.AppID) && (!superseded || c.query("filter") == "all") {
			runs = append(runs, run)
		}
	}
	runs = filter(runs, func(run *CheckRun) bool { return matches("status", run.Status) })
	return ok(object{"total_count": len(runs), "check_runs": page(c, runs, c.repo.wireRun)})
}

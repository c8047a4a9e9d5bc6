package gitlabsim

import (
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"
)

// maxStatusText is the length of a status's description and of its address.
const maxStatusText = 255

// needingCI refuses a request in a project that has turned CI/CD off.
func needingCI(handle func(*request) reply) func(*request) reply {
	return func(c *request) reply {
		if c.project.settings.CIDisabled {
			return refusal(http.StatusForbidden, "403 Forbidden")
		}
		return handle(c)
	}
}

func listStatuses(c *request) reply {
	if c.project.resolve(c.PathValue("sha")) == nil {
		return notFound
	}
	onCommit := c.project.statusesIn(func(p *Pipeline) bool { return p.SHA == c.PathValue("sha") })
	return page(c, filter(onCommit, func(st *Status) bool {
		shown := !st.retried || c.text("all") == "true"
		return shown && c.wants("name", st.Name) && c.wants("pipeline_id", fmt.Sprint(st.pipeline.ID))
	}), (*Status).wire)
}

func postStatus(c *request) reply {
	next := Status{Name: c.text("name"), State: c.text("state"), Description: c.text("description"), TargetURL: c.text("target_url"), By: c.token.user}
	switch {
	case !slices.Contains([]string{"pending", "running", "success", "failed", "canceled", "skipped"}, next.State):
		return refusal(http.StatusBadRequest, "state does not have a valid value")
	case utf8.RuneCountInString(next.Description) > maxStatusText, utf8.RuneCountInString(next.TargetURL) > maxStatusText:
		return refusal(http.StatusBadRequest, "is too long (maximum is 255 characters)")
	}
	pipeline := c.pipelineForStatus()
	if pipeline == nil {
		return notFound
	}
	if st := pipeline.post(next); st != nil {
		return created(st.wire())
	}
	return refusal(http.StatusBadRequest, "Cannot transition status")
}

// pipelineForStatus is the one that is named, else the newest for the commit and ref, else a new one.
func (c *request) pipelineForStatus() *Pipeline {
	p, id, ref := c.project, c.number("pipeline_id"), c.text("ref")
	at := p.git.Commits[c.PathValue("sha")]
	found := find(newestFirst(p.pipelines), func(pipeline *Pipeline) bool {
		return pipeline.commit == at && c.wants("ref", pipeline.Ref) && (id == 0 || pipeline.ID == id)
	})
	if found != nil || at == nil || id != 0 {
		return found
	}
	for branch, tip := range p.branches {
		if ref == "" && tip.History()[at] {
			ref = branch
		}
	}
	if ref == "" {
		return nil
	}
	external := &Pipeline{source: "external", Ref: ref, commit: at}
	p.addPipeline(external, c.token.user)
	return external
}

func listPipelines(c *request) reply {
	since, _ := time.Parse(time.RFC3339, c.text("updated_after"))
	return page(c, filter(newestFirst(c.project.pipelines), func(p *Pipeline) bool {
		return c.wants("sha", p.SHA) && c.wants("ref", p.Ref) && p.updated.After(since)
	}), (*Pipeline).wire)
}

func addStatusCheck(c *request) reply {
	if slices.ContainsFunc(c.project.statusChecks, func(check *Hook) bool { return check.Name == c.text("name") }) {
		return refusal(http.StatusUnprocessableEntity, "Name is already taken")
	}
	check := &Hook{id: c.sim.nextID(), isStatusCheck: true, Name: c.text("name"), URL: c.text("external_url"), Token: c.text("shared_secret")}
	c.project.statusChecks = append(c.project.statusChecks, check)
	return created(wireStatusCheck(check))
}

func editStatusCheck(c *request) reply {
	check := c.named(c.project.statusChecks)
	if check == nil {
		return notFound
	}
	check.URL, check.Token = c.text("external_url"), c.text("shared_secret")
	return ok(wireStatusCheck(check))
}

func listResponses(c *request) reply {
	return page(c, c.project.statusChecks, func(check *Hook) object {
		return object{"id": check.id, "name": check.Name, "external_url": check.URL, "status": c.mr.response(check)}
	})
}

func postResponse(c *request) reply {
	check := find(c.project.statusChecks, func(check *Hook) bool { return check.id == c.number("external_status_check_id") })
	switch {
	case check == nil:
		return notFound
	case !slices.Contains([]string{"passed", "failed", "pending"}, c.text("status")):
		return refusal(http.StatusBadRequest, "status does not have a valid value")
	case c.text("sha") != c.mr.head.SHA:
		return refusal(http.StatusConflict, "SHA does not match HEAD of source branch")
	}
	c.mr.responses[statusResponse{check, c.mr.head}] = c.text("status")
	return created(object{"id": c.sim.nextID()})
}

package gitlabsim

import (
	"cmp"
	"maps"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

// hookTime is the form that most times have in a webhook, unlike the API's.
func hookTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 MST") }

func (p *Project) wireHook() object {
	level := 0
	if p.settings.Public {
		level = 20
	}
	return object{
		"id": p.ID, "name": p.name, "path_with_namespace": p.path(), "default_branch": githost.DefaultBranch,
		"web_url": p.webURL(), "git_http_url": p.webURL() + ".git", "visibility_level": level,
	}
}

func hookCommit(c *commit) object {
	return object{"id": c.SHA, "message": c.Message, "timestamp": stamp(c.Time), "author": object{"name": c.Author.Username, "email": c.Author.Email()}}
}

// maxPushCommits is the most that a push event lists.
const maxPushCommits = 20

func (p *Project) pushEvent(by *User, branch, before string, after *commit, pushed []*commit) object {
	return object{
		"object_kind": "push", "ref": "refs/heads/" + branch, "before": before, "after": after.SHA, "checkout_sha": after.SHA,
		"user_id": by.ID, "user_username": by.Username, "user_name": by.Username, "project_id": p.ID, "project": p.wireHook(),
		"commits": wireAll(pushed[max(len(pushed)-maxPushCommits, 0):], hookCommit), "total_commits_count": len(pushed),
	}
}

func (m *MergeRequest) wireHook() object {
	return object{
		"id": m.id, "iid": m.IID, "title": m.title, "state": m.state, "author_id": m.author.ID, "url": m.webURL(),
		"source_branch": m.source, "source_project_id": cmp.Or(m.fork, m.Project).ID,
		"target_branch": m.target, "target_project_id": m.Project.ID,
		"last_commit": hookCommit(m.head), "created_at": hookTime(m.created), "updated_at": hookTime(m.updated),
	}
}

func (m *MergeRequest) announce(action string, by *User, more, changes object) {
	m.updated = m.Project.sim.now()
	attributes := m.wireHook()
	attributes["action"] = action
	maps.Copy(attributes, more)
	payload := object{"object_kind": "merge_request", "user": by.wire(), "object_attributes": attributes, "changes": object{}}
	if changes != nil {
		payload["changes"] = changes
	}
	m.Project.raise(payload)
	m.Project.askStatusChecks(payload)
}

func (m *MergeRequest) noteEvent(action string, by *User, n *Note) object {
	return object{
		"object_kind": "note", "user": by.wire(), "merge_request": m.wireHook(),
		"object_attributes": object{
			"id": n.ID, "action": action, "note": n.Body, "noteable_type": "MergeRequest", "author_id": n.By.ID,
			"system": false, "created_at": hookTime(n.created), "updated_at": hookTime(n.updated),
		},
	}
}

// announce names the source branch as the ref of a merge request's pipeline, as
// GitLab's webhook does. Only the API shows which kind it is.
func (p *Pipeline) announce() {
	attributes := object{"id": p.ID, "ref": p.Ref, "sha": p.SHA, "tag": false, "source": p.source, "status": p.state(), "created_at": hookTime(p.created)}
	payload := object{"object_kind": "pipeline", "user": p.by.wire(), "object_attributes": attributes, "merge_request": nil}
	if p.request != nil {
		attributes["ref"], payload["merge_request"] = p.request.source, p.request.wireHook()
	}
	p.project.raise(payload)
}

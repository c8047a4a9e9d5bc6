package gitlabsim

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

// An object is what the API or a webhook sends as JSON.
type object = map[string]any

func wireAll[T any](items []T, wire func(T) object) []object {
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i] = wire(item)
	}
	return objects
}

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

func shaOf(c *commit) any {
	if c == nil {
		return nil
	}
	return c.SHA
}

// wire does not say whether the user is a bot. Only their own page does.
func (u *User) wire() object {
	if u == nil {
		return nil
	}
	return object{"id": u.ID, "username": u.Username, "name": u.Username, "state": "active"}
}

func (u *User) wireFull() object {
	full := u.wire()
	full["bot"], full["public_email"] = u.Bot, ""
	return full
}

func (g *Group) wire() object {
	out := object{"id": g.ID, "path": path.Base(g.Path), "full_path": g.Path, "kind": "group", "parent_id": nil}
	if g.parent != nil {
		out["parent_id"] = g.parent.ID
	}
	return out
}

func (p *Project) wire() object {
	visibility := "private"
	if p.settings.Public {
		visibility = "public"
	}
	out := object{
		"id": p.ID, "path": p.name, "path_with_namespace": p.path(), "namespace": p.group.wire(), "default_branch": githost.DefaultBranch,
		"web_url": p.webURL(), "http_url_to_repo": p.webURL() + ".git", "visibility": visibility, "archived": p.settings.Archived,
		"ci_config_path": "", "builds_access_level": "enabled",
		"only_allow_merge_if_pipeline_succeeds":            p.settings.PipelinesMustSucceed,
		"allow_merge_on_skipped_pipeline":                  p.settings.SkippedPipelinesSucceed,
		"only_allow_merge_if_all_discussions_are_resolved": p.settings.ThreadsMustBeResolved,
	}
	if p.settings.CIDisabled {
		out["builds_access_level"] = "disabled"
	}
	if p.sim.options.Tier >= Ultimate {
		out["only_allow_merge_if_all_status_checks_passed"] = p.settings.StatusChecksMustSucceed
	}
	return out
}

func wireCommit(c *commit) object {
	parents := []string{}
	for _, parent := range c.Parents {
		parents = append(parents, parent.SHA)
	}
	return object{
		"id": c.SHA, "parent_ids": parents, "message": c.Message, "created_at": stamp(c.Time),
		"author_name": c.Author.Username, "author_email": c.Author.Email(),
		"committer_name": c.Committer.Username, "committer_email": c.Committer.Email(),
	}
}

// wireListed has no pipeline, and no diff_refs.
func (m *MergeRequest) wireListed() object {
	return object{
		"id": m.id, "iid": m.IID, "project_id": m.Project.ID, "title": m.title, "draft": isDraft(m.title), "state": m.state, "web_url": m.webURL(),
		"author": m.author.wire(), "assignees": []object{}, "reviewers": wireAll(m.reviewers, (*User).wire),
		"source_branch": m.source, "source_project_id": cmp.Or(m.fork, m.Project).ID,
		"target_branch": m.target, "target_project_id": m.Project.ID, "sha": m.head.SHA, "user_notes_count": m.userNotes(),
		"created_at": stamp(m.created), "updated_at": stamp(m.updated), "merged_at": stamp(m.mergedAt),
		"merge_user": m.mergedBy.wire(), "merge_commit_sha": shaOf(m.mergeCommit), "squash_commit_sha": shaOf(m.squashCommit),
	}
}

func (m *MergeRequest) wire() object {
	out := m.wireListed()
	out["head_pipeline"], out["diff_refs"] = nil, nil
	if pipeline := m.headPipeline(); pipeline != nil {
		out["head_pipeline"] = pipeline.wire()
	}
	if m.prepared {
		out["diff_refs"] = m.latest().refs()
	}
	return out
}

func (v version) refs() object {
	return object{"base_sha": v.start.MergeBase(v.head).SHA, "start_sha": v.start.SHA, "head_sha": v.head.SHA}
}

func (v version) wire() object {
	return object{
		"id": v.id, "created_at": stamp(v.created),
		"base_commit_sha": v.start.MergeBase(v.head).SHA, "start_commit_sha": v.start.SHA, "head_commit_sha": v.head.SHA,
	}
}

// maxPatchBytes is the size past which GitLab.com shows no patch.
const maxPatchBytes = 200 << 10

func wireDiff(f githost.FileDiff) object {
	out := object{
		"old_path": cmp.Or(f.Previous, f.Path), "new_path": f.Path, "diff": "", "too_large": len(f.Patch) > maxPatchBytes,
		"new_file": f.Status == "added", "deleted_file": f.Status == "removed", "renamed_file": f.Status == "renamed",
	}
	if f.Patch != "" && len(f.Patch) <= maxPatchBytes {
		out["diff"] = f.Patch + "\n"
	}
	return out
}

func (p *Pipeline) wire() object {
	return object{
		"id": p.ID, "project_id": p.project.ID, "sha": p.SHA, "ref": p.Ref, "source": p.source, "status": p.state(),
		"created_at": stamp(p.created), "updated_at": stamp(p.updated),
	}
}

func (c *Car) wireCar() object {
	return object{"id": c.ID, "merge_request": c.request.wireListed(), "pipeline": c.wire(), "target_branch": c.request.target, "status": "fresh"}
}

func (st *Status) wire() object {
	return object{
		"id": st.ID, "name": st.Name, "status": st.State, "description": st.Description, "target_url": st.TargetURL,
		"sha": st.pipeline.SHA, "ref": st.pipeline.Ref, "pipeline_id": st.pipeline.ID, "author": st.By.wire(), "created_at": stamp(st.created),
	}
}

func (n *Note) wire() object {
	out := object{
		"id": n.ID, "type": nil, "body": n.Body, "author": n.By.wire(), "system": n.system, "noteable_type": "MergeRequest",
		"created_at": stamp(n.created), "updated_at": stamp(n.updated), "resolvable": n.Path != "",
	}
	if n.Path != "" {
		position := object{"position_type": "text", "old_path": n.Path, "new_path": n.Path, "old_line": lineOrNull(n.OldLine), "new_line": lineOrNull(n.Line)}
		maps.Copy(position, n.version.refs())
		out["type"], out["position"], out["resolved"] = "DiffNote", position, n.Resolved
	}
	return out
}

func lineOrNull(line int) any {
	if line == 0 {
		return nil
	}
	return line
}

func (n *Note) wireDiscussion() object {
	return object{"id": n.discussionID(), "individual_note": n.Path == "", "notes": []object{n.wire()}}
}

func (a activity) wire() object {
	out := object{"id": a.id, "author": a.by.wire(), "author_id": a.by.ID, "author_username": a.by.Username, "created_at": stamp(a.time)}
	if a.push != nil {
		out["action_name"], out["push_data"] = "pushed to", a.push
		return out
	}
	note := a.note.wire()
	note["noteable_iid"] = a.request.IID
	out["action_name"], out["target_type"], out["note"] = "commented on", "Note", note
	return out
}

// hookFlags are the API's names for the kinds of event.
var hookFlags = map[string]string{"push": "push_events", "merge_request": "merge_requests_events", "note": "note_events", "pipeline": "pipeline_events"}

func (s *Sim) wireHook(h *Hook) object {
	out := object{"id": h.id, "name": h.Name, "url": h.URL, "alert_status": h.alertStatus(s.now())}
	for kind, flag := range hookFlags {
		out[flag] = slices.Contains(h.Kinds, kind)
	}
	if s.options.SigningTokens {
		out["token_present"], out["signing_token_present"] = h.Token != "", h.SigningToken != ""
	}
	return out
}

func wireStatusCheck(check *Hook) object {
	return object{"id": check.id, "name": check.Name, "external_url": check.URL, "hmac": check.Token != "", "protected_branches": []object{}}
}

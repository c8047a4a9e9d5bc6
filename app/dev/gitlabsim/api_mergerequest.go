package gitlabsim

import (
	"cmp"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

const maxNoteLength = 1_000_000

func listRequests(c *request) reply {
	requests := filter(newestFirst(c.project.requests), func(m *MergeRequest) bool {
		return c.wants("state", m.state) && c.wants("target_branch", m.target)
	})
	if c.text("order_by") == "updated_at" {
		slices.SortStableFunc(requests, func(a, b *MergeRequest) int { return b.updated.Compare(a.updated) })
	}
	return page(c, requests, (*MergeRequest).wireListed)
}

func (m *MergeRequest) commits() []*commit { return m.head.Since(m.latest().start) }

func listRequestsWith(c *request) reply {
	at := c.project.git.Commits[c.PathValue("sha")]
	if at == nil {
		return notFound
	}
	return page(c, filter(c.project.requests, func(m *MergeRequest) bool {
		return m.mergeCommit == at || m.squashCommit == at || slices.Contains(m.commits(), at)
	}), (*MergeRequest).wireListed)
}

func listDiffs(c *request) reply {
	if !c.mr.prepared {
		return ok([]object{})
	}
	return page(c, c.mr.diff(), wireDiff)
}

func getApprovals(c *request) reply {
	return ok(object{"approved_by": wireAll(c.mr.approvers, func(u *User) object { return object{"user": u.wire()} })})
}

func getNote(c *request) reply {
	if n := c.mr.note(c.number("note")); n != nil {
		return ok(n.wire())
	}
	return notFound
}

func postNote(c *request) reply { return c.addNote(Note{}, (*Note).wire) }

func (c *request) addNote(n Note, wire func(*Note) object) reply {
	n.By, n.Body = c.token.user, c.text("body")
	switch {
	case n.Body == "" || utf8.RuneCountInString(n.Body) > maxNoteLength:
		return refusal(http.StatusBadRequest, "Note is missing or too long")
	case !c.sim.spend("notes", n.By.ID, c.sim.options.NoteLimit):
		return c.tooMany()
	}
	return created(wire(c.mr.addNote(n)))
}

func editNote(c *request) reply {
	n := c.mr.note(c.number("note"))
	switch {
	case n == nil:
		return notFound
	case n.By != c.token.user:
		return refusal(http.StatusForbidden, "")
	case c.body["resolved"] != nil:
		return refusal(http.StatusBadRequest, "body, resolved are mutually exclusive")
	}
	c.mr.editNote(n, n.By, c.text("body"))
	return ok(n.wire())
}

func deleteNote(c *request) reply {
	n := c.mr.note(c.number("note"))
	if n == nil {
		return notFound
	}
	c.mr.notes = filter(c.mr.notes, func(other *Note) bool { return other != n })
	c.project.activity = filter(c.project.activity, func(a activity) bool { return a.note != n })
	return reply{status: http.StatusNoContent}
}

// postDiscussion refuses commits other than the latest version's, which GitLab
// may accept and then show broken.
func postDiscussion(c *request) reply {
	fields, _ := c.body["position"].(object)
	position := &request{Request: c.Request, body: fields}
	for name, sha := range c.mr.latest().refs() {
		if position.text(name) != sha || !c.mr.prepared {
			return refusal(http.StatusBadRequest, "position is incomplete")
		}
	}
	n := Note{Path: position.text("new_path"), Line: int(position.number("new_line")), OldLine: int(position.number("old_line"))}
	shown := slices.ContainsFunc(c.mr.diff(), func(f githost.FileDiff) bool {
		isFile := f.Path == n.Path && cmp.Or(f.Previous, f.Path) == position.text("old_path")
		return isFile && slices.ContainsFunc(f.Lines(), func(line githost.Line) bool { return line.New == n.Line && line.Old == n.OldLine })
	})
	if !shown || position.text("position_type") != "text" {
		return refusal(http.StatusBadRequest, `Note {:line_code=>["can't be blank", "must be a valid line code"]}`)
	}
	return c.addNote(n, (*Note).wireDiscussion)
}

func resolveDiscussion(c *request) reply {
	n := find(c.mr.notes, func(n *Note) bool { return n.discussionID() == c.PathValue("discussion") })
	if n == nil {
		return notFound
	}
	if n.Path == "" {
		return refusal(http.StatusForbidden, "")
	}
	n.Resolved = c.body["resolved"] == true
	return ok(n.wireDiscussion())
}

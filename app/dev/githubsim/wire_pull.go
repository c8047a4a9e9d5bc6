package githubsim

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"
)

func (p *Pull) state() string {
	if p.open() {
		return "open"
	}
	return "closed"
}

func (p *Pull) headLabel() string { return cmp.Or(p.fork, p.Repo).owner.Login + ":" + p.branch }

// wireListed is a pull request as lists have it: without "merged" or counts.
func (p *Pull) wireListed() object {
	r, source, self := p.Repo, cmp.Or(p.fork, p.Repo), p.apiURL()
	head := object{"label": p.headLabel(), "ref": p.branch, "sha": p.head.SHA, "user": source.owner.wire(), "repo": source.wire()}
	if p.forkGone {
		head["repo"] = nil
	}
	out := withLinks(object{
		"id": p.id, "node_id": nodeID("PR", p.id), "number": p.Number, "url": self, "html_url": p.htmlURL(),
		"state": p.state(), "draft": p.draft, "locked": false, "title": p.title, "body": nil,
		"user": p.author.wire(), "author_association": r.association(p.author),
		"assignee": nil, "assignees": wireAll(p.assignees, (*Account).wire),
		"requested_reviewers": wireAll(p.requested, (*Account).wire), "requested_teams": []object{},
		"labels": []object{}, "milestone": nil, "auto_merge": nil, "head": head,
		"base":       object{"label": r.owner.Login + ":" + p.base, "ref": p.base, "sha": p.baseSeen.SHA, "user": r.owner.wire(), "repo": r.wire()},
		"created_at": stamp(p.created), "updated_at": stamp(p.updated), "closed_at": stamp(p.closed),
		"merged_at": nil, "merge_commit_sha": nil,
		"_links": hrefs(self, "self html issue comments commits statuses review_comments review_comment"),
	}, self, "comments commits diff patch issue review_comment review_comments statuses")
	if len(p.assignees) > 0 {
		out["assignee"] = p.assignees[0].wire()
	}
	if p.mergeCommit != nil {
		out["merged_at"], out["merge_commit_sha"] = stamp(p.closed), p.mergeCommit.SHA
	}
	if p.stack != "" {
		out["stack"] = object{"base": object{"ref": p.stack, "sha": r.tip(p.stack).SHA}}
	}
	return out
}

func (p *Pull) wire() object {
	out, files := p.wireListed(), p.Repo.git.Diff(p.against(), p.head)
	var additions, deletions int
	for _, f := range files {
		additions, deletions = additions+f.Additions, deletions+f.Deletions
	}
	out["additions"], out["deletions"], out["changed_files"] = additions, deletions, len(files)
	out["commits"], out["comments"], out["review_comments"] = len(p.head.Since(p.against())), len(p.comments), len(p.reviewComments)
	out["merged"], out["merged_by"], out["maintainer_can_modify"] = p.mergeCommit != nil, p.mergedBy.wire(), false
	out["mergeable"], out["mergeable_state"] = true, "clean"
	if p.blocked() {
		out["mergeable_state"] = "blocked"
	}
	return out
}

func hrefs(href, names string) object {
	links := object{}
	for name := range strings.FieldsSeq(names) {
		links[name] = object{"href": href}
	}
	return links
}

func (r *Repo) association(a *Account) string {
	switch {
	case a == r.owner:
		return "OWNER"
	case r.roles[a] > NoAccess || r.role(a) == Admin:
		return "COLLABORATOR"
	}
	return "NONE"
}

func (p *Pull) wireReview(review *Review) object {
	link := fmt.Sprint(p.htmlURL(), "#pullrequestreview-", review.ID)
	return object{
		"id": review.ID, "node_id": nodeID("PRR", review.ID), "user": review.By.wire(), "author_association": p.Repo.association(review.By),
		"body": review.Body, "state": review.State, "commit_id": review.CommitSHA, "submitted_at": stamp(review.Time),
		"html_url": link, "pull_request_url": p.apiURL(), "_links": hrefs(link, "html pull_request"),
	}
}

func (p *Pull) announceReview(action string, review *Review, sender *Account) {
	wired := p.wireReview(review)
	wired["state"] = strings.ToLower(review.State) // in events, unlike the API
	p.Repo.raise("pull_request_review", sender, object{"action": action, "review": wired, "pull_request": p.wireListed()})
}

func (p *Pull) wireComment(c *Comment) object {
	var via object
	if app := p.Repo.sim.app; c.By == app.Bot {
		via = app.wire()
	} else if c.By.Type == "Bot" {
		via = App{ID: c.By.ID, Slug: strings.TrimSuffix(c.By.Login, "[bot]"), Owner: c.By, Permissions: Permissions{}, Events: []string{}}.wire()
	}
	return object{
		"performed_via_github_app": via,

		"id": c.ID, "node_id": nodeID("IC", c.ID), "body": c.Body, "user": c.By.wire(), "author_association": p.Repo.association(c.By),
		"url":      fmt.Sprint(p.Repo.apiURL(), "/issues/comments/", c.ID),
		"html_url": fmt.Sprint(p.htmlURL(), "#issuecomment-", c.ID), "issue_url": fmt.Sprint(p.Repo.apiURL(), "/issues/", p.Number),
		"created_at": stamp(c.Created), "updated_at": stamp(c.Updated),
	}
}

func (p *Pull) wireReviewComment(c *ReviewComment) object {
	link := fmt.Sprint(p.htmlURL(), "#discussion_r", c.ID)
	out := object{
		"id": c.ID, "node_id": nodeID("PRRC", c.ID), "body": c.Body, "user": c.By.wire(), "author_association": p.Repo.association(c.By),
		"url": fmt.Sprint(p.Repo.apiURL(), "/pulls/comments/", c.ID), "html_url": link, "pull_request_url": p.apiURL(),
		"pull_request_review_id": c.ReviewID, "commit_id": p.head.SHA, "original_commit_id": c.CommitSHA,
		"path": c.Path, "side": c.Side, "diff_hunk": c.hunk, "position": c.Line, "original_position": c.Line,
		"line": c.Line, "original_line": c.Line, "start_line": orNull(c.StartLine), "original_start_line": orNull(c.StartLine),
		"created_at": stamp(c.Created), "updated_at": stamp(c.Updated), "_links": hrefs(link, "self html pull_request"),
	}
	if p.outdated(c) {
		out["line"], out["start_line"], out["commit_id"] = nil, nil, c.CommitSHA
	}
	return out
}

func (r *Repo) wireRun(run *CheckRun) object {
	self := fmt.Sprint(r.apiURL(), "/check-runs/", run.ID)
	suite := r.wireSuite(run.HeadSHA, run.AppID)
	return object{
		"id": run.ID, "node_id": nodeID("CR", run.ID), "name": run.Name, "head_sha": run.HeadSHA, "external_id": run.ExternalID,
		"url": self, "html_url": fmt.Sprint(r.htmlURL(), "/runs/", run.ID), "details_url": orNull(run.DetailsURL),
		"status": run.Status, "conclusion": orNull(run.Conclusion), "started_at": stamp(run.Started), "completed_at": stamp(run.Completed),
		"output": object{
			"title": orNull(run.Title), "summary": orNull(run.Summary), "text": orNull(run.Text),
			"annotations_count": len(run.Annotations), "annotations_url": self + "/annotations",
		},
		"check_suite": suite, "app": suite["app"], "pull_requests": suite["pull_requests"],
	}
}

// wireSuite knows neither the pull requests nor the branch of a fork's commit.
func (r *Repo) wireSuite(sha string, appID int64) object {
	pulls := filter(r.pulls, func(p *Pull) bool { return p.open() && p.fork == nil && p.head.SHA == sha })
	app := r.sim.app.wire()
	if appID != r.sim.app.ID {
		app["id"], app["slug"], app["name"] = appID, "github-actions", "GitHub Actions"
	}
	out := object{
		"id": int64(crc32.ChecksumIEEE([]byte(sha))) + appID, "head_sha": sha, "head_branch": nil,
		"app": app, "pull_requests": wireAll(pulls, (*Pull).wireMinimal),
	}
	if len(pulls) > 0 {
		out["head_branch"] = pulls[0].branch
	}
	return out
}

func (p *Pull) wireMinimal() object {
	repo := object{"id": p.Repo.ID, "url": p.Repo.apiURL(), "name": p.Repo.name}
	return object{
		"id": p.id, "number": p.Number, "url": p.apiURL(),
		"head": object{"ref": p.branch, "sha": p.head.SHA, "repo": repo},
		"base": object{"ref": p.base, "sha": p.baseSeen.SHA, "repo": repo},
	}
}

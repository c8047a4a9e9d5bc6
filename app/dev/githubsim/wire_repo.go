package githubsim

import (
	"net/url"
	"strings"
)

func (r *Repo) wireBrief() object {
	return object{"id": r.ID, "node_id": nodeID("R", r.ID), "name": r.name, "full_name": r.fullName(), "private": !r.public}
}

func (r *Repo) wire() object {
	out := withLinks(r.wireBrief(), r.apiURL(), `archive assignees blobs branches collaborators comments commits compare
		contents contributors deployments downloads events forks git_commits git_refs git_tags hooks issue_comment
		issue_events issues keys labels languages merges milestones notifications pulls releases stargazers statuses
		subscribers subscription tags teams trees`)
	fill := func(value any, fields string) {
		for field := range strings.FieldsSeq(fields) {
			out[field] = value
		}
	}
	fill(nil, "description homepage language license mirror_url")
	fill(false, "archived disabled has_discussions has_downloads has_issues has_pages has_projects has_wiki")
	fill(0, "forks forks_count network_count open_issues open_issues_count size stargazers_count subscribers_count watchers watchers_count")
	fill(stamp(r.created), "created_at updated_at pushed_at")
	fill(r.htmlURL(), "html_url svn_url")
	fill(r.htmlURL()+".git", "clone_url git_url ssh_url")
	out["url"], out["owner"], out["default_branch"], out["fork"] = r.apiURL(), r.owner.wire(), DefaultBranch, r.store == nil
	out["visibility"] = "private"
	if r.public {
		out["visibility"] = "public"
	}
	// Every repository has a multi-select property, since go-github before v64
	// cannot decode one and a client must not depend on doing so.
	out["custom_properties"] = object{"regulations": []string{"pci-dss", "sox"}, "tier": "1"}
	return out
}

func (r *Repo) wireCommitLink(c *commit) object {
	return object{"sha": c.sha, "url": r.apiURL() + "/commits/" + c.sha}
}

func (r *Repo) wireCommit(c *commit) object {
	self := r.apiURL() + "/commits/" + c.sha
	signature := func(a *Account) object { return object{"name": a.Login, "email": a.Email(), "date": stamp(c.time)} }
	return object{
		"sha": c.sha, "node_id": "C_" + c.sha, "url": self, "html_url": r.htmlURL() + "/commit/" + c.sha, "comments_url": self + "/comments",
		"author": c.author.wire(), "committer": c.committer.wire(), "parents": wireAll(c.parents, r.wireCommitLink),
		"commit": object{
			"url": r.apiURL() + "/git/commits/" + c.sha, "message": c.message, "comment_count": 0,
			"author": signature(c.author), "committer": signature(c.committer),
			"tree": object{"sha": c.treeID, "url": r.apiURL() + "/git/trees/" + c.treeID},
		},
	}
}

// wirePushed is a commit as push and merge_group events list it.
func (r *Repo) wirePushed(c *commit) object {
	signature := func(a *Account) object { return object{"name": a.Login, "email": a.Email(), "username": a.Login} }
	var before tree
	if len(c.parents) > 0 {
		before = c.parents[0].tree
	}
	paths := map[string][]string{"added": {}, "removed": {}, "modified": {}}
	for _, path := range changedPaths(before, c.tree) {
		status := fileStatus(before[path], c.tree[path])
		paths[status] = append(paths[status], path)
	}
	return object{
		"id": c.sha, "tree_id": c.treeID, "distinct": true, "message": c.message, "timestamp": stamp(c.time),
		"url": r.htmlURL() + "/commit/" + c.sha, "author": signature(c.author), "committer": signature(c.committer),
		"added": paths["added"], "removed": paths["removed"], "modified": paths["modified"],
	}
}

func (r *Repo) blobURL(sha, path string) string {
	return r.htmlURL() + "/blob/" + sha + "/" + url.PathEscape(path)
}

func (r *Repo) wireFile(head *commit) func(fileDiff) object {
	return func(f fileDiff) object {
		link := r.blobURL(head.sha, f.path)
		out := object{
			"sha": f.blob, "filename": f.path, "status": f.status, "blob_url": link, "raw_url": link, "contents_url": link,
			"additions": f.additions, "deletions": f.deletions, "changes": f.additions + f.deletions,
		}
		if f.patch != "" {
			out["patch"] = f.patch
		}
		if f.previous != "" {
			out["previous_filename"] = f.previous
		}
		return out
	}
}

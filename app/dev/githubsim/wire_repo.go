package githubsim

import (
	"net/url"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/githost"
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
	out["url"], out["owner"], out["default_branch"], out["fork"] = r.apiURL(), r.owner.wire(), DefaultBranch, r.git == nil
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
	return object{"sha": c.SHA, "url": r.apiURL() + "/commits/" + c.SHA}
}

func (r *Repo) wireCommit(c *commit) object {
	self := r.apiURL() + "/commits/" + c.SHA
	signature := func(a *Account) object { return object{"name": a.Login, "email": a.Email(), "date": stamp(c.Time)} }
	return object{
		"sha": c.SHA, "node_id": "C_" + c.SHA, "url": self, "html_url": r.htmlURL() + "/commit/" + c.SHA, "comments_url": self + "/comments",
		"author": c.Author.wire(), "committer": c.Committer.wire(), "parents": wireAll(c.Parents, r.wireCommitLink),
		"commit": object{
			"url": r.apiURL() + "/git/commits/" + c.SHA, "message": c.Message, "comment_count": 0,
			"author": signature(c.Author), "committer": signature(c.Committer),
			"tree": object{"sha": c.TreeID, "url": r.apiURL() + "/git/trees/" + c.TreeID},
		},
	}
}

// wirePushed is a commit as push and merge_group events list it.
func (r *Repo) wirePushed(c *commit) object {
	signature := func(a *Account) object { return object{"name": a.Login, "email": a.Email(), "username": a.Login} }
	var before githost.Tree
	if len(c.Parents) > 0 {
		before = c.Parents[0].Tree
	}
	paths := map[string][]string{"added": {}, "removed": {}, "modified": {}}
	for _, path := range githost.ChangedPaths(before, c.Tree) {
		status := githost.FileStatus(before[path], c.Tree[path])
		paths[status] = append(paths[status], path)
	}
	return object{
		"id": c.SHA, "tree_id": c.TreeID, "distinct": true, "message": c.Message, "timestamp": stamp(c.Time),
		"url": r.htmlURL() + "/commit/" + c.SHA, "author": signature(c.Author), "committer": signature(c.Committer),
		"added": paths["added"], "removed": paths["removed"], "modified": paths["modified"],
	}
}

func (r *Repo) blobURL(sha, path string) string {
	return r.htmlURL() + "/blob/" + sha + "/" + url.PathEscape(path)
}

func (r *Repo) wireFile(head *commit) func(githost.FileDiff) object {
	return func(f githost.FileDiff) object {
		link := r.blobURL(head.SHA, f.Path)
		out := object{
			"sha": f.Blob, "filename": f.Path, "status": f.Status, "blob_url": link, "raw_url": link, "contents_url": link,
			"additions": f.Additions, "deletions": f.Deletions, "changes": f.Additions + f.Deletions,
		}
		if f.Patch != "" {
			out["patch"] = f.Patch
		}
		if f.Previous != "" {
			out["previous_filename"] = f.Previous
		}
		return out
	}
}

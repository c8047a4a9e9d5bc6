package githubsim

import (
	"cmp"
	"net/http"
	"strings"
)

// Compare lists no more than these, with no flag when it cuts.
const (
	maxCompareFiles   = 300
	maxCompareCommits = 250
)

func getRepo(c *request) reply { return ok(c.wireRepo(c.repo)) }

func (r *Repo) isProtected(branch string) bool {
	_, protected := r.protected[branch]
	_, ruled := r.rulesets[branch]
	return protected || ruled
}

func getBranch(c *request) reply {
	r, name := c.repo, c.PathValue("branch")
	tip := r.branches[name]
	if tip == nil {
		return refusal(http.StatusNotFound, "Branch not found")
	}
	required, enabled := r.protected[name]
	checks := wireAll(required, func(name string) object { return object{"context": name, "app_id": c.sim.app.ID} })
	url := r.apiURL() + "/branches/" + name
	return ok(object{
		"name": name, "commit": r.wireCommit(tip), "protected": r.isProtected(name),
		"protection": object{"enabled": enabled, "required_status_checks": object{
			"enforcement_level": "non_admins", "contexts": append([]string{}, required...), "checks": checks,
		}},
		"protection_url": url + "/protection", "_links": object{"self": url, "html": r.htmlURL() + "/tree/" + name},
	})
}

func listRules(c *request) reply {
	required, ruled := c.repo.rulesets[c.PathValue("branch")]
	if !ruled {
		return ok([]object{})
	}
	rule := object{
		"type": "branch_name_pattern", "parameters": object{"operator": "regex", "pattern": "^[a-z]"},
		"ruleset_source_type": "Repository", "ruleset_source": c.repo.fullName(), "ruleset_id": c.repo.ID,
	}
	if len(required) > 0 {
		rule["type"] = "required_status_checks"
		rule["parameters"] = object{"strict_required_status_checks_policy": false, "required_status_checks": wireAll(required, c.sim.app.wireRequired)}
	}
	return ok([]object{rule})
}

// wireRequired pins a check to the App if a ruleset would offer it as a source.
func (app App) wireRequired(name string) object {
	if !app.Permissions.allow("statuses", "write") {
		return object{"context": name}
	}
	return object{"context": name, "integration_id": app.ID}
}

func listActivity(c *request) reply {
	ref := "refs/heads/" + strings.TrimPrefix(c.query("ref"), "refs/heads/")
	listed := filter(c.repo.activity, func(a activity) bool {
		return (c.query("ref") == "" || a.ref == ref) && cmp.Or(c.query("activity_type"), a.kind) == a.kind
	})
	return ok(pageByCursor(c, "after", listed, func(a activity) object {
		return object{
			"id": a.id, "node_id": nodeID("PSH", a.id), "before": a.before, "after": a.after, "ref": a.ref,
			"timestamp": stamp(a.time), "activity_type": a.kind, "actor": a.actor.wire(),
		}
	}))
}

func listCommits(c *request) reply {
	tip := c.repo.resolve(cmp.Or(c.query("sha"), DefaultBranch))
	if tip == nil {
		return notFound()
	}
	return ok(page(c, reversed(tip.Since(nil)), c.repo.wireCommit))
}

func noCommit(ref string) reply {
	return refusal(http.StatusUnprocessableEntity, "No commit found for SHA: "+ref)
}

func compare(c *request) reply {
	r, spec := c.repo, c.PathValue("basehead")
	from, to, _ := strings.Cut(spec, "...")
	base, head := r.resolve(from), r.resolve(to)
	if base == nil || head == nil {
		return notFound()
	}
	ahead, behind := head.Since(base), base.Since(head)
	commits := wireAll(ahead[max(0, len(ahead)-maxCompareCommits):], r.wireCommit)
	if c.query("page") != "" || c.query("per_page") != "" {
		commits = page(c, ahead, r.wireCommit)
	}
	url := r.htmlURL() + "/compare/" + spec
	out := object{
		"url": r.apiURL() + "/compare/" + spec, "html_url": url, "permalink_url": url, "diff_url": url + ".diff", "patch_url": url + ".patch",
		"base_commit": r.wireCommit(base), "merge_base_commit": r.wireCommit(base.MergeBase(head)),
		"status": divergence(len(ahead), len(behind)), "ahead_by": len(ahead), "behind_by": len(behind),
		"total_commits": len(ahead), "commits": commits,
	}
	if cmp.Or(c.query("page"), "1") == "1" {
		files := r.git.Diff(base, head)
		out["files"] = wireAll(files[:min(len(files), maxCompareFiles)], r.wireFile(head))
	}
	return ok(out)
}

func divergence(ahead, behind int) string {
	switch {
	case ahead > 0 && behind > 0:
		return "diverged"
	case ahead > 0:
		return "ahead"
	case behind > 0:
		return "behind"
	}
	return "identical"
}

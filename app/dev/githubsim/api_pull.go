package githubsim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// A pull request's lists stop at these, with no flag.
const (
	maxPullFiles   = 3000
	maxPullCommits = 250
)

func listPulls(c *request) reply {
	state := cmp.Or(c.query("state"), "open")
	base, head := c.query("base"), c.query("head")
	pulls := filter(c.repo.pulls, func(p *Pull) bool {
		return (state == "all" || state == p.state()) && (base == "" || base == p.base) && (head == "" || head == p.headLabel())
	})
	direction := "desc"
	if c.query("sort") == "updated" {
		slices.SortStableFunc(pulls, func(a, b *Pull) int { return a.updated.Compare(b.updated) })
		direction = "asc"
	}
	if cmp.Or(c.query("direction"), direction) == "desc" {
		slices.Reverse(pulls)
	}
	return ok(page(c, pulls, (*Pull).wireListed))
}

func getPull(c *request) reply {
	if strings.Contains(c.Header.Get("Accept"), "diff") {
		// The simulator serves no diff text, which GitHub refuses for any large change.
		return reply{http.StatusNotAcceptable, object{
			"message": "Sorry, the diff exceeded the maximum number of files (300).",
			"errors":  []object{{"resource": "PullRequest", "field": "diff", "code": "too_large"}},
		}}
	}
	return ok(c.pull.wire())
}

func listPullFiles(c *request) reply {
	files := c.repo.git.Diff(c.pull.against(), c.pull.head)
	return ok(page(c, files[:min(len(files), maxPullFiles)], c.repo.wireFile(c.pull.head)))
}

func listPullCommits(c *request) reply {
	commits := c.pull.head.Since(c.pull.against())
	return ok(page(c, commits[:min(len(commits), maxPullCommits)], c.repo.wireCommit))
}

// listCommitPulls misses a fork's open pull request, as GitHub can.
func listCommitPulls(c *request) reply {
	found := c.repo.resolve(c.PathValue("commit_sha"))
	if found == nil {
		return noCommit(c.PathValue("commit_sha"))
	}
	pulls := filter(c.repo.pulls, func(p *Pull) bool {
		listed := p.mergeCommit != nil || p.open() && p.fork == nil
		landed := p.mergeCommit == found || p.mergeCommit != nil && slices.Contains(p.rebased, found)
		return landed || listed && slices.Contains(p.head.Since(p.against()), found)
	})
	return ok(page(c, pulls, (*Pull).wireListed))
}

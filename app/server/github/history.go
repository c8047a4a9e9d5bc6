package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"
)

// Between lists the commits that head has and base lacks, oldest first, and
// stops at the first page that reaches limit.
func (i *Installation) Between(ctx context.Context, repo, base, head string, limit int) (commits []Commit, err error) {
	err = Pages(ctx, i.Client, fmt.Sprintf("repos/%s/compare/%s...%s", repo, base, head), func(page struct{ Commits []Commit }) bool {
		commits = append(commits, page.Commits...)
		return len(commits) < limit
	})
	return commits, err
}

// A Move is one change of a branch's tip, as GitHub's own log has it.
type Move struct {
	Before string    `json:"before"`
	After  string    `json:"after"`
	Time   time.Time `json:"timestamp"`
	Type   string    `json:"activity_type"`
	Actor  Account   `json:"actor"`
}

// IsMerge reports whether GitHub itself made the move, by merging pull requests.
func (m Move) IsMerge() bool { return m.Type == "pr_merge" || m.Type == "merge_queue_merge" }

// IsForced reports whether the move dropped commits.
func (m Move) IsForced() bool { return m.Type == "force_push" }

// Moves lists a branch's moves, newest first, up to the first that is known.
func (i *Installation) Moves(ctx context.Context, repo, branch string, known func(Move) bool) (moves []Move, err error) {
	err = Pages(ctx, i.Client, "repos/"+repo+"/activity?ref="+url.QueryEscape("refs/heads/"+branch), func(page []Move) bool {
		end := slices.IndexFunc(page, known)
		if end >= 0 {
			page = page[:end]
		}
		moves = append(moves, page...)
		return end < 0
	})
	return moves, err
}

// A RequiredCheck must pass before a merge. App is zero or less if any source will do.
type RequiredCheck struct {
	Context string `json:"context"`
	App     int64  `json:"app_id"`
}

// RequiredChecks lists those of a branch's protection and of its active rulesets.
// Neither request needs the permission to administer.
func (i *Installation) RequiredChecks(ctx context.Context, repo, branch string) ([]RequiredCheck, error) {
	seen, err := i.Branch(ctx, repo, branch)
	if err != nil {
		return nil, err
	}
	return i.ChecksOf(ctx, repo, branch, seen)
}

// ChecksOf is [Installation.RequiredChecks] for a branch that has been read.
func (i *Installation) ChecksOf(ctx context.Context, repo, branch string, seen Branch) ([]RequiredCheck, error) {
	var required []RequiredCheck
	if classic := seen.Protection.Required; classic.Level != "off" {
		required = classic.Checks
		for _, name := range classic.Contexts {
			if !slices.ContainsFunc(classic.Checks, func(check RequiredCheck) bool { return check.Context == name }) {
				required = append(required, RequiredCheck{Context: name})
			}
		}
	}
	rules, err := List[rule](ctx, i.Client, "repos/"+repo+"/rules/branches/"+escapePath(branch))
	for _, rule := range rules {
		for _, check := range rule.Parameters.Checks {
			required = append(required, RequiredCheck(check))
		}
	}
	if Unavailable(err) {
		return required, nil // a plan or a server without rulesets
	}
	return required, err
}

type rule struct {
	Parameters struct {
		Checks []struct {
			Context string `json:"context"`
			App     int64  `json:"integration_id"`
		} `json:"required_status_checks"`
	} `json:"parameters"`
}

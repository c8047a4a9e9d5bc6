package github

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

type branch struct {
	Commit commit `json:"commit"`
	// Protected is true under any ruleset, even one that only governs names.
	Protected  bool `json:"protected"`
	Protection struct {
		Required struct {
			Level    string          `json:"enforcement_level"`
			Contexts []string        `json:"contexts"`
			Checks   []requiredCheck `json:"checks"`
		} `json:"required_status_checks"`
	} `json:"protection"`
}

// A requiredCheck must pass before a merge. App is zero or less if any source will do.
type requiredCheck struct {
	Context string `json:"context"`
	App     int64  `json:"app_id"`
}

type rule struct {
	Parameters struct {
		Checks []struct {
			Context string `json:"context"`
			App     int64  `json:"integration_id"`
		} `json:"required_status_checks"`
	} `json:"parameters"`
}

func (r *repo) Branch(ctx context.Context, name string) (forge.Branch, error) {
	seen, err := get[branch](ctx, r.client, r.path("branches/%s", escapePath(name)))
	if isDefault := name == r.known.DefaultBranch; err != nil || isDefault || !seen.Protected {
		return forge.Branch{Tip: seen.Commit.SHA, Guarded: isDefault}, err
	}
	enforcement, err := r.enforcement(ctx, name, seen, forge.RequiredCheck)
	return forge.Branch{Tip: seen.Commit.SHA, Guarded: enforcement.Required}, err
}

func (r *repo) Enforcement(ctx context.Context, name, check string) (forge.Enforcement, error) {
	seen, err := get[branch](ctx, r.client, r.path("branches/%s", escapePath(name)))
	if err != nil {
		return forge.Enforcement{}, err
	}
	return r.enforcement(ctx, name, seen, check)
}

func (r *repo) enforcement(ctx context.Context, name string, seen branch, check string) (e forge.Enforcement, err error) {
	checks, err := r.requiredChecks(ctx, name, seen)
	for _, required := range checks {
		if required.Context == check {
			e.Pinned = e.Pinned || required.App == r.app.config.ID
			e.Required = e.Required || e.Pinned || required.App <= 0
		}
	}
	switch {
	case !e.Required:
		e.Gaps = []string{fmt.Sprintf("Require the check %q, with this App as its source, in a ruleset for %s.", check, name)}
	case !e.Pinned:
		e.Gaps = []string{fmt.Sprintf("Name this App as the source of the check %q, or anyone with write access can post a pass.", check)}
	}
	return e, err
}

// requiredChecks lists those of a branch's protection and of its active rulesets.
// Neither needs the permission to administer.
func (r *repo) requiredChecks(ctx context.Context, name string, seen branch) (required []requiredCheck, err error) {
	if classic := seen.Protection.Required; classic.Level != "off" {
		required = classic.Checks
		for _, name := range classic.Contexts {
			if !slices.ContainsFunc(classic.Checks, func(check requiredCheck) bool { return check.Context == name }) {
				required = append(required, requiredCheck{Context: name})
			}
		}
	}
	rules, err := list[rule](ctx, r.client, r.path("rules/branches/%s", escapePath(name)))
	for _, rule := range rules {
		for _, check := range rule.Parameters.Checks {
			required = append(required, requiredCheck(check))
		}
	}
	return required, optional(err) // a plan or a server may have no rulesets
}

// queueBranches is where GitHub keeps the commit of each merge group.
const queueBranches = "gh-readonly-queue/"

func (r *repo) MergeGroups(_ context.Context, branches map[string]string) (groups []forge.MergeGroup, err error) {
	for name, tip := range branches {
		if group, ok := groupOn(name, tip); ok {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// groupOn reads a branch such as "gh-readonly-queue/main/pr-104-<parent>". Nothing
// else names a merge group's pull request.
func groupOn(branch, tip string) (forge.MergeGroup, bool) {
	name, queued := strings.CutPrefix(branch, queueBranches)
	digits, parent, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "pr-"), "-")
	pull, err := strconv.Atoi(digits)
	return forge.MergeGroup{Pull: pull, Head: tip, Base: parent, BaseRef: path.Dir(name)}, queued && err == nil
}

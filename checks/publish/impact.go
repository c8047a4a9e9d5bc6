package publish

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// maxAffected keeps the table a small part of a summary.
const maxAffected = 60

// An Impact is what a change to a central policy would do to other repositories.
type Impact struct {
	Repos []fact.Affected
	// Private counts the repositories that may not be named here.
	Private int
	// Unmatched are the names and globs of the proposed policy that match no repository.
	Unmatched []fact.RepoPattern
}

func (i *Impact) text() string {
	if i == nil {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n### What this would affect\n\n")
	if len(i.Repos)+i.Private == 0 {
		b.WriteString("No repository's policy would change.\n")
	}
	if rows := i.rows(); len(rows) > 0 {
		b.WriteString("| Where | Now | After this change |\n|---|---|---|\n" + strings.Join(rows[:min(len(rows), maxAffected)], ""))
		if len(rows) > maxAffected {
			fmt.Fprintf(&b, "\nThe ledger has %d more rows.\n", len(rows)-maxAffected)
		}
	}
	if i.Private > 0 {
		fmt.Fprintf(&b, "\nPrivate repositories that are affected and not named here: %d.\n", i.Private)
	}
	return b.String() + unmatchedText(i.Unmatched)
}

const maxUnmatched = 20

func unmatchedText(unmatched []fact.RepoPattern) string {
	if len(unmatched) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n**These match no repository** that plumbgate can see, so they have no effect:\n\n")
	for _, named := range unmatched[:min(len(unmatched), maxUnmatched)] {
		fmt.Fprintf(&b, "- %s, under %s\n", render.Code(fmt.Sprintf("%.100s", named.Pattern)), render.Code(named.Setting))
	}
	if more := len(unmatched) - maxUnmatched; more > 0 {
		fmt.Fprintf(&b, "- and %d more\n", more)
	}
	return b.String()
}

// rows puts first what would be decided differently. A pull request is written as
// code, which keeps GitHub from announcing this one on it.
func (i *Impact) rows() []string {
	var moved, rest []string
	add := func(where, before, after, same string) {
		if before != after {
			moved = append(moved, fmt.Sprintf("| %s | %s | **%s** |\n", render.Code(where), before, after))
		} else {
			rest = append(rest, fmt.Sprintf("| %s | %s | %s |\n", render.Code(where), before, same))
		}
	}
	for _, repo := range i.Repos {
		add(repo.Repo, governance(repo.Before), governance(repo.After), governance(repo.After)+", under the new policy")
		for _, pull := range repo.Pulls {
			add(fmt.Sprintf("%s#%d", repo.Repo, pull.Number), outcome(pull.Before), outcome(cmp.Or(pull.After, pull.Before)), sameness(pull))
		}
	}
	return slices.Concat(moved, rest)
}

func governance(mode fact.Mode) string {
	switch mode {
	case fact.Enforce:
		return "enforced"
	case fact.Observe:
		return "observed"
	}
	return "not governed from here"
}

func outcome(decision fact.Decision) string { return strings.ReplaceAll(string(decision), "_", " ") }

func sameness(pull fact.AffectedPull) string {
	if pull.After == "" {
		return "not tried; it will be judged again"
	}
	return "the same"
}

package rehearsal_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
)

const releaseBranch = "release"

// Each edit is to a file of its own, so any set of them has a known verdict.
var edits = []rehearsal.Edit{rehearsal.ShowPrices, rehearsal.LogTaxID, rehearsal.ReadPaymentsDB, rehearsal.CallFraudVendor, rehearsal.CrashParser}

// A crowd is the people who work on pull requests, and knows what each must show.
type crowd struct {
	sim    anyforge.Forge
	shop   githost.Files
	dice   *rand.Rand
	author string
	repos  []anyforge.Repo
	pulls  []*pull
	events int
	market *market
}

type pull struct {
	anyforge.Pull
	repo anyforge.Repo
	*branch
	closed bool
	base   string
}

// A branch is the head of one pull request, or of two.
type branch struct {
	name string
	// shareable is false for a fork's, and once there are two.
	shareable bool
	edits     []rehearsal.Edit
	// heads has the right conclusion for each head that it ever had.
	heads map[string]string
}

func newCrowd(sim anyforge.Forge, shop githost.Files, dice *rand.Rand) *crowd {
	c := &crowd{sim: sim, shop: shop, dice: dice, author: "developer"}
	for _, tenant := range rehearsal.Tenants {
		for _, name := range []string{"shop", "outlet"} {
			repo := sim.CreateRepo(tenant, name, shop, c.author)
			repo.CreateBranch(releaseBranch, true)
			c.repos = append(c.repos, repo)
		}
	}
	c.market = newMarket(sim, shop)
	return c
}

func pick[T any](dice *rand.Rand, items []T) T { return items[dice.IntN(len(items))] }

// act causes one pull request event, mostly on one that is still being judged.
func (c *crowd) act() {
	c.market.act(c.dice)
	edit, roll := pick(c.dice, edits), c.dice.IntN(100)
	if roll < 25 || len(c.pulls) == 0 {
		c.open(edit)
		return
	}
	p := pick(c.dice, c.pulls[max(0, len(c.pulls)-8):])
	switch {
	case p.closed:
		p.closed = false
		p.Reopen()
	case roll < 32 && p.shareable:
		p = c.openTwin(p)
	case roll < 70:
		c.toggle(p, edit)
	case roll < 80:
		p.edits = []rehearsal.Edit{edit}
		p.ForcePush(anyforge.Change{Files: edit.Apply(c.shop)})
	case roll < 86:
		p.repo.Push(p.base, anyforge.Change{Files: githost.Files{"docs/news.md": fmt.Sprintln("Release", c.events)}})
		p.UpdateBranch(c.author)
	case roll < 93:
		p.base = otherBase(p.base)
		p.Retarget(p.base)
	default:
		p.closed = true
		p.Close()
	}
	c.note(p)
}

func (c *crowd) open(edit rehearsal.Edit) {
	fork := c.dice.IntN(5) == 0
	head := &branch{name: fmt.Sprint("work/", c.events), shareable: !fork, edits: []rehearsal.Edit{edit}, heads: map[string]string{}}
	repo := pick(c.dice, c.repos)
	opened := repo.Open(anyforge.Proposal{
		Branch: head.name, Fork: fork, Change: anyforge.Change{By: c.author, Files: edit.Apply(c.shop)},
	})
	p := &pull{Pull: opened, repo: repo, branch: head, base: githost.DefaultBranch}
	c.pulls = append(c.pulls, p)
	c.note(p)
}

// openTwin proposes the same head for the other base, so that two share one check.
func (c *crowd) openTwin(p *pull) *pull {
	p.shareable = false
	twin := &pull{repo: p.repo, branch: p.branch, base: otherBase(p.base)}
	twin.Pull = p.repo.Open(anyforge.Proposal{Branch: p.name, Base: twin.base, Change: anyforge.Change{By: c.author}})
	c.pulls = append(c.pulls, twin)
	return twin
}

func otherBase(base string) string {
	if base == releaseBranch {
		return githost.DefaultBranch
	}
	return releaseBranch
}

// toggle pushes an edit, or undoes it if the pull request has it.
func (c *crowd) toggle(p *pull, edit rehearsal.Edit) {
	i := slices.Index(p.edits, edit)
	if i < 0 {
		p.edits = append(p.edits, edit)
		p.Push(anyforge.Change{Files: edit.Apply(c.shop)})
		return
	}
	p.edits = slices.Delete(p.edits, i, i+1)
	if original, existed := c.shop[edit.Path]; existed {
		p.Push(anyforge.Change{Files: githost.Files{edit.Path: original}})
	} else {
		p.Push(anyforge.Change{Delete: []string{edit.Path}})
	}
}

func (c *crowd) note(p *pull) {
	c.events++
	p.heads[p.Head()] = p.conclusion()
}

// pace lets the server get somewhere, so that the next event lands in the middle
// of its work and not in a backlog. It moves on if the server is stuck.
func (c *crowd) pace(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
	defer cancel()
	goal := len(c.sim.Calls()) + c.dice.IntN(20)
	_ = anyforge.Await(ctx, func() bool { return len(c.sim.Calls()) >= goal })
}

func (p *pull) conclusion() string {
	for _, worst := range []string{rehearsal.Refused, rehearsal.ReviewRequired} {
		if slices.ContainsFunc(p.edits, func(e rehearsal.Edit) bool { return e.Conclusion == worst }) {
			return worst
		}
	}
	return rehearsal.Allowed
}

// offending lists the files that have a finding.
func (p *pull) offending() (paths []string) {
	for _, e := range p.edits {
		if e.Rule != "" {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// problems lists all that is not as it must finally be.
func (c *crowd) problems() (problems []string) {
	for _, p := range c.pulls {
		problem := p.doubledComment()
		if problem == "" && !p.closed {
			problem = p.wrongResult()
		}
		if problem != "" {
			problems = append(problems, fmt.Sprintf("%s#%d: %s", p.repo.FullName(), p.Number(), problem))
		}
	}
	return append(problems, c.market.problems()...)
}

func (p *pull) doubledComment() string {
	if n := len(p.Summaries()); n > 1 {
		return fmt.Sprintf("%d summary comments", n)
	}
	seen := map[string]bool{}
	for _, comment := range p.Threads() {
		if seen[comment.Path] {
			return "two comments on " + comment.Path
		}
		seen[comment.Path] = true
	}
	return ""
}

func (p *pull) wrongResult() string {
	run, want := p.Check(rehearsal.CheckName), p.offending()
	var commented []string
	for _, comment := range p.Threads() {
		if !strings.Contains(comment.Body, "**Fixed.**") {
			commented = append(commented, comment.Path)
		}
	}
	slices.Sort(run.Annotated)
	slices.Sort(commented)
	switch {
	case run.Conclusion != p.conclusion():
		return fmt.Sprintf("the check is %q (%s), and should be %s %v", run.Conclusion, run.Title, p.conclusion(), want)
	case run.Summary != "" && !slices.Equal(run.Annotated, want): // GitLab has neither
		return fmt.Sprintf("the check's annotations are on %v, and should be on %v", run.Annotated, want)
	case !slices.Equal(commented, want):
		return fmt.Sprintf("the standing comments are on %v, and should be on %v", commented, want)
	case len(want) > 0 && len(p.Summaries()) == 0:
		return "no summary comment"
	}
	return ""
}

// wrongPasses lists the heads, past or present, that passed and never deserved to.
func (c *crowd) wrongPasses() (problems []string) {
	for _, p := range c.pulls {
		for _, head := range slices.Sorted(maps.Keys(p.heads)) {
			if p.heads[head] != rehearsal.Allowed && p.repo.HasPassed(head) {
				problems = append(problems, fmt.Sprintf("%s#%d: %.7s passed, and should be %s", p.repo.FullName(), p.Number(), head, p.heads[head]))
			}
		}
	}
	return problems
}

package githubsim

import (
	"fmt"
	"slices"
)

// Merge merges the pull request with a merge commit, and returns that commit's
// id. It succeeds even when [Pull.Blocked], as an admin's bypass does.
func (p *Pull) Merge(by *Account) string {
	defer p.Repo.sim.act()()
	return p.land(p.mergeInto(p.Repo.tip(p.base), by), by, "pr_merge")
}

// Squash is [Pull.Merge] with one commit that has the head as no ancestor.
func (p *Pull) Squash(by *Account) string {
	defer p.Repo.sim.act()()
	message := fmt.Sprintf("%s (#%d)", p.title, p.Number)
	return p.land(p.Repo.git.Squash(p.Repo.tip(p.base), p.head, Change{By: by, Message: message}), by, "pr_merge")
}

// MergeByHand pushes a commit, and the pull request's merge on top of it, in one
// push. GitHub then shows the pull request as merged.
func (p *Pull) MergeByHand(beneath Change) string {
	defer p.Repo.sim.act()()
	return p.land(p.mergeInto(p.Repo.git.Commit(p.Repo.tip(p.base), beneath), beneath.By), beneath.By, "")
}

// MergeWithEdits pushes a merge commit that its maker also edited.
func (p *Pull) MergeWithEdits(edits Change) string {
	r := p.Repo
	defer r.sim.act()()
	edits.Message = p.mergeMessage()
	return p.land(r.git.Merge(r.tip(p.base), p.head, edits), edits.By, "")
}

// Rebase is [Pull.Merge] with a copy of each commit on top of the base.
func (p *Pull) Rebase(by *Account) string {
	r := p.Repo
	defer r.sim.act()()
	p.rebased = r.git.Rebase(r.tip(p.base), p.head, by)
	return p.land(p.rebased[len(p.rebased)-1], by, "pr_merge")
}

// LagMerges has merges move their branch while the pull request still shows as
// open, as it can for up to an hour. The function it returns ends the lag.
func (s *Sim) LagMerges() (show func()) {
	defer s.act()()
	s.lagging = true
	return func() {
		defer s.act()()
		for _, showMerged := range s.lateMerges {
			showMerged()
		}
		s.lagging, s.lateMerges = false, nil
	}
}

func (p *Pull) mergeInto(base *commit, by *Account) *commit {
	return p.Repo.git.Merge(base, p.head, Change{By: by, Message: p.mergeMessage()})
}

func (p *Pull) mergeMessage() string {
	return fmt.Sprintf("Merge pull request #%d from %s\n\n%s", p.Number, p.branch, p.title)
}

func (p *Pull) land(merged *commit, by *Account, kind string) string {
	s, now := p.Repo.sim, p.Repo.sim.now()
	p.landedOn = p.Repo.tip(p.base)
	p.Repo.moveBranch(p.base, merged, by, kind)
	showMerged := func() {
		p.mergeCommit, p.mergedBy, p.closed = merged, by, now
		p.announce("closed", by, object{})
	}
	if s.lagging {
		s.lateMerges = append(s.lateMerges, showMerged)
	} else {
		showMerged()
	}
	return merged.SHA
}

// A MergeGroup is a pull request in the merge queue, merged on top of those
// ahead of it.
type MergeGroup struct {
	// SHA is the commit that checks must report on.
	SHA string

	pull   *Pull
	by     *Account
	branch string
	commit *commit
}

// Enqueue adds the pull request to its base's merge queue.
func (p *Pull) Enqueue(by *Account) *MergeGroup {
	r := p.Repo
	defer r.sim.act()()
	parent := r.tip(p.base)
	for _, ahead := range r.queue {
		if ahead.pull.base == p.base {
			parent = ahead.commit
		}
	}
	g := &MergeGroup{
		pull: p, by: by, commit: p.mergeInto(parent, by),
		branch: fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", p.base, p.Number, parent.SHA),
	}
	g.SHA = g.commit.SHA
	r.queue = append(r.queue, g)
	p.announce("enqueued", by, object{})
	r.moveBranch(g.branch, g.commit, r.sim.account("github-merge-queue[bot]", "Bot"), "")
	r.raise("merge_group", by, object{"action": "checks_requested", "merge_group": g.wire()})
	return g
}

// Merge moves the base branch to the group's commit.
func (g *MergeGroup) Merge() {
	defer g.pull.Repo.sim.act()()
	g.pull.land(g.commit, g.by, "merge_queue_merge")
	g.destroy("merged")
}

// Blocked reports whether a required check is not met on the group's commit. That
// is all that a queue with the HEADGREEN strategy asks before it merges the group
// and every one ahead of it.
func (g *MergeGroup) Blocked() bool {
	defer g.pull.Repo.sim.look()()
	return g.pull.Repo.blocks(g.pull.base, g.SHA)
}

// Dequeue takes the group out of the queue unmerged.
func (g *MergeGroup) Dequeue() {
	defer g.pull.Repo.sim.act()()
	g.destroy("dequeued")
}

func (g *MergeGroup) destroy(reason string) {
	r := g.pull.Repo
	r.queue = slices.DeleteFunc(r.queue, func(other *MergeGroup) bool { return other == g })
	r.raise("merge_group", g.by, object{"action": "destroyed", "reason": reason, "merge_group": g.wire()})
	r.deleteBranch(g.branch, g.by)
}

func (g *MergeGroup) wire() object {
	return object{
		"head_sha": g.SHA, "head_ref": "refs/heads/" + g.branch,
		"base_sha": g.commit.Parents[0].SHA, "base_ref": "refs/heads/" + g.pull.base,
		"head_commit": g.pull.Repo.wirePushed(g.commit),
	}
}

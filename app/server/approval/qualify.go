package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// Qualify is for others who take a person's word on a pull request. It gives a [Denial]
// to anyone who is not one of the policy's plain approvers there, and the terms of the rest.
func (s *Service) Qualify(ctx context.Context, repo *inventory.Repo, number int, policy fact.Policy, actor forge.Account) (exception, self bool, err error) {
	pull, err := repo.Pull(ctx, number)
	if err != nil {
		return false, false, err
	}
	unscoped := []fact.Finding{{}}
	granted, err := s.qualify(ctx, &candidate{repo: repo, pull: pull, policy: policy, findings: unscoped}, actor)
	return granted.exception, granted.self, err
}

// A grant is what one person may accept of a verdict, and on what terms.
type grant struct {
	findings []fact.Finding
	// exception marks an admin who is no approver, and self someone with a hand in the change.
	exception, self bool
}

// qualify denies anyone who may accept nothing. An approver gets their own findings, even
// if they are an admin, so that one press never overrides another team unawares.
func (s *Service) qualify(ctx context.Context, p *candidate, actor forge.Account) (grant, error) {
	permission, known, err := p.repo.Forge.Permission(ctx, actor)
	switch {
	case err != nil:
		return grant{}, err
	case actor.Bot, known.Bot, actor.Login == "":
		return grant{}, deny("%s is a bot. Only a person can accept.", actor.Login)
	case permission < forge.Write:
		return grant{}, deny("%s has no write access to this repository.", actor.Login)
	}
	hand, complete, err := s.involvement(ctx, p, actor)
	if err != nil {
		return grant{}, err
	}
	if hand != "" && !p.policy.SelfApproval {
		return grant{}, deny("%s %s, so someone else must accept.", actor.Login, hand)
	}
	theirs, err := p.share(ctx, actor)
	isApprover, isIndependent := len(theirs) > 0, complete || p.policy.SelfApproval
	switch {
	case err != nil:
		return grant{}, err
	case isApprover && len(p.waiting(theirs)) == 0 && len(p.waiting(p.findings)) > 0:
		return grant{}, deny("The findings that %s can accept are accepted already. The rest need other approvers.", actor.Login)
	case isApprover && isIndependent:
		return grant{findings: theirs, self: hand != ""}, nil
	case permission == forge.Admin:
		return grant{findings: p.findings, exception: true, self: hand != ""}, nil
	case isApprover:
		return grant{}, deny("%s does not list all of this %s's commits, so only a repository admin can accept.", p.repo.Site.Name, p.repo.Site.PullNoun)
	}
	return grant{}, deny("%s is not among the policy's approvers of these findings, nor an admin of this repository.", actor.Login)
}

// involvement says what hand someone had in the change, if any, and whether all
// of its commits could be looked at.
func (s *Service) involvement(ctx context.Context, p *candidate, actor forge.Account) (hand string, complete bool, err error) {
	isActor := func(account forge.Account) bool {
		return actor.Is(account.Login) || actor.ID != 0 && account.ID == actor.ID
	}
	if isActor(p.pull.Author) {
		return "opened this " + p.repo.Site.PullNoun, true, nil
	}
	if p.pull.Author.Bot && slices.ContainsFunc(p.pull.Assignees, isActor) {
		return "is the assignee of the bot that opened this " + p.repo.Site.PullNoun, true, nil
	}
	if pushed, err := s.hasPushed(ctx, p, actor); pushed || err != nil {
		return "pushed to this " + p.repo.Site.PullNoun, true, err
	}
	commits, err := p.repo.Forge.Commits(ctx, p.pull.Number)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return "", false, fmt.Errorf("list the pull request's commits: %w", err)
	}
	complete = err == nil && len(commits) >= p.pull.Commits
	if slices.ContainsFunc(commits, func(c forge.Commit) bool { return isActor(c.Author.Account) || isActor(c.Committer.Account) }) {
		return "wrote a commit of this " + p.repo.Site.PullNoun, true, nil
	}
	if named, err := isNamed(ctx, p, actor, commits); named || err != nil {
		return "co-authored a commit of this " + p.repo.Site.PullNoun, true, err
	}
	return "", complete, nil
}

// isNamed looks for someone among the names that the forge has matched to no
// account: those in Co-authored-by trailers, and unknown authors.
func isNamed(ctx context.Context, p *candidate, actor forge.Account, commits []forge.Commit) (bool, error) {
	var named []forge.Identity
	for _, commit := range commits {
		named = append(named, coAuthors(commit.Message)...)
		if commit.Author.Account.Login == "" {
			named = append(named, commit.Author.Identity)
		}
	}
	if len(named) == 0 {
		return false, nil
	}
	known, err := p.repo.Forge.Identities(ctx, actor)
	return slices.ContainsFunc(named, func(identity forge.Identity) bool { return resembles(identity, actor, known) }), err
}

func coAuthors(message string) (named []forge.Identity) {
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(line, ":")
		if !strings.EqualFold(strings.TrimSpace(key), "Co-authored-by") {
			continue
		}
		name, email, _ := strings.Cut(value, "<")
		email, _, _ = strings.Cut(email, ">")
		named = append(named, forge.Identity{Name: strings.TrimSpace(name), Email: strings.TrimSpace(email)})
	}
	return named
}

// resembles errs towards yes: a wrong yes only sends for another approver.
func resembles(identity forge.Identity, actor forge.Account, known []forge.Identity) bool {
	mailbox, _, _ := strings.Cut(identity.Email, "@")
	// GitHub's own addresses are "login@" and "id+login@".
	id, login, _ := strings.Cut(mailbox, "+")
	hasID := login != "" && id == fmt.Sprint(actor.ID)
	if hasID || slices.ContainsFunc([]string{strings.TrimPrefix(identity.Name, "@"), id, login}, actor.Is) {
		return true
	}
	same := func(a, b string) bool { return a != "" && strings.EqualFold(a, b) }
	return slices.ContainsFunc(known, func(k forge.Identity) bool { return same(k.Email, identity.Email) || same(k.Name, identity.Name) })
}

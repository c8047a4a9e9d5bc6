package merges

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// recordCommits notes which merge or bypass brought each commit of a push, so that
// any id from git blame leads to its verdict. Those events name only the commit that
// became the tip: not the commits under a merge commit, nor the others of a rebase.
func (r *Recorder) recordCommits(ctx context.Context, m move) error {
	parents, err := parentsOf(ctx, m.repo, m.After)
	if isOnlyCommit := slices.Equal(parents, []string{m.Before}); isOnlyCommit || err != nil {
		return err
	}
	commits, err := m.repo.Forge.Between(ctx, m.Before, m.After, maxPushed)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return fmt.Errorf("list the pushed commits: %w", err)
	}
	arrivals, err := r.arrivalsOf(ctx, m, commits)
	if err != nil {
		return err
	}
	share(commits, arrivals)
	for _, a := range arrivals {
		others := slices.DeleteFunc(a.commits, func(id string) bool { return id == a.event.Subject.Commit })
		if len(others) == 0 {
			continue
		}
		_, err := r.Ledger.Append(ctx, chain.Draft{
			Tenant: a.event.Tenant, Once: strconv.FormatInt(a.event.Seq, 10), Subject: a.event.About(""), Body: chain.Commits{IDs: others},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// An arrival is a merge or a bypass, with the commits that it brought.
type arrival struct {
	event   *chain.Event
	commits []string
}

// arrivalsOf lists those of a push, oldest first. A merge queue lands several at once.
func (r *Recorder) arrivalsOf(ctx context.Context, m move, commits []forge.Commit) (arrivals []*arrival, err error) {
	var ids []string
	for _, commit := range commits {
		if commit.ID != m.After {
			ids = append(ids, commit.ID)
		}
	}
	for _, id := range append(ids, m.After) {
		events, err := r.landings(ctx, m.repo, id)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			merge, err := chain.MergeOf(event)
			if err != nil {
				return nil, err
			}
			if merge.Branch == m.Branch {
				arrivals = append(arrivals, &arrival{event, merge.Strays})
			}
		}
	}
	return arrivals, nil
}

// share gives each commit to the first arrival that has it as an ancestor. One that
// has its commits already, as a bypass has its strays, keeps just those.
func share(commits []forge.Commit, arrivals []*arrival) {
	unshared := map[string][]string{} // the parents of each
	for _, commit := range commits {
		unshared[commit.ID] = commit.Parents
	}
	isStray := map[string]bool{}
	for _, a := range arrivals {
		for _, id := range a.commits {
			isStray[id] = true
		}
	}
	for _, a := range arrivals {
		if a.commits != nil {
			continue
		}
		for next := []string{a.event.Subject.Commit}; len(next) > 0; next = next[1:] {
			parents, isFree := unshared[next[0]]
			if isFree && !isStray[next[0]] {
				a.commits = append(a.commits, next[0])
			}
			delete(unshared, next[0])
			next = append(next, parents...)
		}
	}
}

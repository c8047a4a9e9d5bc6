package console

import (
	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A story is one change as an auditor asks about it: its verdict, who accepted what and why, and its merge.
type story struct {
	*rollup.Change
	Acceptances []acceptance
	// Landed is nil unless it is on its branch. Cause is set for a bypass.
	Landed *chain.Event
	Merge  chain.Merge
	Cause  string
}

type acceptance struct {
	store.Entry[chain.Acceptance]
	// Later is the reason that was given afterwards. It has no Event if there is none.
	Later store.Entry[chain.Reason]
	// MayExplain says that it has no reason yet, and is the viewer's.
	MayExplain bool
}

// storyOf reads the story of the change that an event is about.
func (r *request) storyOf(event *chain.Event) (s story, err error) {
	if s.Change, err = r.console.Rollups.ReadChange(r.Context(), event); err != nil {
		return s, err
	}
	if s.Acceptances, err = r.acceptancesOf(s.Key); err != nil {
		return s, err
	}
	if s.Landing == 0 {
		return s, nil
	}
	if s.Landed, err = r.console.Ledger.Get(r.Context(), r.Tenant, s.Landing); err != nil {
		return s, err
	}
	if s.Landed.Is(chain.Merge{}) {
		s.Merge, err = chain.Decode[chain.Merge](s.Landed)
		return s, err
	}
	bypass, err := chain.Decode[chain.Bypass](s.Landed)
	s.Merge, s.Cause = bypass.Merge, bypass.Cause
	return s, err
}

func (r *request) acceptancesOf(change rollup.Key) (all []acceptance, err error) {
	if change.Pull == 0 {
		return nil, nil
	}
	q := r.query()
	q.Repos, q.PR, q.Oldest = []int64{change.RepoID}, change.Pull, true
	for entry, err := range store.AllOf[chain.Acceptance](r.Context(), r.console.Ledger, q) {
		if err != nil {
			return nil, err
		}
		a := acceptance{Entry: entry}
		if a.Later, err = report.LaterReason(r.Context(), r.console.Ledger, entry); err != nil {
			return nil, err
		}
		hasReason := entry.Body.Reason != "" || a.Later.Event != nil
		a.MayExplain = !hasReason && entry.Body.ActorID == r.Viewer.Account.ID
		all = append(all, a)
	}
	return all, nil
}

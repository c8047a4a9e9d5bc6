package console

import (
	"cmp"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// maxWaiving bounds the repositories whose policies the overview opens.
const maxWaiving = 10

type liveWaivers struct {
	Live []liveWaiver
	// Unread counts the further repositories that may have some.
	Unread int
}

type liveWaiver struct {
	fact.Waiver
	// In is the repository, and Seq the verdict whose snapshot holds the waiver.
	In  string
	Seq int64
}

// liveWaivers are those on each default branch, as the ledger last saw it.
func (c *Console) liveWaivers(r *Request) (w liveWaivers, err error) {
	ids, err := c.waiving(r)
	if err != nil {
		return w, err
	}
	repos, err := r.repositories(len(ids), `r.active AND r.id = ANY ($4)`, ids)
	if err != nil {
		return w, err
	}
	w.Unread = max(len(repos)-maxWaiving, 0)
	for _, repo := range repos[:len(repos)-w.Unread] {
		policy, seq, err := c.latestPolicy(r, repo)
		if err != nil {
			return w, err
		}
		for _, waiver := range report.Live(policy, c.today()) {
			w.Live = append(w.Live, liveWaiver{waiver, repo.FullName, seq})
		}
	}
	slices.SortStableFunc(w.Live, func(a, b liveWaiver) int { return cmp.Compare(a.Expires, b.Expires) })
	return w, nil
}

// waiving lists the repositories in which any verdict has seen a waiver that is still to expire.
func (c *Console) waiving(r *Request) (ids []int64, err error) {
	counts, err := c.Ledger.Counts(r.Context(), store.CountQuery{
		Tenant: r.Tenant, Repos: r.Repos(), Type: chain.Verdict{}.Type().Name, Label: chain.LabelWaivers, ByRepo: true,
	})
	today := c.today().Format(time.DateOnly)
	for _, count := range counts {
		if count.Value >= today {
			ids = append(ids, count.RepoID)
		}
	}
	return ids, err
}

// latestPolicy is the base's of the default branch's last verdict, or the head's if that change has since landed.
func (c *Console) latestPolicy(r *Request, repo repository) (*fact.Policy, int64, error) {
	q := r.Query(chain.Types(chain.Verdict{}, chain.Merge{}, chain.Bypass{})...)
	q.Repos, q.Limit = []int64{repo.ID}, 4
	for event, err := range c.Ledger.All(r.Context(), q) {
		if err != nil {
			return nil, 0, err
		}
		seq := event.Seq
		if !event.Is(chain.Verdict{}) {
			seq = event.Subject.Refers
		}
		if seq == 0 {
			continue // it landed without a verdict
		}
		verdict, err := store.GetOf[chain.Verdict](r.Context(), c.Ledger, r.Tenant, seq)
		switch {
		case err != nil:
			return nil, 0, err
		case verdict.Body.BaseRef != repo.DefaultBranch:
		case seq == event.Seq:
			return verdict.Body.Snapshot.Base.Policy, seq, nil
		default:
			return verdict.Body.Snapshot.HeadPolicy(), seq, nil
		}
	}
	return nil, 0, nil
}

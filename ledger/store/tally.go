package store

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A counted is the key of a row of listing_count.
type counted struct {
	repo  int64
	of    string
	label chain.Label
	day   time.Time
}

// A tally is what some events add to such a row.
type tally struct {
	counted
	events, first, last int64
}

func (l listing) tallies() (tallies []*tally) {
	byKey := map[counted]*tally{}
	for _, h := range l {
		for _, key := range countedUnder(h) {
			t := byKey[key]
			if t == nil {
				t = &tally{counted: key, first: h.Seq}
				byKey[key], tallies = t, append(tallies, t)
			}
			t.events, t.last = t.events+1, h.Seq
		}
	}
	return tallies
}

// countedUnder lists the rows that count an event. Enforcement is half of all
// events and nobody asks how much of it there was, so it is only in the day's total.
// So is a list of commits, whose labels never recur.
func countedUnder(h *chain.Header) []counted {
	day, labels := h.Time.UTC().Truncate(24*time.Hour), h.Labels
	keys := []counted{{day: day}}
	if h.Kind == chain.KindEnforcement || h.Type == (chain.Commits{}).Type().Name {
		return keys
	}
	if len(labels) == 0 {
		labels = []chain.Label{{}}
	}
	for _, label := range labels {
		keys = append(keys, counted{0, h.Type, label, day})
		if h.Subject.RepoID != 0 {
			keys = append(keys, counted{h.Subject.RepoID, h.Type, label, day})
		}
	}
	return keys
}

func (l listing) queueCounts(batch *pgx.Batch, tenant string) {
	tallies := l.tallies()
	batch.Queue(`INSERT INTO listing_count AS old (tenant, repo_id, type, name, day, value, events, first, last)
		SELECT $1, unnest($2::bigint[]), unnest($3::text[]), unnest($4::text[]), unnest($5::date[]), unnest($6::text[]),
			unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::bigint[])
		ON CONFLICT (tenant, repo_id, type, name, day, value) DO UPDATE SET events = old.events + excluded.events, last = excluded.last`,
		tenant,
		column(tallies, func(t *tally) int64 { return t.repo }),
		column(tallies, func(t *tally) string { return t.of }),
		column(tallies, func(t *tally) string { return t.label.Name }),
		column(tallies, func(t *tally) time.Time { return t.day }),
		column(tallies, func(t *tally) string { return indexed(t.label.Value) }),
		column(tallies, func(t *tally) int64 { return t.events }),
		column(tallies, func(t *tally) int64 { return t.first }),
		column(tallies, func(t *tally) int64 { return t.last }))
}

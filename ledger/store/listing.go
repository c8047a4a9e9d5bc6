package store

import (
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxIndexed keeps a value well within what a B-tree entry holds.
const maxIndexed = 400

// A listing is some events, in order, for the derived tables. Their rows are made
// from the headers alone, so they can be rebuilt without knowing any type of body.
type listing []*chain.Header

func (l listing) queue(batch *pgx.Batch, tenant string) {
	l.queueEvents(batch, tenant)
	l.queueLabels(batch, tenant)
	l.queueCounts(batch, tenant)
}

func (l listing) queueEvents(batch *pgx.Batch, tenant string) {
	batch.Queue(`INSERT INTO listing_event (tenant, seq, time, kind, type, once, repo_id, pr, commit, actor, refers)
		SELECT $1, unnest($2::bigint[]), unnest($3::timestamptz[]), unnest($4::text[]), unnest($5::text[]), unnest($6::uuid[]),
			nullif(unnest($7::bigint[]), 0), nullif(unnest($8::bigint[]), 0), nullif(unnest($9::text[]), ''),
			nullif(unnest($10::text[]), ''), nullif(unnest($11::bigint[]), 0)`,
		tenant,
		column(l, func(h *chain.Header) int64 { return h.Seq }),
		column(l, func(h *chain.Header) time.Time { return h.Time }),
		column(l, func(h *chain.Header) string { return string(h.Kind) }),
		column(l, func(h *chain.Header) string { return h.Type }),
		column(l, onceOf),
		column(l, func(h *chain.Header) int64 { return h.Subject.RepoID }),
		column(l, func(h *chain.Header) int64 { return int64(h.Subject.PR) }),
		column(l, func(h *chain.Header) string { return indexed(h.Subject.Commit) }),
		column(l, func(h *chain.Header) string { return indexed(h.Subject.Actor) }),
		column(l, func(h *chain.Header) int64 { return h.Subject.Refers }))
}

func (l listing) queueLabels(batch *pgx.Batch, tenant string) {
	var labels pgtype.FlatArray[string]
	var seqs, masks pgtype.FlatArray[int64]
	for _, h := range l {
		mask := maskOf(h.Labels, h.Subject.RepoID)
		for _, label := range h.Labels {
			labels, seqs, masks = append(labels, indexedLabel(label)), append(seqs, h.Seq), append(masks, mask)
		}
	}
	if len(labels) > 0 {
		batch.Queue(`INSERT INTO listing_label (tenant, label, seq, mask)
			SELECT $1, unnest($2::text[]), unnest($3::bigint[]), unnest($4::bigint[])`, tenant, labels, seqs, masks)
	}
}

// maskOf is a Bloom filter, in 63 bits, of some labels and of a repository unless that is zero.
func maskOf(labels []chain.Label, repo int64) (mask int64) {
	add := func(text string) {
		hash := chain.Sum([]byte(text))
		for _, b := range hash[:4] {
			mask |= 1 << (b % 63)
		}
	}
	for _, label := range labels {
		add(label.Name + "=" + label.Value)
	}
	if repo != 0 {
		add(strconv.FormatInt(repo, 10))
	}
	return mask
}

// indexed makes any text fit a Postgres index, and keeps different texts apart.
func indexed(text string) string {
	text = canon.Escape(text)
	if len(text) > maxIndexed {
		return strings.ToValidUTF8(text[:maxIndexed], "") + "…" + chain.Sum([]byte(text)).String()
	}
	return text
}

func indexedLabel(label chain.Label) string { return indexed(label.Name + "=" + label.Value) }

// onceOf digests an event's idempotency key with its scope. It is null if there is no key.
func onceOf(h *chain.Header) pgtype.UUID {
	if h.Once == "" {
		return pgtype.UUID{}
	}
	hash := chain.Sum([]byte(h.Tenant + "\n" + h.Type + "\n" + h.Once))
	return pgtype.UUID{Bytes: [16]byte(hash[:]), Valid: true}
}

package store

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// attachments are what a transaction writes beside its events.
type attachments struct {
	// stored has the parts and the kernel that need not be sent.
	stored map[chain.Hash]bool

	fresh chain.Attachments
	// kernel is set if the ledger's own is to be stored.
	kernel bool
}

// lookUp asks which of the expected events' parts, and whether their kernel, are stored already.
func (a *attachments) lookUp(batch *pgx.Batch, tenant string, expected []*chain.Pending) {
	parts, kernel := map[chain.Hash][]byte{}, chain.Hash{}
	for _, pending := range expected {
		maps.Copy(parts, pending.Parts)
		if pending.HasSnapshot {
			kernel = pending.Kernel
		}
	}
	if len(parts) == 0 {
		return
	}
	batch.Queue(`SELECT p.digest FROM unnest($2::bytea[]) wanted (digest),
		LATERAL (SELECT digest FROM evidence_part WHERE tenant = $1 AND digest = wanted.digest LIMIT 1) p
		UNION ALL SELECT digest FROM evidence_kernel WHERE digest = $3`,
		tenant, rawDigests(slices.Collect(maps.Keys(parts))), kernel[:]).Query(a.scanStored)
}

func (a *attachments) scanStored(rows pgx.Rows) error {
	digests, err := pgx.CollectRows(rows, scanDigest)
	for _, digest := range digests {
		a.stored[digest] = true
	}
	return err
}

// add takes those of an event's attachments that are not stored. A part that is
// stored has all that it refers to stored with it.
func (a *attachments) add(pending *chain.Pending) {
	parts, excerpts := pending.Needs(a.stored)
	for _, digest := range parts {
		a.stored[digest] = true
		a.fresh.AddPart(digest, pending.Parts[digest])
	}
	for _, digest := range excerpts {
		a.fresh.AddExcerpt(digest, pending.Excerpts[digest])
	}
	a.kernel = a.kernel || !a.stored[pending.Kernel]
}

func (a *attachments) queue(batch *pgx.Batch, tenant string, kernel []byte) {
	if digests := slices.Collect(maps.Keys(a.fresh.Parts)); len(digests) > 0 {
		batch.Queue(`INSERT INTO evidence_part (tenant, digest, content) SELECT $1, unnest($2::bytea[]), unnest($3::bytea[])`,
			tenant, rawDigests(digests),
			column(digests, func(digest chain.Hash) []byte { return a.fresh.Parts[digest] }))
	}
	if digests := slices.Collect(maps.Keys(a.fresh.Excerpts)); len(digests) > 0 {
		batch.Queue(`INSERT INTO evidence_excerpt (tenant, digest, salt, text)
			SELECT $1, unnest($2::bytea[]), unnest($3::bytea[]), unnest($4::bytea[]) ON CONFLICT DO NOTHING`,
			tenant, rawDigests(digests),
			column(digests, func(digest chain.Hash) []byte { return a.fresh.Excerpts[digest].Salt }),
			column(digests, func(digest chain.Hash) []byte { return a.fresh.Excerpts[digest].Text }))
	}
	if a.kernel {
		batch.Queue("INSERT INTO evidence_kernel VALUES (sha256($1), $1) ON CONFLICT DO NOTHING", kernel)
	}
}

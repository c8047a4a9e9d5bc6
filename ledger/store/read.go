package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Get returns one event whole, with its snapshot and excerpts. If the stored
// event is not as it was signed, the error is a [*chain.Fault].
func (l *Ledger) Get(ctx context.Context, tenant string, seq int64) (*chain.Event, error) {
	records, err := span{tenant, seq, seq, 1}.load(ctx, l.pool)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("event %d of %s: %w", seq, tenant, ErrNotFound)
	}
	events, err := l.open(ctx, tenant, records, true, nil)
	if err != nil {
		return nil, err
	}
	return events[0], nil
}

// open makes events of records that need not be adjacent. Damaged is as in [Query].
func (l *Ledger) open(ctx context.Context, tenant string, records []chain.Record, withParts bool, damaged func(*chain.Fault)) ([]*chain.Event, error) {
	if len(records) == 0 {
		return nil, nil
	}
	keyrings, err := l.loadKeyrings(ctx, l.pool, tenant)
	if err != nil {
		return nil, err
	}
	attached, err := l.loadAttachments(ctx, tenant, records, withParts)
	if err != nil {
		return nil, err
	}
	attacher := chain.Attacher{Attachments: attached, WithoutParts: !withParts}
	events := make([]*chain.Event, 0, len(records))
	for _, record := range records {
		event, err := keyrings.open(record)
		if err == nil {
			err = attacher.Attach(event)
		}
		switch fault, isFault := errors.AsType[*chain.Fault](err); {
		case isFault && damaged != nil:
			damaged(fault)
		case err != nil:
			return nil, err
		default:
			events = append(events, event)
		}
	}
	return events, nil
}

// loadAttachments fetches what the records refer to, from their own tenant only.
func (l *Ledger) loadAttachments(ctx context.Context, tenant string, records []chain.Record, withParts bool) (*chain.Attachments, error) {
	attached := &chain.Attachments{}
	var contents [][]byte
	for _, record := range records {
		contents = append(contents, record.Body)
	}
	var excerpts []chain.Hash
	for len(contents) > 0 {
		parts, more := chain.References(contents...)
		excerpts = append(excerpts, more...)
		if !withParts {
			break
		}
		var err error
		if contents, err = l.loadParts(ctx, tenant, parts, attached); err != nil {
			return nil, err
		}
	}
	return attached, l.loadExcerpts(ctx, tenant, excerpts, attached)
}

// loadParts returns the contents that attached did not have.
func (l *Ledger) loadParts(ctx context.Context, tenant string, digests []chain.Hash, attached *chain.Attachments) (fresh [][]byte, err error) {
	if len(digests) == 0 {
		return nil, nil
	}
	rows, _ := l.pool.Query(ctx, "SELECT digest, content FROM evidence_part WHERE tenant = $1 AND digest = ANY ($2)", tenant, rawDigests(digests))
	var digest, content []byte
	_, err = pgx.ForEachRow(rows, []any{&digest, &content}, func() error {
		if _, had := attached.Parts[chain.Hash(digest)]; !had {
			attached.AddPart(chain.Hash(digest), content)
			fresh = append(fresh, content)
		}
		return nil
	})
	return fresh, err
}

func (l *Ledger) loadExcerpts(ctx context.Context, tenant string, digests []chain.Hash, attached *chain.Attachments) error {
	if len(digests) == 0 {
		return nil
	}
	rows, _ := l.pool.Query(ctx, `SELECT digest, salt, text, coalesce(erased_by, 0)
		FROM evidence_excerpt WHERE tenant = $1 AND digest = ANY ($2)`, tenant, rawDigests(digests))
	var digest []byte
	var excerpt chain.Excerpt
	_, err := pgx.ForEachRow(rows, []any{&digest, &excerpt.Salt, &excerpt.Text, &excerpt.ErasedBy}, func() error {
		attached.AddExcerpt(chain.Hash(digest), excerpt)
		return nil
	})
	return err
}

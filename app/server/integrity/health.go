package integrity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Health is what is known of a chain. The table chain_health says what each field is.
type Health struct {
	Running  bool
	Actor    string
	Progress int64
	Failure  string

	VerifiedAt *time.Time
	Checkpoint string
	Replays    string
	Differed   bool

	BrokenAt   *time.Time
	BreakSeq   int64
	BreakCause string
}

// IsBroken reports whether a break was found, and no verification has passed since.
func (h Health) IsBroken() bool { return h.BrokenAt != nil }

// State is "broken", "intact" or "not verified".
func (h Health) State() string {
	switch {
	case h.IsBroken():
		return "broken"
	case h.VerifiedAt != nil:
		return "intact"
	}
	return "not verified"
}

// VerifiedTo is the seq up to which the chain last held, or zero.
func (h Health) VerifiedTo() int64 {
	if found, err := chain.FindCheckpoints(h.Checkpoint); err == nil {
		return found[0].Seq
	}
	return 0
}

// Health returns a chain's.
func (m *Monitor) Health(ctx context.Context, tenant string) (Health, error) {
	rows, _ := m.db.Query(ctx, `
		SELECT run <> '' AND heartbeat > now() - $2::interval, actor, progress, failure,
			verified_at, checkpoint, replays, differed, broken_at, break_seq, break_cause
		FROM chain_health WHERE tenant = $1`, tenant, abandoned)
	health, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Health])
	if errors.Is(err, pgx.ErrNoRows) {
		return Health{}, nil
	}
	return health, err
}

// enrol gives each of some chains its row, and returns all the chains that are due.
func (m *Monitor) enrol(ctx context.Context, tenants []string) (due []string, err error) {
	rows, _ := m.db.Query(ctx, `
		WITH added AS (INSERT INTO chain_health (tenant) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING RETURNING tenant)
		SELECT tenant FROM added UNION SELECT tenant FROM chain_health WHERE due_at <= now()`, tenants)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Notice raises the alarm for a fault that someone came upon in reading. A chain
// that is known to be broken keeps its first break.
func (m *Monitor) Notice(ctx context.Context, fault *chain.Fault) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	health, err := m.Health(ctx, fault.Tenant)
	if err == nil && !health.IsBroken() {
		err = m.raise(ctx, fault)
	}
	m.warn(ctx, err)
}

// raise notes a break, and records it once however often it is found again.
func (m *Monitor) raise(ctx context.Context, fault *chain.Fault) error {
	var since time.Time
	cause := fmt.Sprintf("%.1000s", canon.Escape(fault.Cause))
	err := m.db.QueryRow(ctx, `
		INSERT INTO chain_health AS old (tenant, broken_at, break_seq, break_cause) VALUES ($1, now(), $2, $3)
		ON CONFLICT (tenant) DO UPDATE SET broken_at = coalesce(old.broken_at, now()), break_seq = $2, break_cause = $3
		RETURNING broken_at`, fault.Tenant, fault.Seq, cause).Scan(&since)
	if err != nil {
		return err
	}
	m.log.Error("a chain is broken", "tenant", fault.Tenant, "seq", fault.Seq, "cause", cause)
	alarm := chain.Draft{
		Tenant: fault.Tenant, Once: fmt.Sprintf("%s/%d/%d", fault.Tenant, fault.Seq, since.UnixMicro()),
		Body: chain.Break{Tenant: fault.Tenant, Seq: fault.Seq, Cause: cause},
	}
	if !m.canExtend(ctx, fault.Tenant) {
		alarm.Tenant = chain.Platform
	}
	if _, err = m.ledger.Append(ctx, alarm); err != nil && alarm.Tenant != chain.Platform {
		alarm.Tenant = chain.Platform
		_, err = m.ledger.Append(ctx, alarm)
	}
	return errors.Join(err, m.countBroken(ctx))
}

// canExtend is false for a chain that has lost its tail. An alarm must not take a seq that a restored event needs.
func (m *Monitor) canExtend(ctx context.Context, tenant string) bool {
	health, healthErr := m.Health(ctx, tenant)
	length, lengthErr := m.ledger.Length(ctx, tenant)
	return errors.Join(healthErr, lengthErr) == nil && length >= health.VerifiedTo()
}

func (m *Monitor) countBroken(ctx context.Context) error {
	var broken float64
	err := m.db.QueryRow(ctx, `SELECT count(*) FROM chain_health WHERE broken_at IS NOT NULL`).Scan(&broken)
	if err == nil {
		m.broken.Set(broken)
	}
	return err
}

// Package migrations holds the database's schema as numbered SQL files, and
// applies them together with the queue's own.
package migrations

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed *.sql
var files embed.FS

// Up brings the schema up to date. Replicas may call it together. A role that
// owns nothing may call it too, as long as there is nothing to do.
func Up(ctx context.Context, pool *pgxpool.Pool) error {
	// The lock has a connection to itself, so a pool of one is enough.
	lock, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer lock.Close(context.WithoutCancel(ctx))
	if _, err := lock.Exec(ctx, "SELECT pg_advisory_lock(hashtext('plumbgate migrations'))"); err != nil {
		return err
	}
	if err := upQueue(ctx, pool); err != nil {
		return fmt.Errorf("migrating the queue: %w", err)
	}
	provider, err := newProvider(pool)
	if err != nil {
		return err
	}
	defer provider.Close()
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating the schema: %w", err)
	}
	return nil
}

// Pending reports whether the database lacks any of this build's migrations.
func Pending(ctx context.Context, pool *pgxpool.Pool) (bool, error) {
	provider, err := newProvider(pool)
	if err != nil {
		return false, err
	}
	defer provider.Close()
	return provider.HasPending(ctx)
}

func upQueue(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func newProvider(pool *pgxpool.Pool) (*goose.Provider, error) {
	return goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), files, goose.WithDisableGlobalRegistry(true))
}

// Grant gives an existing role what a server needs and no more: it may add
// evidence but not change it, and owns nothing whose triggers it could remove.
// Call it again after each upgrade, for the new tables.
func Grant(ctx context.Context, pool *pgxpool.Pool, role string) error {
	var schema string
	if err := pool.QueryRow(ctx, "SELECT quote_ident(current_schema())").Scan(&schema); err != nil {
		return err
	}
	_, err := pool.Exec(ctx, fmt.Sprintf(`
		GRANT USAGE ON SCHEMA %[1]s TO %[2]s;
		GRANT USAGE, SELECT ON ALL SEQUENCES IN SCHEMA %[1]s TO %[2]s;
		GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %[1]s TO %[2]s;
		REVOKE UPDATE, DELETE, TRUNCATE, TRIGGER ON evidence, evidence_part, evidence_kernel, evidence_excerpt FROM %[2]s;
		GRANT UPDATE (salt, text, erased_by) ON evidence_excerpt TO %[2]s;
		REVOKE INSERT, UPDATE, DELETE ON goose_db_version, river_migration FROM %[2]s`,
		schema, pgx.Identifier{role}.Sanitize()))
	return err
}

// Digest identifies this build's set of migrations.
func Digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(allText())))
}

// Defines reports whether source is the body that a migration gave the function.
func Defines(function, source string) bool {
	definition := "FUNCTION " + function + "() RETURNS trigger LANGUAGE plpgsql AS $$" + source + "$$"
	return strings.Contains(allText(), definition)
}

func allText() string {
	var all strings.Builder
	names, _ := fs.Glob(files, "*.sql")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		all.Write(text)
	}
	return all.String()
}

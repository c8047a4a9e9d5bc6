package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/ledger/localpg"
)

const (
	poolSize = 16
	// startupWait lets a database that was started along with the server come up.
	startupWait = 15 * time.Second
)

// Storage says where the ledger is. Every command that reads it embeds this.
type Storage struct {
	// DatabaseURL is DATABASE_URL. Unset, a private Postgres runs in the data folder.
	DatabaseURL    Secret `kong:"-"`
	DataDir        string `env:"PLUMBGATE_DATA_DIR" help:"The folder for keys, fetched repositories and a private Postgres. Default: ~/.local/share/plumbgate, or /var/lib/plumbgate for root."`
	SigningKeyFile string `env:"PLUMBGATE_SIGNING_KEY_FILE" help:"The Ed25519 key that signs the ledger, in PEM. It is made if it is missing and the ledger is empty. Default: one in the data folder."`
	SigningKMSKey  string `name:"signing-kms-key" env:"PLUMBGATE_SIGNING_KMS_KEY" help:"The ARN, id or alias of an Ed25519 key in AWS KMS that signs the ledger, in place of a file."`
}

// AfterApply is how kong has the secret read and the data folder chosen.
func (s *Storage) AfterApply() (err error) {
	if s.SigningKeyFile != "" && s.SigningKMSKey != "" {
		return errors.New("set PLUMBGATE_SIGNING_KEY_FILE or PLUMBGATE_SIGNING_KMS_KEY, not both")
	}
	s.DatabaseURL = Secret(os.Getenv("DATABASE_URL"))
	s.DataDir, err = filepath.Abs(cmp.Or(s.DataDir, defaultDataDir()))
	return err
}

func defaultDataDir() string {
	home, err := os.UserHomeDir()
	if err != nil || os.Geteuid() == 0 {
		return "/var/lib/plumbgate"
	}
	return filepath.Join(home, ".local", "share", "plumbgate")
}

// KeyFile is where the signing key is, or is to be made.
func (s *Storage) KeyFile() string {
	return cmp.Or(s.SigningKeyFile, filepath.Join(s.DataDir, "signing-key.pem"))
}

// Connect opens the database, starting a private one if none is set.
func (s *Storage) Connect(ctx context.Context, log *slog.Logger) (db *pgxpool.Pool, disconnect func(), err error) {
	if s.DatabaseURL == "" {
		return s.connectPrivate(ctx, log)
	}
	if db, err = connect(ctx, string(s.DatabaseURL), nil); err != nil {
		return nil, nil, err
	}
	return db, db.Close, nil
}

// connectPrivate starts a private Postgres, and keeps it running until disconnect.
func (s *Storage) connectPrivate(ctx context.Context, log *slog.Logger) (db *pgxpool.Pool, disconnect func(), err error) {
	log.Info("DATABASE_URL is not set: using a private Postgres", "folder", s.DataDir)
	private, err := localpg.Start(ctx, s.DataDir)
	if err != nil {
		return nil, nil, err
	}
	var keeper sync.WaitGroup
	keeping, stopKeeping := context.WithCancel(context.WithoutCancel(ctx)) // jobs still need it while they drain
	keeper.Go(func() {
		private.Keep(keeping, func(err error) {
			if err != nil {
				log.Error("the private Postgres has stopped, and cannot be started", "error", err)
			} else {
				log.Warn("the private Postgres had stopped, and was started again")
			}
		})
	})
	stop := func() {
		stopKeeping()
		keeper.Wait()
		if err := private.Close(); err != nil {
			log.Error("cannot stop the private Postgres", "error", err)
		}
	}
	if db, err = connect(ctx, private.URL, private.Dial); err != nil {
		stop()
		return nil, nil, err
	}
	return db, func() { db.Close(); stop() }, nil
}

// connect dials in the usual way if dial is nil.
func connect(ctx context.Context, address string, dial pgconn.DialFunc) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// pgx cannot always find the password to hide in an address that it cannot parse.
		return nil, errors.New("DATABASE_URL is not a Postgres address, or names a file that cannot be read")
	}
	if !strings.Contains(address, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	if dial != nil {
		config.ConnConfig.DialFunc = dial
	}
	db, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(startupWait); ; time.Sleep(200 * time.Millisecond) {
		if err = db.Ping(ctx); err == nil {
			return db, nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			db.Close()
			return nil, fmt.Errorf("reach the database: %w", err)
		}
	}
}

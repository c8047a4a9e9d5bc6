package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/kms"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// signer returns the key that the settings name. Its error names the setting.
func (s *Server) signer(ctx context.Context) (*chain.Signer, error) {
	if s.Settings.SigningKMSKey != "" {
		signer, err := kms.NewSigner(ctx, s.Settings.SigningKMSKey)
		if err != nil {
			return nil, fmt.Errorf("PLUMBGATE_SIGNING_KMS_KEY: %w", err)
		}
		return signer, nil
	}
	signer, err := s.fileSigner(ctx)
	if err != nil {
		return nil, fmt.Errorf("PLUMBGATE_SIGNING_KEY_FILE: %w", err)
	}
	return signer, nil
}

// fileSigner makes a key that was named only for an empty ledger, and in a folder
// that is there. Otherwise the path is wrong, or a volume is not mounted.
func (s *Server) fileSigner(ctx context.Context) (*chain.Signer, error) {
	path := s.Settings.KeyFile()
	if s.Settings.SigningKeyFile == "" {
		return chain.EnsureSigner(path)
	}
	length, err := store.New(s.db, store.Options{}).Length(ctx, chain.Platform)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil || length > 0 {
		return chain.LoadSigner(path)
	}
	return chain.EnsureSigner(path)
}

// keyUpkeepInterval is how soon a renewal that failed is tried again.
const keyUpkeepInterval = time.Minute

// keepKeyFresh renews this replica's short-lived key, if it has one, until ctx ends.
func (s *Server) keepKeyFresh(ctx context.Context) {
	if s.Settings.SigningKMSKey == "" {
		return
	}
	expiry := s.metrics.Gauge("signing_key_expiry_timestamp_seconds", "When this replica's short-lived signing key expires.").WithLabelValues()
	for ctx.Err() == nil {
		if err := s.ledger.RenewKey(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("cannot renew the short-lived signing key", "error", err, "expires", s.ledger.KeyExpiry())
		}
		expiry.Set(float64(s.ledger.KeyExpiry().Unix()))
		if err := s.ledger.ShareKeys(ctx); err != nil && ctx.Err() == nil {
			s.Log.Warn("cannot register the ledger's other keys in a new chain", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(keyUpkeepInterval):
		}
	}
}

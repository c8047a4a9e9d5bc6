package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/kms"
	"github.com/plumbgate/plumbgate/ledger/localpg"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// exitBroken says that evidence does not verify, or does not replay.
const exitBroken exitCode = 1

type ledgerCommands struct {
	Verify     verifyCommand     `cmd:"" help:"Check every chain. Exits 1 and names the seq if one is broken."`
	Replay     replayCommand     `cmd:"" help:"Decide again on the stored snapshots. Exits 1 if a verdict differs."`
	Export     exportCommand     `cmd:"" help:"Write a bundle for \"plumbgate verify\", or one verdict as a signed in-toto statement."`
	Checkpoint checkpointCommand `cmd:"" help:"Verify each chain and print a signed checkpoint of its end, to keep elsewhere."`
	Show       showCommand       `cmd:"" help:"Print one event as JSON, with the digests of its excerpts."`
	Erase      eraseCommand      `cmd:"" help:"Destroy an excerpt that should never have been stored."`
	Rebuild    rebuildCommand    `cmd:"" help:"Make the listing tables again from the chains."`
	Key        keyCommand        `cmd:"" help:"Print this server's public key, for auditors."`
	AddKey     addKeyCommand     `cmd:"" help:"Let another key sign: the first step of a rotation."`
	RetireKey  retireKeyCommand  `cmd:"" help:"End a key's right to sign: the last step of a rotation."`
}

// ledgerFlags say where the ledger is.
type ledgerFlags struct {
	settings.Storage `embed:""`
}

// An openLedger is the ledger while one command runs.
type openLedger struct {
	*store.Ledger
	*Session
	// signer is nil if the command only reads, and found no key.
	signer *chain.Signer
	db     *pgxpool.Pool
}

func (f *ledgerFlags) loadSigner(s *Session) (*chain.Signer, error) {
	if f.SigningKMSKey != "" {
		return kms.NewSigner(s.Context, f.SigningKMSKey)
	}
	return chain.LoadSigner(f.KeyFile())
}

// reading runs use on the ledger, with the signing key if that is at hand.
func (f *ledgerFlags) reading(s *Session, use func(*openLedger) error) error {
	signer, err := f.loadSigner(s)
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
	case f.SigningKMSKey != "":
		return fmt.Errorf("%w (to do without the key, unset PLUMBGATE_SIGNING_KMS_KEY)", err)
	default:
		return err
	}
	return f.open(s, signer, use)
}

// signing runs use on the ledger, for a command that must be recorded.
func (f *ledgerFlags) signing(s *Session, use func(*openLedger) error) error {
	signer, err := f.loadSigner(s)
	if err != nil {
		return fmt.Errorf("%w (this command signs; set PLUMBGATE_SIGNING_KEY_FILE, PLUMBGATE_SIGNING_KMS_KEY or PLUMBGATE_DATA_DIR as for the server)", err)
	}
	return f.open(s, signer, use)
}

func (f *ledgerFlags) open(s *Session, signer *chain.Signer, use func(*openLedger) error) error {
	if f.DatabaseURL == "" && !localpg.Exists(f.DataDir) {
		return fmt.Errorf("there is no ledger in %s: set DATABASE_URL or PLUMBGATE_DATA_DIR", f.DataDir)
	}
	db, disconnect, err := f.Connect(s.Context, s.log())
	if err != nil {
		return err
	}
	defer disconnect()
	return use(&openLedger{store.New(db, store.Options{Signer: signer}), s, signer, db})
}

// chains returns the one chain asked for, or else all of them. The platform's
// must exist if any does, so it is listed even if it has been removed.
func (l *openLedger) chains(only string) ([]string, error) {
	tenants, err := l.Tenants(l.Context)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the ledger: %w", err)
	case only != "" && !slices.Contains(tenants, only):
		return nil, fmt.Errorf("there is no chain for the tenant %q", only)
	case only != "":
		return []string{only}, nil
	case len(tenants) > 0 && !slices.Contains(tenants, chain.Platform):
		return slices.Insert(tenants, 0, chain.Platform), nil
	}
	return tenants, nil
}

func (l *openLedger) eachChain(only string, check func(tenant string) error) error {
	tenants, err := l.chains(only)
	if err != nil {
		return err
	}
	return l.each(tenants, check)
}

// each runs check on every chain, whatever becomes of the others, and returns
// the worst outcome. A broken chain outranks one that could not be checked.
func (l *openLedger) each(tenants []string, check func(tenant string) error) error {
	if len(tenants) == 0 {
		fmt.Fprintln(l.Err, "The ledger has no events.")
	}
	var worst error
	for _, tenant := range tenants {
		err := l.report(check(tenant))
		if worst == nil || errors.Is(err, exitBroken) {
			worst = err
		}
	}
	return worst
}

// report prints an error that has not been printed, and gives its exit code.
func (l *openLedger) report(err error) error {
	if _, printed := errors.AsType[exitCode](err); printed || err == nil {
		return err
	}
	if fault, broken := errors.AsType[*chain.Fault](err); broken {
		fmt.Fprintln(l.Out, fault.Headline())
		return exitBroken
	}
	fmt.Fprintf(l.Err, "plumbgate-server: %v\n", err)
	return exitFailed
}

// operator names who ran a command, as far as the machine knows.
func operator() string {
	name := fmt.Sprint("uid ", os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	host, _ := os.Hostname()
	return name + "@" + host
}

package command

import (
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/kms"
)

type keyCommand struct {
	ledgerFlags `embed:""`
}

// Run reads the key itself and not the database, which is what the key is to check.
func (c *keyCommand) Run(s *Session) (err error) {
	var key interface{ Public() chain.PublicKey }
	if c.SigningKMSKey != "" {
		key, err = kms.Open(s.Context, c.SigningKMSKey)
	} else {
		key, err = chain.LoadSigner(c.KeyFile())
	}
	if err == nil {
		fmt.Fprintln(s.Out, key.Public())
	}
	return err
}

type addKeyCommand struct {
	ledgerFlags `embed:""`

	File string `arg:"" optional:"" help:"The new private key, in PEM. It is made if there is no such file."`
	KMS  string `name:"kms" placeholder:"KEY" help:"The ARN, id or alias of a new key in AWS KMS, in place of a file."`
}

func (c *addKeyCommand) next(s *Session) (*chain.Signer, error) {
	if c.KMS != "" {
		return kms.NewSigner(s.Context, c.KMS)
	}
	return chain.EnsureSigner(c.File)
}

func (c *addKeyCommand) Run(s *Session) error {
	if (c.File == "") == (c.KMS == "") {
		return errors.New("give either the new key's file or --kms")
	}
	return c.signing(s, func(l *openLedger) error {
		next, err := c.next(s)
		if err != nil {
			return err
		}
		if err := l.AddKey(l.Context, next, operator()); err != nil {
			return err
		}
		fmt.Fprintf(l.Out, "%s may now sign.\nTo finish a rotation, give it to every replica, then run with it:\n"+
			"  plumbgate-server ledger retire-key %s\n", next.Public(), l.signer.Public())
		return nil
	})
}

type retireKeyCommand struct {
	ledgerFlags `embed:""`

	Key chain.PublicKey `arg:"" help:"The public key, as ed25519:HEX."`
}

func (c *retireKeyCommand) Run(s *Session) error {
	return c.signing(s, func(l *openLedger) error {
		if err := l.RetireKey(l.Context, c.Key, operator()); err != nil {
			return err
		}
		fmt.Fprintf(l.Out, "%s is retired. What it signed before still verifies.\n", c.Key)
		return nil
	})
}

package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/ledger/attest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

type verifyCommand struct {
	File       string   `arg:"" help:"A bundle, an in-toto statement or a report, as the server exported it."`
	Key        []string `placeholder:"KEY" sep:"none" xor:"key" help:"The ledger's public key, as ed25519:HEX or a file, from a source that you trust. Repeatable."`
	AnyKey     bool     `xor:"key" help:"Trust the key that the file names. An edit is still caught, but a file that anyone made afresh passes."`
	Checkpoint []string `placeholder:"FILE" sep:"none" help:"Checkpoints that you kept, which the file must agree with. Repeatable."`
}

func (c *verifyCommand) Run(s *Session) error {
	if len(c.Key) == 0 && !c.AnyKey {
		return errors.New(`give the ledger's public key with --key, since anyone can sign a file with a key of their own. ` +
			`The console's Chain page and "plumbgate-server ledger key" have it. To check only for edits, pass --any-key`)
	}
	verifier, err := c.verifier(s)
	if err != nil {
		return err
	}
	file, err := os.Open(s.path(c.File))
	if err != nil {
		return err
	}
	defer file.Close()
	err = c.verify(s, file, verifier)
	if fault, broken := errors.AsType[*chain.Fault](err); broken {
		fmt.Fprintln(s.Out, fault.Headline())
		return exitRefused
	}
	if errors.Is(err, attest.ErrBroken) {
		fmt.Fprintf(s.Out, "%s: %v\n", c.File, err)
		return exitRefused
	}
	return err
}

// maxStatement is as much as a line of a bundle may hold.
const maxStatement = 256 << 20

// verify tells the three kinds of file apart by how they start.
func (c *verifyCommand) verify(s *Session, file io.ReadSeeker, v chain.Verifier) error {
	text := bufio.NewReader(chain.AsUTF8(file))
	start, _ := text.Peek(40) // a shorter file is none of them, and a failure recurs below
	firstMember := string(bytes.TrimLeft(start, "{ \t\r\n"))
	var signed attest.Verified
	var err error
	switch {
	case strings.HasPrefix(firstMember, `"plumbgate_bundle"`):
		// No code from a bundle runs until all of it is known to be genuine.
		if err := verifyBundle(s, text, v); err != nil {
			return err
		}
		return replayBundle(s, file, v)
	case strings.HasPrefix(firstMember, `"payload`):
		var data []byte
		if data, err = io.ReadAll(io.LimitReader(text, maxStatement)); err == nil {
			signed, err = attest.VerifyVerdict(data, v.Trusted)
		}
	default:
		signed, err = attest.VerifyReport(text, v.Trusted)
	}
	if errors.Is(err, attest.ErrUnsigned) {
		return fmt.Errorf("%s is not a bundle, a statement or a whole report from a plumbgate server: %w", c.File, err)
	} else if err != nil {
		return err
	}
	return describeSigned(s, signed, v)
}

func describeSigned(s *Session, signed attest.Verified, v chain.Verifier) error {
	met, err := signed.Meets(v.Checkpoints)
	if err != nil {
		return err
	}
	at := signed.Checkpoint
	fmt.Fprintf(s.Out, "%s: verified %s\n%[1]s: it names seq %[3]d of the chain, hash %s\n", at.Tenant, signed.Description, at.Seq, at.Hash)
	if len(v.Trusted) == 0 {
		fmt.Fprintf(s.Out, "%s: signer NOT CHECKED, the file names %s\n", at.Tenant, signed.Signer)
	}
	if len(v.Checkpoints) > 0 && met == 0 {
		return fmt.Errorf("no checkpoint given is for seq %d of %s: only a bundle shows how two checkpoints relate", at.Seq, at.Tenant)
	}
	return nil
}

func (c *verifyCommand) verifier(s *Session) (v chain.Verifier, err error) {
	for i, key := range c.Key {
		if !chain.IsKeyText(key) {
			c.Key[i] = s.path(key)
		}
	}
	for i, name := range c.Checkpoint {
		c.Checkpoint[i] = s.path(name)
	}
	if v.Trusted, err = chain.LoadPublicKeys(c.Key); err != nil {
		return v, err
	}
	v.Checkpoints, err = chain.LoadCheckpoints(c.Checkpoint)
	return v, err
}

func verifyBundle(s *Session, file io.Reader, v chain.Verifier) error {
	bundle, err := chain.NewBundleReader(file)
	if err != nil {
		return err
	}
	for _, checkpoint := range v.Checkpoints {
		if !slices.Contains(bundle.Tenants, checkpoint.Tenant) {
			return &chain.Fault{Tenant: checkpoint.Tenant, Seq: 1, Cause: "a checkpoint is for this chain, and the bundle lacks it"}
		}
	}
	for _, v.Tenant = range bundle.Tenants {
		summary, err := bundle.Verify(s.Context, v)
		if err != nil {
			return err
		}
		fmt.Fprintf(s.Out, "%s: %s\n", v.Tenant, summary)
		if len(v.Trusted) == 0 {
			fmt.Fprintf(s.Out, "%s: signer NOT CHECKED, the bundle names %s\n", v.Tenant, summary.Keys.Active())
		}
	}
	return nil
}

// withheld stands in for the kernels of a bundle that anyone could have signed.
func withheld(context.Context, chain.Hash) ([]byte, error) {
	return nil, errors.New("code from a bundle runs only with --key")
}

func replayBundle(s *Session, file io.ReadSeeker, v chain.Verifier) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	bundle, err := chain.NewBundleReader(file)
	if err != nil {
		return err
	}
	replayer := replay.New(withheld)
	if len(v.Trusted) > 0 {
		replayer = replay.New(bundle.Kernel)
	}
	var different, failed int
	for _, v.Tenant = range bundle.Tenants {
		var tally replay.Tally
		v.Inspect = replayer.Inspector(s.Context, &tally)
		if _, err := bundle.Verify(s.Context, v); err != nil {
			return err
		}
		fmt.Fprintf(s.Out, "%s: %s\n", v.Tenant, &tally)
		different, failed = different+tally.Different, failed+tally.Failed
	}
	switch {
	case different > 0:
		return exitRefused
	case failed > 0:
		return exitFailed
	}
	return nil
}

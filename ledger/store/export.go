package store

import (
	"context"
	"fmt"
	"io"

	"github.com/plumbgate/plumbgate/ledger/attest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Export writes chains as a bundle, verifying them as it goes. It first records
// the export in each, so a bundle holds the record of itself.
func (l *Ledger) Export(ctx context.Context, w io.Writer, tenants []string, actor string) error {
	bundle, err := chain.NewBundleWriter(w, tenants)
	if err != nil {
		return err
	}
	for _, tenant := range tenants {
		if err := l.exportChain(ctx, bundle, tenant, actor); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) exportChain(ctx context.Context, bundle *chain.BundleWriter, tenant, actor string) error {
	length, err := l.Length(ctx, tenant)
	if err != nil {
		return err
	}
	if length == 0 {
		return fmt.Errorf("the chain of %s: %w", tenant, ErrNotFound)
	}
	_, err = l.Append(ctx, chain.Draft{Tenant: tenant, Subject: chain.Subject{Actor: actor}, Body: chain.Export{Form: "bundle"}})
	if err != nil {
		return err
	}
	summary, err := l.Verify(ctx, chain.Verifier{Tenant: tenant, Verified: bundle.Page})
	if err != nil {
		return err
	}
	return bundle.End(l.Checkpoint(tenant, summary.Seq, summary.Hash))
}

// ExportStatement writes one verdict as an in-toto statement in a DSSE envelope,
// once it has recorded that. The ledger must have a signer.
func (l *Ledger) ExportStatement(ctx context.Context, w io.Writer, verdict *chain.Event, actor string) error {
	envelope, err := attest.SignVerdict(l.signer.Load(), verdict)
	if err != nil {
		return err
	}
	_, err = l.Append(ctx, chain.Draft{Tenant: verdict.Tenant, Subject: verdict.About(actor), Body: chain.Export{Form: "statement"}})
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", envelope)
	}
	return err
}

// SignReport starts the signed file of a report. The ledger must have a signer.
func (l *Ledger) SignReport(w io.Writer, report attest.Report) *attest.ReportWriter {
	return attest.NewReportWriter(w, l.signer.Load(), report)
}

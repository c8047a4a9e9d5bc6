// Package clientreports takes the verdicts that clients report, decides each
// again, and raises an alarm where the two differ.
package clientreports

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/plumbgate/plumbgate/app/outbox"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/posting"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// The limits of one key on one replica.
const (
	reportsPerSecond = 5
	reportBurst      = 100
)

// A Registry records attestations.
type Registry struct {
	Ledger   *store.Ledger
	Results  *results.Store
	Poster   *posting.Poster
	Scrubber *scrub.Scrubber
	Metrics  *metrics.Metrics
	Log      *slog.Logger

	slots           *semaphore.Weighted
	reports, alarms *prometheus.CounterVec
}

// Register adds the route for reports.
func (r *Registry) Register(mux *http.ServeMux, authenticator *keys.Authenticator) {
	r.slots = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	r.reports = r.Metrics.Counter("attestations_total", "Verdicts that clients reported, by what became of them.", "outcome")
	r.alarms = r.Metrics.Counter("divergences_total", "Reported verdicts that the server decided differently.", "cause")
	// An alert on an increase needs the zero before the first alarm.
	r.alarms.WithLabelValues(string(chain.Diverged))
	r.alarms.WithLabelValues(string(chain.OtherEngine))
	mux.Handle("POST "+outbox.Route, authenticator.Guard(reportsPerSecond, reportBurst, r))
}

// ServeHTTP answers 201 for a report that is recorded, now or earlier. After
// 413 or 422 the client drops it, and after anything else it keeps it.
func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	data, err := io.ReadAll(http.MaxBytesReader(w, request.Body, outbox.MaxReport))
	if err == nil {
		err = r.receive(request.Context(), data)
	}
	turnDown := func(status int, outcome, reason string) {
		r.reports.WithLabelValues(outcome).Inc()
		r.Log.Warn("did not record a report", "tenant", keys.From(request.Context()).Tenant, "key", keys.From(request.Context()).Name, "error", err)
		http.Error(w, reason, status)
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch refusal, refused := errors.AsType[keys.Refusal](err); {
	case tooLarge:
		turnDown(http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("a report may have up to %d MB", outbox.MaxReport>>20))
	case refused:
		turnDown(http.StatusUnprocessableEntity, "refused", refusal.Error())
	case err != nil:
		turnDown(http.StatusServiceUnavailable, "not_stored", "the report could not be recorded: try again")
	default:
		w.WriteHeader(http.StatusCreated)
	}
}

func (r *Registry) receive(ctx context.Context, data []byte) error {
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.slots.Release(1)
	report, err := read(data)
	if err != nil {
		return err
	}
	repo, err := keys.From(ctx).Repo(ctx, report.Repo)
	if err != nil {
		return err
	}
	return r.Record(ctx, repo, report, fmt.Sprintf("%x", sha256.Sum256(data)))
}

// Record decides on a report's snapshot and appends the attestation, with its
// alarm, in the name of the request's key. Calls with the same id add nothing twice.
func (r *Registry) Record(ctx context.Context, repo *inventory.Repo, report outbox.Report, id string) error {
	attestation, alarm, err := examine(report)
	if err != nil {
		return err
	}
	attestation.Snapshot, attestation.Verdict = r.Scrubber.Evidence(attestation.Snapshot, attestation.Verdict)
	caller := keys.From(ctx)
	draft := chain.Draft{Tenant: repo.Tenant(), Once: fmt.Sprintf("%d/%s", caller.ID, id), Subject: repo.Subject(0, ""), Body: attestation}
	draft.Subject.Actor = caller.Actor()
	receipt, err := r.Ledger.Append(ctx, draft)
	if err != nil {
		return err
	}
	if !receipt.Repeated {
		r.reports.WithLabelValues(string(attestation.Agreement)).Inc()
	}
	if alarm != nil {
		draft.Subject.Refers, draft.Body = receipt.Seq, *alarm
		if err := r.raise(ctx, draft, alarm.Cause); err != nil {
			return err
		}
	}
	return r.catchUp(ctx, repo, attestation)
}

func (r *Registry) raise(ctx context.Context, alarm chain.Draft, cause chain.Agreement) error {
	receipt, err := r.Ledger.Append(ctx, alarm)
	if err == nil && !receipt.Repeated {
		r.alarms.WithLabelValues(string(cause)).Inc()
		r.Log.Warn("divergence", "cause", cause, "repo", alarm.Subject.Repo, "actor", alarm.Subject.Actor, "tenant", alarm.Tenant, "seq", receipt.Seq)
	}
	return err
}

// catchUp tells pull requests of a refusal whose report came after their verdict, as from a spool.
func (r *Registry) catchUp(ctx context.Context, repo *inventory.Repo, attestation chain.Attestation) error {
	if len(attestation.Refused) == 0 {
		return nil
	}
	standings, err := r.Results.OpenPulls(ctx, repo)
	for _, s := range standings {
		if !s.Flagged || s.DecidedAt.Before(attestation.At) {
			continue
		}
		// A verdict that cannot be read is judged again, and gets the note then.
		_, body, _ := r.Results.Verdict(ctx, s.Tenant, s.VerdictSeq)
		if slices.ContainsFunc(body.Verdict.Findings, func(f fact.Finding) bool { return slices.Contains(attestation.Refused, f.Fingerprint) }) {
			err = errors.Join(err, r.Poster.Refresh(ctx, repo, s.Pull, s.Note))
		}
	}
	return err
}

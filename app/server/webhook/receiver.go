// Package webhook receives the forges' deliveries. None is sent again by itself,
// so each is stored as a job before it is answered, and handled later.
package webhook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/metrics"
)

// MaxPayload is the size above which no forge sends anything.
const MaxPayload = 25 << 20

// A Receiver takes events from every forge, and hands each to every handler.
type Receiver struct {
	forges  forge.Set
	queue   *jobs.Queue
	admit   Admit
	metrics *metrics.Metrics
	log     *slog.Logger

	learners, handlers []Handler
}

// Admit sees each event before its handlers, and reports whether they should.
type Admit func(context.Context, forge.Event) (bool, error)

// A Handler picks out the events that concern it. Deliveries of all accounts share
// their workers, so it adds a job for anything that calls a forge. It may run twice.
type Handler func(context.Context, forge.Event) error

// New makes a receiver with no handlers.
func New(forges forge.Set, queue *jobs.Queue, admit Admit, m *metrics.Metrics, log *slog.Logger) *Receiver {
	r := &Receiver{forges: forges, queue: queue, admit: admit, metrics: m, log: log}
	jobs.Handle(queue, r.handle)
	return r
}

// Learn adds a handler that only notes what an event tells. All of these run
// before any that was added with [Receiver.On], and otherwise order does not matter.
func (r *Receiver) Learn(h Handler) { r.learners = append(r.learners, h) }

// On adds a handler that acts on events.
func (r *Receiver) On(h Handler) { r.handlers = append(r.handlers, h) }

// An answer is what a forge shows an operator beside a delivery.
type answer struct {
	status  int
	outcome string
	err     error
}

// Endpoint takes one forge's deliveries. It answers those that it stores or ignores with the status taken.
func (r *Receiver) Endpoint(from forge.Forge, taken int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answer := r.receive(from, w, request)
		r.metrics.Deliveries.WithLabelValues(answer.outcome).Inc()
		if answer.err != nil {
			r.log.Warn("delivery refused", "forge", from.Site().Name, "outcome", answer.outcome, "error", answer.err)
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(cmp.Or(answer.status, taken))
		fmt.Fprintln(w, answer.outcome)
	})
}

func (r *Receiver) receive(from forge.Forge, w http.ResponseWriter, request *http.Request) answer {
	if request.ContentLength > MaxPayload {
		return answer{http.StatusRequestEntityTooLarge, "too large", fmt.Errorf("%d bytes", request.ContentLength)}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, MaxPayload))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return answer{http.StatusRequestEntityTooLarge, "too large", err}
	} else if err != nil {
		return answer{http.StatusBadRequest, "unreadable", err}
	}
	event, err := from.Parse(request.Header, body)
	switch {
	case errors.Is(err, forge.ErrIgnored):
		return answer{outcome: "ignored"}
	case errors.Is(err, forge.ErrBadSignature):
		return answer{http.StatusUnauthorized, "bad signature", err}
	case err != nil:
		return answer{http.StatusBadRequest, "unreadable", err}
	}
	if err := r.store(request.Context(), event, delivery{Site: from.Site().FirstID}); err != nil {
		return answer{http.StatusServiceUnavailable, "not stored", err}
	}
	return answer{outcome: "stored"}
}

// Recover takes an event that a sweep found, unless it has been taken already.
func (r *Receiver) Recover(ctx context.Context, event forge.Event) error {
	return r.store(ctx, event, delivery{Site: event.Installation.ID, Complete: true})
}

// A delivery is a stored event. Its JSON is kept as bytes, since jsonb refuses \u0000.
type delivery struct {
	Key string `json:"key" river:"unique"`
	// Site is any id of the event's forge.
	Site     int64  `json:"site"`
	Body     []byte `json:"body"`
	Complete bool   `json:"complete,omitempty"`
}

func (delivery) Kind() string { return "delivery" }

func (delivery) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}}
}

func (r *Receiver) store(ctx context.Context, event forge.Event, job delivery) (err error) {
	if job.Body, err = json.Marshal(event); err != nil {
		return err
	}
	job.Key = fmt.Sprintf("%x", sha256.Sum256([]byte(event.Key)))
	return r.queue.Add(ctx, job)
}

func (r *Receiver) handle(ctx context.Context, job *river.Job[delivery]) error {
	event, err := r.open(ctx, job.Args)
	if errors.Is(err, forge.ErrIgnored) {
		return nil
	} else if err != nil {
		return err
	}
	if admitted, err := r.admit(ctx, event); !admitted {
		return err
	}
	for _, handle := range slices.Concat(r.learners, r.handlers) {
		if err := handle(ctx, event); err != nil {
			return err
		}
	}
	return nil
}

// open ignores an event of a forge that is no longer set up, and one that an
// earlier release stored in its own form. Sweeps find what either told of.
func (r *Receiver) open(ctx context.Context, d delivery) (event forge.Event, err error) {
	from := r.forges.Of(d.Site)
	if from == nil || d.Body == nil {
		return event, forge.ErrIgnored
	}
	if err := json.Unmarshal(d.Body, &event); err != nil || d.Complete {
		return event, err
	}
	return from.Complete(ctx, event)
}

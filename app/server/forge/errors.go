package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// The errors that callers tell apart, with [errors.Is]. Any other may pass, and
// is worth another attempt.
var (
	// ErrUnavailable means that the forge lacks what was asked for, or will not
	// show or do it, so that asking again is of no use.
	ErrUnavailable = errors.New("the forge refuses it")
	// ErrNotFound is the kind of [ErrUnavailable] for what is gone or hidden.
	ErrNotFound = fmt.Errorf("%w: not found", ErrUnavailable)
	// ErrUnauthorized means that the forge did not accept the token.
	ErrUnauthorized = errors.New("the forge does not accept the token")
	// ErrUninstalled means that an installation is suspended or gone, or no longer has a repository.
	ErrUninstalled = errors.New("the installation is suspended or gone")
)

// A Refusal is an error that a forge gave with an HTTP status. It matches the
// error above that its status stands for.
type Refusal struct {
	Status int
	Err    error
}

func (r *Refusal) Error() string { return r.Err.Error() }

func (r *Refusal) Unwrap() error { return r.Err }

// Is serves [errors.Is].
func (r *Refusal) Is(target error) bool {
	switch r.Status {
	case http.StatusUnauthorized:
		return target == ErrUnauthorized
	case http.StatusNotFound:
		return target == ErrNotFound || target == ErrUnavailable
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	}
	lasting := r.Status/100 == 4 || r.Status == http.StatusNotImplemented
	return lasting && target == ErrUnavailable
}

// A Delay is the error for a call that cannot succeed before a known time, as
// under a rate limit. It is no failure: the job steps aside until then.
type Delay struct {
	Until time.Time
	// Cause is what is waited out, such as "GitLab's rate limit".
	Cause string
}

func (d *Delay) Error() string {
	return fmt.Sprintf("%s holds until %s", d.Cause, d.Until.UTC().Format(time.RFC3339))
}

type deferrableKey struct{}

// Deferrable marks the requests of work that nobody is waiting for. Where a quota lasts
// an hour, they get a [Delay] once half of it is spent, which leaves the rest for checks.
func Deferrable(ctx context.Context) context.Context {
	return context.WithValue(ctx, deferrableKey{}, true)
}

// IsDeferrable reports whether ctx came from [Deferrable].
func IsDeferrable(ctx context.Context) bool { return ctx.Value(deferrableKey{}) != nil }

// DelayedUntil reports whether an error is a [Delay], and when that ends.
func DelayedUntil(err error) (time.Time, bool) {
	if delay, ok := errors.AsType[*Delay](err); ok {
		return delay.Until, true
	}
	return time.Time{}, false
}

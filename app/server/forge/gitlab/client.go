package gitlab

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/time/rate"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/metrics"
)

const (
	requestTimeout = 30 * time.Second
	maxRedirects   = 5
)

// connect replaces the library's retries, which would repeat a POST and double a
// note, and turns off its pacing, which would hold a worker asleep.
func (g *GitLab) connect(auth api.AuthSource) (*api.Client, error) {
	client := &http.Client{
		Transport: &limiter{next: g.transport, metrics: g.metrics},
		Timeout:   requestTimeout, CheckRedirect: checkRedirect,
	}
	return api.NewAuthSourceClient(auth,
		api.WithBaseURL(g.root.JoinPath("api", "v4").String()), api.WithHTTPClient(client), api.WithUserAgent("plumbgate"),
		api.WithCustomRetry(isFailedRead), api.WithCustomRetryMax(readRetries), api.WithCustomBackoff(readBackoff),
		api.WithCustomLimiter(rate.NewLimiter(rate.Inf, 0)), api.WithURLWarningLogger(g.log))
}

// One verdict takes some twenty requests, and a job that fails makes them all again.
const readRetries = 2

func isFailedRead(_ context.Context, reply *http.Response, _ error) (bool, error) {
	return reply != nil && reply.Request.Method == http.MethodGet && reply.StatusCode >= http.StatusInternalServerError, nil
}

func readBackoff(_, _ time.Duration, attempt int, _ *http.Response) time.Duration {
	return 100 * time.Millisecond << attempt
}

// checkRedirect stays on one host, since net/http would pass the token's header on to any.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme:
		return fmt.Errorf("GitLab redirected to another host, %s", next.URL.Host)
	case next.Method != first.Method:
		return fmt.Errorf("GitLab redirected a %s, which would be lost", first.Method)
	case len(earlier) > maxRedirects:
		return fmt.Errorf("GitLab redirected more than %d times", maxRedirects)
	}
	return nil
}

// A limiter is the transport of one token. Once GitLab has asked it to wait, it
// fails each request at once with a [forge.Delay]. Notes have a far lower limit
// of their own, which must not hold up a status.
type limiter struct {
	next    http.RoundTripper
	metrics *metrics.Metrics

	mu                sync.Mutex
	until, notesUntil time.Time
}

func (l *limiter) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := l.delay(request); err != nil {
		return nil, err
	}
	reply, err := l.next.RoundTrip(request)
	if err != nil {
		l.metrics.GitLabRequests.WithLabelValues("error").Inc()
		return nil, err
	}
	l.metrics.GitLabRequests.WithLabelValues(strconv.Itoa(reply.StatusCode)).Inc()
	if reply.StatusCode != http.StatusTooManyRequests {
		return reply, nil
	}
	reply.Body.Close()
	until := time.Now().Add(retryAfter(reply.Header))
	l.mu.Lock()
	defer l.mu.Unlock()
	if writesNote(request) {
		l.notesUntil = until
	} else {
		l.until = until
	}
	return nil, &forge.Delay{Until: until, Cause: "GitLab's rate limit"}
}

func (l *limiter) delay(request *http.Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(l.until):
		return &forge.Delay{Until: l.until, Cause: "GitLab's rate limit"}
	case now.Before(l.notesUntil) && writesNote(request):
		return &forge.Delay{Until: l.notesUntil, Cause: "GitLab's limit on notes"}
	}
	return nil
}

func writesNote(request *http.Request) bool {
	path := request.URL.Path
	return request.Method != http.MethodGet && (strings.Contains(path, "/notes") || strings.Contains(path, "/discussions"))
}

// retryAfter is a minute, the span of GitLab's limits, unless the reply says otherwise.
func retryAfter(header http.Header) time.Duration {
	seconds, err := strconv.Atoi(header.Get("Retry-After"))
	if err != nil {
		return time.Minute
	}
	return time.Duration(min(max(seconds, 1), 3600)) * time.Second
}

// result takes what a call of the library returns, and gives its error the forge's meaning.
func result[T any](value T, _ *api.Response, err error) (T, error) { return value, translate(err) }

func translate(err error) error {
	// A conflict is GitLab's way to say that a lock is held, and to try again.
	if refusal, ok := errors.AsType[*api.ErrorResponse](err); ok && refusal.StatusCode != http.StatusConflict {
		return &forge.Refusal{Status: refusal.StatusCode, Err: err}
	}
	return err
}

// optional drops the error of a call that GitLab may refuse without harm.
func optional(err error) error {
	if errors.Is(err, forge.ErrUnavailable) {
		return nil
	}
	return err
}

var fullPage = api.ListOptions{PerPage: 100}

// A lister asks for the page that its options name.
type lister[T any] func(page ...api.RequestOptionFunc) ([]T, *api.Response, error)

// each yields the items of a listing, and asks for a page only when it is reached.
func each[T any](ctx context.Context, list lister[T]) iter.Seq2[T, error] {
	return api.Scan2(func(page api.PaginationOptionFunc) ([]T, *api.Response, error) {
		items, reply, err := list(api.WithContext(ctx), page)
		return items, reply, translate(err)
	})
}

func all[T any](ctx context.Context, list lister[T]) (items []T, err error) {
	for item, err := range each(ctx, list) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func convert[From, To any](items []From, to func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}

// timeOf is zero for a time that GitLab left out.
func timeOf(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

package github

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/metrics"
)

func limitedUntil(end time.Time) error { return &forge.Delay{Until: end, Cause: "GitHub's rate limit"} }

// A limiter is the transport of one identity. Once GitHub has asked it to wait,
// it fails every request at once, so that jobs step aside instead of sleeping.
type limiter struct {
	next     http.RoundTripper
	identity string
	metrics  *metrics.Metrics

	mu sync.Mutex
	// A limit that only a comment ran into holds up only comments.
	all, comments hold
	// lowUntil is when the quota resets, if half of it has been spent.
	lowUntil time.Time
}

type hold struct {
	until   time.Time
	strikes int // limits since the last success
}

// holdOn returns the hold that a request is subject to, besides that on all.
func (l *limiter) holdOn(request *http.Request) *hold {
	if request.Method != http.MethodGet && commentPath.MatchString(request.URL.Path) {
		return &l.comments
	}
	return &l.all
}

var commentPath = regexp.MustCompile(`/(comments(/\d+)?|reviews)$`)

func (l *limiter) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := l.waiting(request); err != nil {
		return nil, err
	}
	reply, err := l.next.RoundTrip(request)
	if err != nil {
		l.metrics.GitHubRequests.WithLabelValues("error").Inc()
		return nil, err
	}
	l.metrics.GitHubRequests.WithLabelValues(strconv.Itoa(reply.StatusCode)).Inc()
	l.metrics.NoteGitHubClock(reply.Header)
	if remaining, err := strconv.Atoi(reply.Header.Get("X-Ratelimit-Remaining")); err == nil {
		l.metrics.GitHubQuota.WithLabelValues(l.identity).Set(float64(remaining))
		l.noteQuota(remaining, reply.Header)
	}
	return l.heed(l.holdOn(request), reply)
}

func (l *limiter) noteQuota(remaining int, header http.Header) {
	limit, _ := strconv.Atoi(header.Get("X-Ratelimit-Limit"))
	reset, _ := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lowUntil = time.Time{}
	if remaining < limit/2 {
		l.lowUntil = time.Unix(reset, 0)
	}
}

func (l *limiter) waiting(request *http.Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if forge.IsDeferrable(request.Context()) && time.Now().Before(l.lowUntil) {
		return &forge.Delay{Until: l.lowUntil, Cause: "the reserve of GitHub's quota for checks"}
	}
	for _, h := range []*hold{&l.all, l.holdOn(request)} {
		if time.Now().Before(h.until) {
			return limitedUntil(h.until)
		}
	}
	return nil
}

func (l *limiter) heed(h *hold, reply *http.Response) (*http.Response, error) {
	refused := isRateLimit(reply)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !refused {
		h.strikes = 0
		return reply, nil
	}
	// Requests that were under way together are one strike.
	if time.Now().After(h.until) {
		h.strikes++
	}
	if until := time.Now().Add(pause(reply.Header, max(h.strikes-1, 0))); until.After(h.until) {
		h.until = until
	}
	return nil, limitedUntil(h.until)
}

// isRateLimit tells a rate limit from a missing permission, which is also 403.
// It buffers the body of any error, as ghinstallation never closes one.
func isRateLimit(reply *http.Response) bool {
	if reply.StatusCode < 400 {
		return false
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 1<<20))
	reply.Body.Close()
	reply.Body = io.NopCloser(bytes.NewReader(body))
	if reply.StatusCode != http.StatusForbidden {
		return reply.StatusCode == http.StatusTooManyRequests
	}
	return reply.Header.Get("Retry-After") != "" || reply.Header.Get("X-Ratelimit-Remaining") == "0" ||
		bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
}

// pause is how long GitHub's documentation says to wait. No limit outlasts an hour.
func pause(header http.Header, strikes int) time.Duration {
	wait := time.Minute << min(strikes, 4)
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		wait = time.Until(time.Unix(reset, 0))
	}
	return min(max(wait, time.Second), time.Hour)
}

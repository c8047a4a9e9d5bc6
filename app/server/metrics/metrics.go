// Package metrics names what the server shows to Prometheus. No label holds an
// account's or a repository's name.
package metrics

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics are one server's instruments.
type Metrics struct {
	registry *prometheus.Registry
	// aheadOfGitHub is a time.Duration.
	aheadOfGitHub atomic.Int64

	Deliveries        *prometheus.CounterVec
	Jobs              *prometheus.CounterVec
	QueueDepth        *prometheus.GaugeVec
	QueueAge          *prometheus.GaugeVec
	Verdicts          *prometheus.CounterVec
	VerdictSeconds    prometheus.Histogram
	Bypasses          prometheus.Counter
	GitHubRequests    *prometheus.CounterVec
	GitHubQuota       *prometheus.GaugeVec
	GitLabRequests    *prometheus.CounterVec
	GitLabTokenExpiry *prometheus.GaugeVec
	CacheBytes        prometheus.Gauge
}

// New registers every instrument.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Deliveries = m.Counter("deliveries_total", "Webhook deliveries, by what became of them.", "outcome")
	m.Jobs = m.Counter("jobs_total", "Attempts at jobs.", "kind", "outcome")
	m.QueueDepth = m.Gauge("queue_jobs", "Jobs that are not finished.", "queue")
	m.QueueAge = m.Gauge("queue_age_seconds", "The age of the oldest job that is not finished.", "queue")
	m.Verdicts = m.Counter("verdicts_total", "Verdicts recorded.", "decision")
	m.Bypasses = m.Counter("bypasses_total", "Merges and pushes without a passing verdict.").WithLabelValues()
	m.GitHubRequests = m.Counter("github_requests_total", "Requests to GitHub's API.", "status")
	m.GitHubQuota = m.Gauge("github_quota_remaining", "Requests that GitHub still allows this hour.", "installation")
	m.GitLabRequests = m.Counter("gitlab_requests_total", "Requests to GitLab's API.", "status")
	m.GitLabTokenExpiry = m.Gauge("gitlab_token_expiry_timestamp_seconds", "When the GitLab token expires.")
	m.CacheBytes = m.Gauge("cache_bytes", "The disk that fetched repositories take.").WithLabelValues()
	m.VerdictSeconds = promauto.With(m.registry).NewHistogram(prometheus.HistogramOpts{
		Namespace: namespace, Name: "verdict_seconds", Help: "The time from asking for a verdict to its finished check.",
		Buckets: prometheus.ExponentialBuckets(0.0625, 2, 14),
	})
	return m
}

const namespace = "plumbgate"

// Counter registers another counter.
func (m *Metrics) Counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
}

// Gauge registers another gauge.
func (m *Metrics) Gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(m.registry).NewGaugeVec(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, labels)
}

// Handler serves the instruments' values.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// NoteGitHubClock compares our clock with the Date of an answer from GitHub.
func (m *Metrics) NoteGitHubClock(answer http.Header) {
	if theirs, err := http.ParseTime(answer.Get("Date")); err == nil {
		m.aheadOfGitHub.Store(int64(time.Since(theirs)))
	}
}

// AheadOfGitHub is how far our clock was ahead at GitHub's last answer.
func (m *Metrics) AheadOfGitHub() time.Duration { return time.Duration(m.aheadOfGitHub.Load()) }

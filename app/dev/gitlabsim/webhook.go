package gitlabsim

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	// webhookDeadline is how long GitLab waits for an answer. It never retries.
	webhookDeadline = 10 * time.Second
	// So many failures in a row pause a hook, and so many turn it off until a test succeeds.
	failuresToPause, failuresToDisable = 4, 40
)

// A Hook is a project's or a group's webhook, or an external status check.
type Hook struct {
	Name, URL string
	// Token is sent as it is. SigningToken signs. A status check's Token signs too.
	Token, SigningToken string
	// Kinds are the events that it hears: "push", "merge_request", "note" and "pipeline".
	Kinds []string

	id            int64
	isStatusCheck bool
	failures      int
	pausedUntil   time.Time
}

// An Event is one webhook for one hook, however often it is delivered.
type Event struct {
	// Kind is the body's object_kind, and Key the Idempotency-Key header.
	Kind, Key string
	Body      []byte

	hook *Hook
}

// A Delivery is one attempt to deliver an event.
type Delivery struct {
	Event
	// Status is the receiver's HTTP status, or zero if it did not answer.
	Status int
	// Duration is how long the answer took.
	Duration time.Duration
}

// AddHook adds a webhook as a maintainer would. Its URL defaults to that of [Sim.Route].
func (p *Project) AddHook(h Hook) {
	defer p.sim.act()()
	h.id, h.URL = p.sim.nextID(), cmp.Or(h.URL, p.sim.receiver(0))
	p.hooks = append(p.hooks, &h)
}

// AddStatusCheck is like [Project.AddHook] for an external status check.
func (p *Project) AddStatusCheck(check Hook) {
	defer p.sim.act()()
	p.sim.require(Ultimate, "external status checks")
	check.id, check.URL, check.isStatusCheck = p.sim.nextID(), cmp.Or(check.URL, p.sim.receiver(0)), true
	p.statusChecks = append(p.statusChecks, &check)
}

// Hooks returns the webhooks that hear the project's events: its own and its groups'.
func (p *Project) Hooks() (hooks []Hook) {
	defer p.sim.act()()
	for _, h := range p.allHooks() {
		hooks = append(hooks, *h)
	}
	return hooks
}

// TestHooks presses "Test" for push events on each of them.
func (p *Project) TestHooks(by *User) {
	defer p.sim.act()()
	for _, h := range p.allHooks() {
		p.sim.outbox = append(p.sim.outbox, p.sim.event(h, p.samplePush(by)))
	}
}

// samplePush passes the last three commits of the default branch off as a push.
func (p *Project) samplePush(by *User) object {
	tip := p.tip("main")
	commits := tip.Since(nil)
	commits = commits[max(len(commits)-3, 0):]
	return p.pushEvent(by, "main", commits[0].SHA, tip, commits)
}

// Route points every hook at the first of these addresses, and has all of them take
// turns at the deliveries, like replicas behind a load balancer. With none, no delivery is answered.
func (s *Sim) Route(urls ...string) {
	defer s.act()()
	s.receivers = append([]string{}, urls...)
	for _, p := range s.projects {
		for _, h := range slices.Concat(p.allHooks(), p.statusChecks) {
			h.URL = s.receiver(0)
		}
	}
}

func (s *Sim) receiver(turn int) string {
	if len(s.receivers) == 0 {
		return ""
	}
	return s.receivers[turn%len(s.receivers)]
}

// Deliveries returns every attempt so far, oldest first.
func (s *Sim) Deliveries() []Delivery {
	defer s.act()()
	return slices.Clone(s.deliveries)
}

// Send delivers events in turn, whether or not they were delivered before.
func (s *Sim) Send(events ...Event) {
	for _, e := range events {
		s.deliver(e)
	}
}

func (p *Project) allHooks() []*Hook {
	hooks := slices.Clone(p.hooks)
	if p.sim.options.Tier == Free {
		return hooks
	}
	for _, g := range p.group.lineage() {
		hooks = append(hooks, g.hooks...)
	}
	return hooks
}

// raise tells the hooks that are listening. For one that is off, nothing is sent or logged.
func (p *Project) raise(payload object) {
	s, lineage := p.sim, p.group.lineage()
	payload["project"] = p.wireHook()
	for _, h := range p.allHooks() {
		listens := slices.Contains(h.Kinds, payload["object_kind"].(string)) && h.alertStatus(s.now()) == "executable"
		if listens && s.spend("hooks", lineage[len(lineage)-1].ID, s.options.HookLimit) {
			s.dispatch(s.event(h, payload))
		}
	}
}

// askStatusChecks sends a merge request's event to each external status check.
func (p *Project) askStatusChecks(payload object) {
	for _, check := range p.statusChecks {
		asked := maps.Clone(payload)
		asked["external_approval_rule"] = object{"id": check.id, "name": check.Name, "external_url": check.URL}
		p.sim.dispatch(p.sim.event(check, asked))
	}
}

func (s *Sim) event(h *Hook, payload object) Event {
	body, _ := json.Marshal(payload) // plain data, which always encodes
	return Event{Kind: payload["object_kind"].(string), Key: fmt.Sprintf("%08x-0000-4000-8000-000000000000", s.nextID()), Body: body, hook: h}
}

func (s *Sim) dispatch(e Event) {
	send, timedOut := s.Dispatch(e)
	if timedOut {
		s.noteDelivery(Delivery{Event: e, Duration: webhookDeadline})
	}
	s.outbox = append(s.outbox, send...)
}

func (h *Hook) alertStatus(now time.Time) string {
	switch {
	case h.failures >= failuresToDisable:
		return "disabled"
	case now.Before(h.pausedUntil):
		return "temporarily_disabled"
	}
	return "executable"
}

func (s *Sim) noteDelivery(d Delivery) {
	s.deliveries = append(s.deliveries, d)
	h := d.hook
	if d.Status != 0 && d.Status < http.StatusBadRequest {
		h.failures, h.pausedUntil = 0, time.Time{}
		return
	}
	if h.failures++; h.failures >= failuresToPause {
		h.pausedUntil = s.now().Add(min(time.Minute<<min(h.failures-failuresToPause, 11), 24*time.Hour))
	}
}

// deliver posts an event and records the attempt. The caller holds no lock.
func (s *Sim) deliver(e Event) (status int) {
	s.mu.Lock()
	hook := *e.hook
	if s.receivers != nil {
		hook.URL = s.receiver(len(s.deliveries))
	}
	s.mu.Unlock()
	start := time.Now()
	if request, err := http.NewRequest(http.MethodPost, hook.URL, bytes.NewReader(e.Body)); err == nil {
		request.Header = hook.header(e)
		if reply, err := s.client.Do(request); err == nil {
			_, _ = io.Copy(io.Discard, reply.Body) // only so that the connection is reused
			reply.Body.Close()
			status = reply.StatusCode
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteDelivery(Delivery{Event: e, Status: status, Duration: time.Since(start)})
	return status
}

var eventNames = map[string]string{"push": "Push Hook", "merge_request": "Merge Request Hook", "note": "Note Hook", "pipeline": "Pipeline Hook"}

func (h Hook) header(e Event) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"GitLab/gitlabsim"}}
	if h.isStatusCheck {
		header.Set("X-Gitlab-Signature", hex.EncodeToString(sign([]byte(h.Token), e.Body)))
		return header
	}
	header.Set("X-Gitlab-Event", eventNames[e.Kind])
	header.Set("Idempotency-Key", e.Key)
	if h.Token != "" {
		header.Set("X-Gitlab-Token", h.Token)
	}
	if key, valid := signingKey(h.SigningToken); valid {
		timestamp := fmt.Sprint(time.Now().Unix())
		header.Set("Webhook-Id", e.Key)
		header.Set("Webhook-Timestamp", timestamp)
		header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(sign(key, fmt.Appendf(nil, "%s.%s.%s", e.Key, timestamp, e.Body))))
	}
	return header
}

func signingKey(token string) (key []byte, valid bool) {
	encoded, prefixed := strings.CutPrefix(token, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	return key, prefixed && err == nil && len(key) == 32
}

func sign(key, message []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(message)
	return mac.Sum(nil)
}

package githubsim

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	// webhookDeadline is how long GitHub waits for an answer. It never retries.
	webhookDeadline = 10 * time.Second
	// maxEventBytes is the size past which an event is not sent at all.
	maxEventBytes = 25 << 20
)

// An Event is one webhook, however often it is delivered.
type Event struct {
	// GUID is the X-GitHub-Delivery header, and Name the X-GitHub-Event header.
	GUID, Name string
	Action     string
	Body       []byte

	installationID, repoID int64
}

// A Delivery is one attempt to deliver an event.
type Delivery struct {
	Event
	ID         int64
	Redelivery bool
	// Status is the receiver's HTTP status, or zero if it did not answer.
	Status   int
	Time     time.Time
	Duration time.Duration
}

// OK reports whether the receiver accepted the delivery.
func (d Delivery) OK() bool { return d.Status/100 == 2 }

type hookState struct {
	urls       []string
	turn       int
	outbox     []Event // to send once the lock is released
	deliveries []*Delivery
}

// SetWebhookURL says where webhooks go. Several addresses take turns, like
// replicas behind a load balancer. With none, events are lost without trace.
func (s *Sim) SetWebhookURL(urls ...string) {
	defer s.act()()
	s.hooks.urls = urls
}

// Send delivers events in turn, whether or not they were delivered before.
func (s *Sim) Send(events ...Event) {
	defer s.act()()
	s.hooks.outbox = append(s.hooks.outbox, events...)
}

// Deliveries returns every attempt so far, oldest first.
func (s *Sim) Deliveries() []Delivery {
	defer s.look()()
	return copies(s.hooks.deliveries)
}

// Sign returns the X-Hub-Signature-256 header of a body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

// raise raises an event of the repository, if the App is there to hear it.
func (r *Repo) raise(name string, sender *Account, payload object) {
	in := r.installation()
	if in == nil || in.suspended || !r.sim.app.hears(name) {
		return
	}
	payload["repository"] = r.wire()
	payload["installation"] = object{"id": in.ID, "node_id": nodeID("MDIz", in.ID)}
	if name == "push" {
		// In this event alone, GitHub writes these times as numbers.
		repo := payload["repository"].(object)
		repo["created_at"], repo["pushed_at"] = r.created.Unix(), r.sim.now().Unix()
	}
	if r.owner.Type == "Organization" {
		payload["organization"] = r.owner.wireOrg()
	}
	r.sim.raise(name, in, r, sender, payload)
}

// hears reports whether the App subscribes to an event. Writing checks brings
// their events unasked.
func (app App) hears(event string) bool {
	return slices.Contains(app.Events, event) || strings.HasPrefix(event, "check_") && app.Permissions.allow("checks", "write")
}

func (s *Sim) raise(name string, in *Installation, r *Repo, sender *Account, payload object) {
	payload["sender"] = sender.wire()
	body, err := json.Marshal(payload)
	must(err)
	if len(s.hooks.urls) == 0 || len(body) > maxEventBytes {
		return
	}
	e := Event{GUID: fmt.Sprintf("%08x-0000-4000-8000-%012x", s.nextID(), time.Now().UnixMicro()&(1<<48-1)), Name: name, Body: body}
	e.Action, _ = payload["action"].(string)
	if in != nil {
		e.installationID = in.ID
	}
	if r != nil {
		e.repoID = r.ID
	}
	s.dispatch(e)
}

// dispatch decides an event's fate.
func (s *Sim) dispatch(e Event) {
	send, timedOut := s.Dispatch(e)
	if timedOut {
		s.hooks.deliveries = append(s.hooks.deliveries, &Delivery{Event: e, ID: s.nextID(), Time: s.now()})
	}
	s.hooks.outbox = append(s.hooks.outbox, send...)
}

// deliver posts an event and records the attempt. The caller holds no lock.
func (s *Sim) deliver(e Event, redelivery bool) {
	s.mu.Lock()
	urls, turn, app := s.hooks.urls, s.hooks.turn, s.app
	s.hooks.turn++
	s.mu.Unlock()
	if len(urls) == 0 {
		return
	}
	start := time.Now()
	status := s.post(urls[turn%len(urls)], e, app)
	took := time.Since(start)
	defer s.act()()
	s.hooks.deliveries = append(s.hooks.deliveries, &Delivery{
		Event: e, ID: s.nextID(), Redelivery: redelivery, Status: status, Time: s.now(), Duration: took,
	})
}

func (s *Sim) post(url string, e Event, app App) (status int) {
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(e.Body))
	must(err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "GitHub-Hookshot/githubsim")
	req.Header.Set("X-GitHub-Event", e.Name)
	req.Header.Set("X-GitHub-Delivery", e.GUID)
	req.Header.Set("X-GitHub-Hook-Installation-Target-Type", "integration")
	req.Header.Set("X-GitHub-Hook-Installation-Target-ID", fmt.Sprint(app.ID))
	req.Header.Set("X-Hub-Signature-256", Sign(app.WebhookSecret, e.Body))
	resp, err := s.client.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body) // only so that the connection is reused
	return resp.StatusCode
}

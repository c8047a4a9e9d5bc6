package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const (
	webhookName = "feed"
	// maxData keeps a message below the 100 KB at which common web frameworks refuse
	// one. A refused message would hold up its chain for good.
	maxData = 64 << 10
	// damagedType stands in for the type of a row that does not verify.
	damagedType = "event.damaged"
)

// A Webhook is sent every event, signed as Standard Webhooks specifies.
type Webhook struct {
	URL string
	// Keys each sign every message, so that a receiver can change from one to the next.
	Keys      [][]byte
	Ledger    *store.Ledger
	PublicURL string
}

// Name implements [Sink].
func (Webhook) Name() string { return webhookName }

// Backfill implements [Sink].
func (Webhook) Backfill() time.Duration { return 0 }

// Wants implements [Sink].
func (Webhook) Wants(store.Row) bool { return true }

// A message is what the receiver gets. docs/feed.md says what each member is.
type message struct {
	Type      string        `json:"type"`
	Timestamp time.Time     `json:"timestamp"`
	Tenant    string        `json:"tenant"`
	Seq       int64         `json:"seq"`
	Kind      chain.Kind    `json:"kind"`
	Hash      chain.Hash    `json:"hash,omitzero"`
	Prev      *chain.Hash   `json:"prev,omitempty"`
	Subject   chain.Subject `json:"subject,omitzero"`
	Labels    []chain.Label `json:"labels,omitempty"`
	// Data is as it was signed, so it has only the digests of excerpts.
	Data       any    `json:"data,omitempty"`
	Truncated  bool   `json:"truncated,omitempty"`
	Checkpoint string `json:"checkpoint,omitempty"`
	URL        string `json:"url,omitempty"`
}

// Send implements [Sink].
func (w Webhook) Send(ctx context.Context, tenant string, row store.Row) error {
	id, m := w.message(tenant, row)
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if len(body) > maxData {
		m.Data, m.Labels, m.Truncated = nil, nil, true
		if body, err = json.Marshal(m); err != nil {
			return err
		}
	}
	header, err := w.sign(id, body)
	if err != nil {
		return err
	}
	return post(ctx, w.URL, header, body)
}

// message takes the id from the hash and not the seq, which a restored ledger uses
// again: a receiver would drop the new event as a repeat of the lost one.
func (w Webhook) message(tenant string, row store.Row) (id string, m message) {
	e := row.Event
	if e == nil {
		id = "damaged_" + chain.Sum(fmt.Appendf(nil, "%s %d %s", tenant, row.Seq, row.Hash)).String()
		return id, message{
			Type: damagedType, Timestamp: time.Now().UTC(), Tenant: tenant, Seq: row.Seq, Kind: chain.KindPlatform,
			Data: map[string]string{"cause": row.Fault.Cause},
		}
	}
	return "evt_" + e.Hash.String(), message{
		Type: e.Type, Timestamp: e.Time, Tenant: tenant, Seq: e.Seq, Kind: e.Kind, Hash: e.Hash, Prev: &e.Prev,
		Subject: e.Subject, Labels: e.Labels, Data: json.RawMessage(e.SignedData()),
		Checkpoint: w.Ledger.Checkpoint(tenant, e.Seq, e.Hash), URL: eventURL(w.PublicURL, e),
	}
}

func (w Webhook) sign(id string, body []byte) (http.Header, error) {
	now := time.Now()
	signatures := make([]string, len(w.Keys))
	for i, key := range w.Keys {
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return nil, err
		}
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header, nil
}

// eventURL is the event's page in the console. The platform's events have none.
func eventURL(publicURL string, e *chain.Event) string {
	if e.Tenant == chain.Platform {
		return ""
	}
	return fmt.Sprintf("%s/events/%s/%d", publicURL, e.Tenant, e.Seq)
}

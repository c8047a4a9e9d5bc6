package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/plumbgate/plumbgate/app/server/expiry"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Slack is an incoming webhook of Slack's. It is sent the events that need a person.
type Slack struct {
	URL       string
	PublicURL string
	// Pace spaces the messages.
	Pace *rate.Limiter
}

// NewSlack keeps to Slack's limit of one message a second.
func NewSlack(address, publicURL string) Slack {
	return Slack{address, publicURL, rate.NewLimiter(1, 1)}
}

// Name implements [Sink].
func (Slack) Name() string { return "slack" }

// Backfill spares a new channel the ledger's history.
func (Slack) Backfill() time.Duration { return 24 * time.Hour }

// Wants implements [Sink]. A row that does not verify is left to the alarm that it raises.
func (Slack) Wants(row store.Row) bool { return row.Event != nil && noticeOf(row.Event) != notice{} }

// A notice is what Slack is told of an event. The title is our own words. The
// detail may have anyone's.
type notice struct{ title, detail string }

// noticeOf is the zero notice for an event that needs nobody.
func noticeOf(e *chain.Event) notice {
	return cmp.Or(
		noticeFor(e, func(b chain.Bypass) notice {
			return notice{"Bypass", fmt.Sprintf("%s put %.12s on %s: %s", cmp.Or(e.Subject.Actor, "Someone"), e.Subject.Commit, b.Merge.Branch, b.Cause)}
		}),
		noticeFor(e, func(b chain.Break) notice { return notice{"Alarm: a chain is broken", b.String()} }),
		noticeFor(e, func(b chain.Gap) notice { return notice{"Alarm: the ledger has lost events", b.String()} }),
		noticeFor(e, func(b chain.Divergence) notice {
			return notice{"Alarm: a client disagreed with the server", b.String()}
		}),
		noticeFor(e, func(b chain.SelfCheck) notice {
			if len(b.Problems) == 0 {
				return notice{}
			}
			return notice{"Alarm: the database does not guard the evidence", strings.Join(b.Problems, "; ")}
		}),
		noticeFor(e, func(b expiry.Waiver) notice { return notice{"A waiver is about to expire", b.String()} }),
		noticeFor(e, func(b expiry.Key) notice { return notice{"An agent's key is about to expire", b.String()} }),
	)
}

func noticeFor[B chain.Body](e *chain.Event, describe func(B) notice) notice {
	var body B
	if !e.Is(body) {
		return notice{}
	}
	// If the body cannot be read, the title and the link are still worth sending.
	body, _ = chain.Decode[B](e)
	return describe(body)
}

// The parts of Slack's Block Kit that a message uses.
type (
	slackMessage struct {
		// Text is for notifications.
		Text        string       `json:"text"`
		Blocks      []slackBlock `json:"blocks"`
		UnfurlLinks bool         `json:"unfurl_links"`
		UnfurlMedia bool         `json:"unfurl_media"`
	}
	slackBlock struct {
		Type string    `json:"type"`
		Text slackText `json:"text"`
	}
	slackText struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji *bool  `json:"emoji,omitempty"`
	}
)

// Send implements [Sink]. Only our own words are marked up. All others are
// plain_text, in which Slack makes no link, mention or emphasis.
func (s Slack) Send(ctx context.Context, _ string, row store.Row) error {
	e, n := row.Event, noticeOf(row.Event)
	heading := "*" + n.title + "*"
	if address := eventURL(s.PublicURL, e); address != "" {
		heading = fmt.Sprintf("*<%s|%s>*", slackEscaper.Replace(address), n.title)
	}
	place := cmp.Or(e.Subject.Repo, e.Tenant)
	if e.Subject.PR != 0 {
		place += fmt.Sprintf(" #%d", e.Subject.PR)
	}
	body, err := json.Marshal(slackMessage{Text: n.title, Blocks: []slackBlock{
		{"section", slackText{Type: "mrkdwn", Text: heading}},
		{"section", slackText{Type: "plain_text", Text: inert(place + ": " + n.detail), Emoji: new(false)}},
	}})
	if err != nil {
		return err
	}
	if err := s.Pace.Wait(ctx); err != nil {
		return err
	}
	return post(ctx, s.URL, http.Header{}, body)
}

// slackEscaper escapes the three characters that Slack reads as control characters.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// longestDetail fits a section's 3,000 characters, even if each becomes "&amp;".
const longestDetail = 590

func inert(text string) string {
	shown := []rune(render.Visible(text))
	if len(shown) > longestDetail {
		shown = append(shown[:longestDetail], '…')
	}
	return slackEscaper.Replace(string(shown))
}

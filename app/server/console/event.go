package console

import (
	"bytes"
	"encoding/json"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxShownData is how much of an event's body a page holds. A bundle has it all.
const maxShownData = 256 << 10

// A viewed is an event that the viewer may see.
type viewed struct {
	*chain.Event
	data []byte
	// Replayable says that it has a snapshot.
	Replayable bool
	// Unseen names the repositories that its snapshot or its policy quotes and the
	// viewer may not read. If there are any, nothing of either is shown.
	Unseen []string
}

// viewed reads the event that the path's {seq} names.
func (r *request) viewed() (v viewed, err error) {
	if v.Event, err = r.event(); err != nil {
		return v, err
	}
	if v.data, err = v.Data(); err != nil {
		return v, err
	}
	var body struct {
		Snapshot *struct {
			Inputs []fact.Input `json:"inputs"`
		} `json:"snapshot"`
		Policy *fact.Policy `json:"policy"`
	}
	if err := canon.Unmarshal(v.data, &body); err != nil {
		return v, err
	}
	var quoted []fact.Input
	if body.Snapshot != nil {
		v.Replayable, quoted = v.Kind == chain.KindVerdict, body.Snapshot.Inputs
	} else if body.Policy != nil {
		quoted = sourcesOf(body.Policy)
	}
	v.Unseen, err = r.unseen(quoted)
	return v, err
}

func sourcesOf(policy *fact.Policy) (others []fact.Input) {
	for _, document := range policy.Documents {
		if document.Repo != "" {
			others = append(others, fact.Input{Repo: document.Repo})
		}
	}
	return others
}

// IsVerdict says that the event has a page under /verdicts.
func (v viewed) IsVerdict() bool { return v.Is(chain.Verdict{}) }

// laterEvents are the first events that refer to another, with a link to the rest if there are more.
type laterEvents struct {
	Events []*chain.Event
	More   string
}

func (r *request) laterEventsOf(event *chain.Event) (s laterEvents, err error) {
	q := r.query()
	q.Refers, q.Oldest, q.Limit = event.Seq, true, pageSize
	if s.Events, err = r.console.Ledger.List(r.Context(), q); len(s.Events) == pageSize {
		s.More = r.Path("events") + "?refers=" + r.PathValue("seq")
	}
	return s, err
}

func (c *console) event(r *request) error {
	v, err := r.viewed()
	if err != nil {
		return err
	}
	page := struct {
		viewed
		Body       string
		Cut        bool
		Later      laterEvents
		IsErasable bool
	}{viewed: v, IsErasable: r.Admin && len(v.excerpts()) > 0}
	if page.Later, err = r.laterEventsOf(v.Event); err != nil {
		return err
	}
	if len(v.Unseen) == 0 {
		var body bytes.Buffer
		if err := json.Indent(&body, v.data, "", "  "); err != nil {
			return err
		}
		page.Cut = body.Len() > maxShownData
		page.Body = string(body.Next(maxShownData))
	}
	return r.show("event", "Event "+r.PathValue("seq"), page)
}

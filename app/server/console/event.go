package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/redact"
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
	// Unseen names the repositories that the snapshot quotes and the viewer may
	// not read. If there are any, nothing of the snapshot is shown.
	Unseen []string
	// Notice is the outcome of what the viewer has just done, if anything.
	Notice *notice
}

// onEvent handles a route whose pattern has a {seq}.
func onEvent(handle func(*Request, viewed) error) Handler {
	return func(r *Request) error {
		event, err := r.Event()
		if err != nil {
			return err
		}
		v, err := r.view(event)
		if err != nil {
			return err
		}
		return handle(r, v)
	}
}

func (r *Request) view(event *chain.Event) (v viewed, err error) {
	v.Event = event
	if v.data, err = event.Data(); err != nil {
		return v, err
	}
	var body struct {
		Snapshot *struct {
			Inputs []fact.Input `json:"inputs"`
		} `json:"snapshot"`
	}
	if err := canon.Unmarshal(v.data, &body); err != nil || body.Snapshot == nil {
		return v, err
	}
	v.Replayable = event.Kind == chain.KindVerdict
	v.Unseen, err = r.unseen(body.Snapshot.Inputs)
	return v, err
}

// IsVerdict says that the event has a page under /verdicts.
func (v viewed) IsVerdict() bool { return v.Is(chain.Verdict{}) }

// An excerpt is text that an admin can erase.
type excerpt struct {
	Digest chain.Hash
	Text   string
}

func (v viewed) excerpts() (all []excerpt) {
	for digest, found := range v.Excerpts() {
		if found.ErasedBy == 0 {
			all = append(all, excerpt{digest, string(found.Text)})
		}
	}
	slices.SortFunc(all, func(a, b excerpt) int { return cmp.Compare(a.Text, b.Text) })
	return all
}

// later lists the events that refer to this one, with a link to the rest if there are more.
func (c *Console) later(r *Request, v viewed) (l listing, err error) {
	q := r.Query()
	q.Refers, q.Oldest, q.Limit = v.Seq, true, pageSize
	l.Events, err = c.Ledger.List(r.Context(), q)
	if len(l.Events) == pageSize {
		l.Newer = r.Path("events") + "?refers=" + r.PathValue("seq")
	}
	return l, err
}

func (c *Console) event(r *Request, v viewed) (err error) {
	page := struct {
		viewed
		Body     string
		Cut      bool
		Later    listing
		Erasable []excerpt
	}{viewed: v}
	if page.Later, err = c.later(r, v); err != nil {
		return err
	}
	if r.Admin {
		page.Erasable = v.excerpts()
	}
	if len(v.Unseen) == 0 {
		var body bytes.Buffer
		if err := json.Indent(&body, v.data, "", "  "); err != nil {
			return err
		}
		page.Cut = body.Len() > maxShownData
		page.Body = string(body.Next(maxShownData))
	}
	return r.Show(views, "event", "Event "+r.PathValue("seq"), page)
}

func (c *Console) erase(r *Request, v viewed) error {
	f := &form{Request: r}
	digest, reason := f.text("excerpt"), f.reason()
	if f.err != nil {
		return f.err
	}
	all := v.excerpts()
	at := slices.IndexFunc(all, func(x excerpt) bool { return x.Digest.String() == digest })
	if at < 0 {
		return Invalid("This event has no such excerpt. It may be erased already.")
	}
	receipt, err := c.Ledger.Erase(r.Context(), r.Tenant, all[at].Digest, v.About(r.Viewer.Account.Login), reason)
	if err == nil {
		err = redact.Request(r.Context(), c.DB, r.Tenant, receipt.Seq)
	}
	if err != nil {
		return err
	}
	return r.Redirect(r.Path("events", receipt.Seq))
}

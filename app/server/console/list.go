package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const pageSize = 50

// A listing is one page of events, newest first. Pages are told apart by seq,
// so a far one costs no more than the first.
type listing struct {
	Events []*chain.Event
	// Newer and Older are the neighbouring pages, if there are any.
	Newer, Older string
	Repos        []repository
}

func (c *Console) list(r *Request, types ...string) (l listing, err error) {
	q, err := r.filter(types...)
	if err != nil {
		return l, err
	}
	q.Oldest, q.Limit = q.After != 0, pageSize+1
	if l.Events, err = c.Ledger.List(r.Context(), q); err != nil {
		return l, err
	}
	l.turn(r, q)
	l.Repos, err = r.repositories(maxSuggested, `r.active`)
	return l, err
}

// filter narrows what the viewer may see by the fields of a list's form.
func (r *Request) filter(types ...string) (q store.Query, err error) {
	f := &form{Request: r}
	q = r.Query(types...)
	q.Kind, q.Actor, q.PR, q.Merged = chain.Kind(f.text("kind")), f.text("actor"), int(f.count("pr")), f.commit("merged")
	q.From, q.To = f.period()
	q.Before, q.After, q.Refers = f.count("before"), f.count("after"), f.count("refers")
	for _, name := range []string{chain.LabelDecision, chain.LabelRule, chain.LabelNode} {
		if value := f.text(name); value != "" {
			q.Labels = append(q.Labels, chain.Label{Name: name, Value: value})
		}
	}
	if name := f.text("repo"); name != "" {
		q.Repos, err = r.reposNamed(name)
	}
	return q, cmp.Or(err, f.err)
}

// turn drops the event that was read only to learn whether there is a further page.
func (l *listing) turn(r *Request, q store.Query) {
	if len(l.Events) == 0 {
		return
	}
	hasNewer, hasOlder := q.Before != 0, len(l.Events) > pageSize
	l.Events = l.Events[:min(len(l.Events), pageSize)]
	if q.Oldest {
		slices.Reverse(l.Events)
		hasNewer, hasOlder = hasOlder, true
	}
	if hasNewer {
		l.Newer = r.With("before", "", "after", strconv.FormatInt(l.Events[0].Seq, 10))
	}
	if hasOlder {
		l.Older = r.With("after", "", "before", strconv.FormatInt(l.Events[len(l.Events)-1].Seq, 10))
	}
}

// A row is a verdict in a list. Its labels say all that is shown.
type row struct{ *chain.Event }

func rows(events []*chain.Event) (made []row) {
	for _, event := range events {
		made = append(made, row{event})
	}
	return made
}

// Values are those of the event's labels of one name.
func (v row) Values(name string) (values []string) {
	for _, label := range v.Labels {
		if label.Name == name {
			values = append(values, label.Value)
		}
	}
	return values
}

func (c *Console) verdicts(r *Request) error {
	l, err := c.list(r, chain.Types(chain.Verdict{})...)
	if err != nil {
		return err
	}
	return r.Show(views, "verdicts", "Verdicts", struct {
		listing
		Rows      []row
		Decisions []fact.Decision
		Rules     []*rules.Rule
	}{l, rows(l.Events), decisions, rules.All()})
}

func (c *Console) events(r *Request) error {
	l, err := c.list(r, strings.Fields(r.Field("type"))...)
	if err != nil {
		return err
	}
	return r.Show(views, "events", "Events", struct {
		listing
		Kinds []chain.Kind
	}{l, chain.Kinds()})
}

package console

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// maxCounted keeps a count cheap. Past it, a list says only that there are more.
const maxCounted = 1000

var ledgerOrders = []string{"newest", "oldest"}

// A listing is one page of events. Pages are told apart by seq, so a far one costs no more than the first.
type listing struct {
	Events  []*chain.Event
	Filters []filter
	Pager   pager
	// Count says how many there are on all pages, if that is known.
	Count string
}

// filtered narrows what the viewer may see by the fields of a list's form.
func (r *request) filtered(types ...string) (q store.Query, err error) {
	q = r.query(types...)
	q.Kind, q.Actor, q.PR, q.Merged = chain.Kind(r.text("kind")), r.text("actor"), int(r.count("pr")), r.commitField("merged")
	period := r.period()
	q.From, q.To, q.Refers = period.From, period.To, r.count("refers")
	for _, name := range []string{chain.LabelDecision, chain.LabelRule, chain.LabelNode} {
		if value := r.text(name); value != "" {
			q.Labels = append(q.Labels, chain.Label{Name: name, Value: value})
		}
	}
	if name := r.text("repo"); name != "" {
		q.Repos, err = r.reposNamed(name)
	}
	return q, err
}

// list reads the request's page of the events that q selects and that keep, unless it is nil, accepts.
func (r *request) list(q store.Query, keep func(*chain.Event) bool) (l listing, err error) {
	oldestFirst := r.oneOf("sort", ledgerOrders...) == "oldest"
	q.Before, q.After, q.Limit = r.count("before"), r.count("after"), pageSize+1
	if r.faulty() != nil {
		return l, nil
	}
	q.Oldest = q.After != 0 || oldestFirst && q.Before == 0
	hasMore := false
	for event, err := range r.console.Ledger.All(r.Context(), q) {
		if err != nil {
			return l, err
		}
		if keep != nil && !keep(event) {
			continue
		}
		if hasMore = len(l.Events) == pageSize; hasMore {
			break
		}
		l.Events = append(l.Events, event)
	}
	l.orderAndLink(r, q, hasMore, oldestFirst)
	if keep == nil {
		l.Count, err = r.countOf(q)
	}
	return l, err
}

// orderAndLink puts the events in the order asked for, and links to the pages on either side.
func (l *listing) orderAndLink(r *request, q store.Query, hasMore, oldestFirst bool) {
	if len(l.Events) == 0 {
		return
	}
	hasNewer, hasOlder := q.Before != 0, hasMore
	if q.Oldest {
		slices.Reverse(l.Events)
		hasNewer, hasOlder = hasMore, q.After != 0
	}
	if hasNewer {
		l.Pager.Previous = r.With("after", strconv.FormatInt(l.Events[0].Seq, 10))
	}
	if hasOlder {
		l.Pager.Next = r.With("before", strconv.FormatInt(l.Events[len(l.Events)-1].Seq, 10))
	}
	if oldestFirst {
		slices.Reverse(l.Events)
		l.Pager.Previous, l.Pager.Next = l.Pager.Next, l.Pager.Previous
	}
}

func (r *request) countOf(q store.Query) (string, error) {
	count, err := r.console.Ledger.Count(r.Context(), q, maxCounted+1)
	if count > maxCounted {
		return "Over " + number(maxCounted), err
	}
	return number(count), err
}

// A verdictRow is a verdict in a list. Its Change is nil while the rollup lacks it.
type verdictRow struct {
	store.Entry[chain.Verdict]
	Change *rollup.Change
}

// Rules lists those that tripped, each with its node.
func (v verdictRow) Rules() (tripped []string) {
	for _, f := range v.Body.Verdict.Findings {
		tripped = append(tripped, strings.TrimSuffix(f.RuleID+" in "+f.NodeID, " in "))
	}
	slices.Sort(tripped)
	return slices.Compact(tripped)
}

func (c *console) verdicts(r *request) error {
	q, err := r.filtered(chain.Types(chain.Verdict{})...)
	if err != nil {
		return err
	}
	l, err := r.list(q, hasFinding(r.text("rule"), r.text("node")))
	if err != nil {
		return err
	}
	view, err := r.rollup()
	if err != nil {
		return err
	}
	entries, err := store.EntriesOf[chain.Verdict](l.Events)
	if err != nil {
		return err
	}
	var rows []verdictRow
	for _, entry := range entries {
		rows = append(rows, verdictRow{entry, view.Change(rollup.KeyOf(entry.Event))})
	}
	rules, nodes := newCensus(), newCensus()
	for _, f := range view.Findings() {
		rules.count(f.Rule)
		if nodes.count(f.Node); nodes.isPartial() {
			break
		}
	}
	repos, err := r.repoFilter()
	if err != nil {
		return err
	}
	l.Filters = []filter{repos, choices("decision", "Decision", decisions...), r.offeringFrom("rule", "Rule", rules), r.offeringFrom("node", "Node", nodes), sorting(ledgerOrders...)}
	return r.show("verdicts", "Verdicts", struct {
		listing
		Rows []verdictRow
	}{l, rows})
}

// hasFinding is nil unless both are given. A verdict's labels do not say which rule tripped in which node.
func hasFinding(rule, node string) func(*chain.Event) bool {
	if rule == "" || node == "" {
		return nil
	}
	return func(event *chain.Event) bool {
		body, _ := chain.Decode[chain.Verdict](event) // one that cannot be read has no findings
		return slices.ContainsFunc(body.Verdict.Findings, func(f fact.Finding) bool { return f.RuleID == rule && f.NodeID == node })
	}
}

func (c *console) events(r *request) error {
	q, err := r.filtered(strings.Fields(r.text("type"))...)
	if err != nil {
		return err
	}
	l, err := r.list(q, nil)
	if err != nil {
		return err
	}
	repos, err := r.repoFilter()
	if err != nil {
		return err
	}
	types := filter{Name: "type", Label: "Type"}
	for _, name := range report.Types() {
		types.Options = append(types.Options, option{name, report.TypeName(name)})
	}
	l.Filters = []filter{repos, types, choices("kind", "Kind", chain.Kinds()...), sorting(ledgerOrders...)}
	return r.show("events", "Events", l)
}

package data

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/taint"
)

// trackers follow the fields that a node's controls keep out of payloads, and of storage.
type trackers struct{ sent, stored *taint.Tracker }

func (t trackers) areEmpty() bool { return t.sent.IsEmpty() && t.stored.IsEmpty() }

func (f *Finder) newTrackers(node string) trackers {
	sent, stored := f.Policy.RestrictedFields(node)
	controls := f.Policy.Controls(node)
	for _, other := range f.Nodes() {
		if f.Policy.IsAsset(other) {
			controls = append(controls, f.Policy.NodeControls(other)...)
		}
	}
	masks := fact.Union(controls, func(c fact.Control) []string { return c.MaskingFunctions })
	return trackers{taint.New(sent, masks), taint.New(stored, masks)}
}

// store records a column or an attribute, if it is named as a restricted field.
func (e *evaluator) store(at fact.Classified, name string, as fact.Storage, in string) {
	for _, at.Field = range e.stored.Named(name) {
		e.now.stored = append(e.now.stored, fact.Stored{Classified: at, As: as, In: in})
	}
}

// keep notes that the call in hand writes some values to a store.
func (e *evaluator) keep(values []summary.Value, in string) {
	e.now.keeps, e.now.in = append(e.now.keeps, values...), in
}

// define records the columns that a migration's arguments make, or the attributes of a
// model that they define. A column may be a text, a key of a record, a call such as
// Column("name"), or such a call in a closure.
func (e *evaluator) define(s sink, written []summary.Value, as fact.Storage, in string) {
	if e.stored.IsEmpty() || undoes(s) {
		return
	}
	f := s.file
	var visit func(v summary.Value, span summary.Span)
	note := func(name string, span summary.Span) {
		if name != in {
			e.store(fact.Classified{Site: f.Site(span, s.call.Scope), Shape: strings.ToLower(in)}, name, as, in)
		}
	}
	visitCall := func(call *summary.Call) {
		switch verb := spell.FirstWord(f.Name(call.Callee)); {
		case len(call.Args) == 0, spell.Among(" drop remove index unique foreign primary references comment ", verb):
		case verb == "rename":
			note(call.Args[len(call.Args)-1].LiteralText(), call.Span)
		case call.Args[0].Kind == summary.Record:
			visit(call.Args[0], call.Span)
		default:
			note(call.Args[0].LiteralText(), call.Span)
		}
	}
	visit = func(v summary.Value, span summary.Span) {
		switch v = flow.MadeBy(f, v); v.Kind {
		case summary.Literal:
			note(v.Text, span)
		case summary.Result:
			visitCall(&f.Calls[v.Ref])
			visit(summary.Value{Kind: summary.Record, Parts: flow.Without(f.Calls[v.Ref].Args, isUnkeyed)}, f.Calls[v.Ref].Span)
		case summary.List:
			for _, item := range v.Parts {
				visit(item, span)
			}
		case summary.Record:
			for _, part := range v.Parts {
				if part.Kind == summary.Result {
					span = f.Calls[part.Ref].Span
					visitCall(&f.Calls[part.Ref])
				}
				note(part.Key, span)
				if part.Key == "name" && part.Kind == summary.Literal || part.Key == "columns" {
					visit(part, span)
				}
			}
		case summary.Function:
			for i := range f.Calls {
				if f.Encloses(v.Ref, f.Calls[i].Scope) {
					visitCall(&f.Calls[i])
				}
			}
			visit(summary.Value{Kind: summary.List, Parts: f.Scopes[v.Ref].Returns}, span)
		}
	}
	for _, v := range written {
		visit(v, s.call.Span)
	}
}

func isUnkeyed(arg summary.Value) bool { return arg.Key == "" }

package flow

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Form is what an expression turned out to be.
type Form uint8

// The forms. The first three say nothing of the value.
const (
	Unknown    Form = iota // run-time data, or a trail that was lost
	Unsupplied             // a parameter that no caller supplies
	Unset                  // null, or a setting that nothing sets
	Text
	Setting // a key that has not been looked up yet
	Record
	List
	Instance // an object of one of the project's types
	Class    // that type itself
	Function
	Module
	Library // anything that comes from outside the project
)

// A Value is one thing that an expression can be.
type Value struct {
	Form Form
	// Text may have holes. Gap then says why the one that matters is unknown: it is
	// run-time data (Unknown), has no caller (Unsupplied), or is a setting that is Unset.
	Gap  Form
	Text string
	// Names spell the value as a path, such as cfg.Redis.Addr, or are a setting's
	// key. For a text they spell what its hole stands for.
	Names []string
	// Qualified is a library value's name, as the catalog knows it, and Client the
	// call that made the client which it belongs to.
	Qualified []string
	Client    *Use
	// Chain is how a library value was reached.
	Chain *Chain
	// Scope is a function, or the type of a class or an instance.
	Scope link.Ref
	Trail

	// source is where a setting is looked up.
	source catalog.Role
	// prefix is the section of settings that fills an object's fields, if one does.
	prefix *[]string
	// built marks a library value that a constructor made, and ofSettings what is
	// taken from an object whose type holds configuration.
	built, ofSettings bool
	// areArguments marks the list that a variadic parameter is given.
	areArguments bool
	// parts are a record's fields, a list's items or a constructor's arguments, as written in at.
	parts  []summary.Value
	at     Frame
	self   *Value
	module *link.Module
	// holder is the definition that holds an object, whose fields may be set later.
	holder link.Ref
}

// A Frame is the place where an expression stands, with the calls that led there.
type Frame struct {
	File  *link.File
	Scope int
	bound *binding
}

// FrameOf is the frame of a call, whoever calls the function around it.
func FrameOf(call link.Ref) Frame { return Frame{File: call.File, Scope: call.Call().Scope} }

// A binding gives a function's parameters the arguments of one call.
type binding struct {
	function link.Ref
	args     []summary.Value
	caller   Frame
	self     *Value
	outer    *binding
	// isAnyCall marks one that has no arguments, and stands for every call on an object like self.
	isAnyCall bool
}

// Each gathers what f makes of every alternative, continuing its trail.
func Each(values []Value, f func(Value) []Value) []Value {
	var all []Value
	for i := range values {
		v := values[i]
		t := v.Trail
		v.Trail = Trail{}
		if found := Through(t, f(v)); all == nil {
			all = slices.Clip(found)
		} else {
			all = append(all, found...)
		}
	}
	return distinct(all)
}

const (
	maxAlternatives = 16_384
	// maxUnknowns is lower, since each says the same: ask a person.
	maxUnknowns = 12
)

// distinct drops repeats. Past the limit an unknown stands for the rest. It copies
// the list only if it drops any.
func distinct(values []Value) []Value {
	if len(values) < 2 {
		return values
	}
	var few [maxUnknowns]uint64
	var many map[uint64]bool
	if len(values) > 4*len(few) {
		many = make(map[uint64]bool, len(values))
	}
	kept, seen, unknowns := values[:0:0], few[:0], 0
	for i := range values {
		v := &values[i]
		isVague := v.isVague()
		id := maphash.Comparable(identitySeed, v.identity())
		switch {
		case many[id] || slices.Contains(seen, id) || isVague && unknowns == maxUnknowns:
			continue
		case many != nil:
			many[id] = true
		default:
			seen = append(seen, id)
		}
		if len(kept) == i {
			kept = values[: i+1 : i+1]
		} else {
			kept = append(kept, *v)
		}
		if isVague {
			unknowns++
		}
		if len(kept) == maxAlternatives {
			return append(kept, Value{})
		}
	}
	return slices.Clip(kept)
}

var identitySeed = maphash.MakeSeed()

type identity struct {
	form            Form
	guessed         bool
	text            string
	names           uint64
	scope, supplier link.Ref
	parts           *summary.Value
	bound           *binding
	client          *Use
	made            link.Ref
	madeUnder       *binding
	pick            pick
}

func (v *Value) identity() identity {
	id := identity{form: v.Form, guessed: v.Guessed, text: v.Text, scope: v.Scope, bound: v.at.bound, client: v.Client}
	if v.Chain != nil {
		last := v.Chain.lastCall()
		id.made, id.madeUnder = last.Call, last.At.bound
	}
	for _, name := range v.Names {
		id.names = id.names*31 + spell.Hash(name)
	}
	if v.Form == Text || v.Form == Record || v.Form == List {
		id.pick = v.pick
	}
	if len(v.parts) > 0 {
		id.parts = &v.parts[0]
	}
	if len(v.Supplies) > 0 {
		id.supplier = v.Supplies[len(v.Supplies)-1].Call
	}
	return id
}

const hole = address.Hole

// Literal is the one alternative of a plain text.
func Literal(text string) []Value { return []Value{{Form: Text, Text: text}} }

// RecordOf is a record of the fields that are written in a frame.
func RecordOf(at Frame, fields []summary.Value) Value {
	return Value{Form: Record, parts: fields, at: at}
}

func unknownNamed(names ...string) []Value { return []Value{{Names: names}} }

// lost is a member of the value that nothing shows.
func (v Value) lost(member string) []Value {
	return []Value{{Names: link.Extend(v.Names, member), ofSettings: v.ofSettings}}
}

// Name is the last of a value's names.
func (v Value) Name() string { return spell.Last(v.Names) }

// Without returns a copy of a list that lacks the items which pass a test.
func Without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), drop)
}

// Definite reports whether a value says anything.
func (v Value) Definite() bool { return v.Form > Unset }

// isInformative reports a value that says more than its declared type would.
func (v Value) isInformative() bool {
	isMade := v.Client != nil || v.built || v.Chain != nil
	return v.Definite() && v.Form != Library || isMade
}

// isAnyOfType reports an object of which only the type is known, and not how it was made.
func (v Value) isAnyOfType() bool { return v.Form == Instance && v.at.File == nil }

// isVague reports a value that can name no host.
func (v Value) isVague() bool { return !v.isInformative() || strings.HasPrefix(v.Text, hole) }

// absent reports a value that gives way to any other.
func (v Value) absent() bool { return v.Form == Unset || v.Form == Unsupplied }

func anyDefinite(values []Value) bool { return slices.ContainsFunc(values, Value.Definite) }

func anyOfForm(values []Value, forms ...Form) bool {
	for i := range values {
		if slices.Contains(forms, values[i].Form) {
			return true
		}
	}
	return false
}

// Lacking is the form of what is not known in a value: itself, or its hole.
func (v Value) Lacking() Form {
	if v.Form == Text {
		return v.Gap
	}
	return v.Form
}

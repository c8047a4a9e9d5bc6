package infra

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A value is a text, a list or an object, in any of the formats. Numbers and
// booleans are texts. Nil is null or absent, and every method accepts it, so
// look-ups chain. A value is never changed once it is made.
type value struct {
	kind kind
	// text has a [fact.Hole] for each unknown part. A value of which nothing is
	// known is one hole.
	text  string
	items []*value
	// keys are an object's, in order, and member works one out.
	keys   []string
	member func(key string) *value
	// resource is the one that the value is an attribute of, if any.
	resource *resource
	// at is where it is written, and trace the places that it was taken from.
	at    fact.Site
	trace []fact.Step
}

type kind uint8

const (
	textKind kind = iota
	listKind
	objectKind
)

func text(s string, at fact.Site) *value {
	if len(s) > maxText {
		s = fact.Hole
	}
	return &value{text: s, at: at}
}

func unknown(at fact.Site) *value { return text(fact.Hole, at) }

func boolean(b bool, at fact.Site) *value {
	if b {
		return text("true", at)
	}
	return text("false", at)
}

func list(items []*value, at fact.Site) *value { return &value{kind: listKind, items: items, at: at} }

// object makes one whose members are each computed once, on first use. A member
// that depends on itself is unknown to itself.
func object(keys []string, at fact.Site, compute func(key string) *value) *value {
	computed := map[string]*value{}
	return &value{kind: objectKind, keys: keys, at: at, member: func(key string) *value {
		if _, started := computed[key]; !started {
			computed[key] = unknown(at)
			computed[key] = compute(key)
		}
		return computed[key]
	}}
}

// A record gathers the members of an object.
type record struct {
	keys    []string
	members map[string]func() *value
}

// add sets a member. A later one replaces an earlier one of the same key.
func (r *record) add(key string, compute func() *value) {
	if r.members == nil {
		r.members = map[string]func() *value{}
	}
	if r.members[key] == nil {
		r.keys = append(r.keys, key)
	}
	r.members[key] = compute
}

func (r *record) set(key string, v *value) { r.add(key, func() *value { return v }) }

// merge sets every member that another object has.
func (r *record) merge(other *value) {
	for _, key := range other.only().memberKeys() {
		r.add(key, func() *value { return other.field(key) })
	}
}

func (r *record) object(at fact.Site) *value {
	return object(r.keys, at, func(key string) *value {
		if compute := r.members[key]; compute != nil {
			return compute()
		}
		return nil
	})
}

// merged is an object with the members of several. The last to have a key wins.
func merged(at fact.Site, objects ...*value) *value {
	var all record
	for _, one := range objects {
		all.merge(one)
	}
	return all.object(at)
}

func (v *value) is(k kind) bool { return v != nil && v.kind == k }

// String is a text's content, and empty for anything else.
func (v *value) String() string {
	if v == nil {
		return ""
	}
	return v.text
}

func (v *value) isUnknown() bool { return v.String() == fact.Hole }

// isKnown reports whether the value is null, a container, or a text with no hole.
func (v *value) isKnown() bool { return !strings.Contains(v.String(), fact.Hole) }

func (v *value) isFalse() bool { return strings.EqualFold(v.String(), "false") }

func (v *value) memberKeys() []string {
	if v == nil {
		return nil
	}
	return v.keys
}

// only is the item of a list of one, as Terraform's nested blocks are.
func (v *value) only() *value {
	if v.is(listKind) && len(v.items) == 1 {
		return v.holding(v.items[0])
	}
	return v
}

// field returns the member with exactly that key. All of an unknown value's are unknown.
func (v *value) field(key string) *value {
	switch v = v.only(); {
	case v.isUnknown():
		return v
	case v.is(objectKind):
		return v.holding(v.member(key))
	}
	return nil
}

// get returns the member with the first of some names that is set. Case and
// separators do not count, so function_name is also FunctionName.
func (v *value) get(names ...string) *value {
	if v = v.only(); v.isUnknown() {
		return v
	}
	for _, name := range names {
		folded := spell.Fold(name)
		for _, key := range v.memberKeys() {
			if spell.Fold(key) == folded && v.member(key) != nil {
				return v.field(key)
			}
		}
	}
	return nil
}

// each returns a list's items, or any other value as a list of one. Nulls are left out.
func (v *value) each() []*value {
	switch {
	case v == nil:
		return nil
	case v.kind != listKind:
		return []*value{v}
	}
	var items []*value
	for _, item := range v.items {
		if item != nil {
			items = append(items, v.holding(item))
		}
	}
	return items
}

// members yields those of an object that are not null.
func (v *value) members() iter.Seq2[string, *value] {
	return func(yield func(string, *value) bool) {
		for _, key := range v.only().memberKeys() {
			if member := v.field(key); member != nil && !yield(key, member) {
				return
			}
		}
	}
}

// holding gives a part of v the way by which v itself was reached.
func (v *value) holding(part *value) *value {
	if part == nil || len(v.trace) == 0 {
		return part
	}
	return part.withTrace(slices.Concat(part.trace, []fact.Step{{Site: v.at, Note: "passes it on"}}, v.trace))
}

// usedAt returns v as a reference to it has it. The note says what v's own place does.
func (v *value) usedAt(at fact.Site, note string) *value {
	if v == nil {
		return nil
	}
	used := v.withTrace(slices.Concat([]fact.Step{{Site: v.at, Note: note}}, v.trace))
	used.at = at
	return used
}

// from returns a value that was computed from others, with their traces.
func (v *value) from(sources ...*value) *value {
	if v == nil {
		return nil
	}
	trace := slices.Clone(v.trace)
	for _, source := range sources {
		if source != nil {
			trace = append(trace, source.trace...)
		}
	}
	return v.withTrace(trace)
}

func (v *value) withTrace(trace []fact.Step) *value {
	changed := *v
	changed.trace = tidy(trace)
	return &changed
}

// maxTrace is the most steps that a trace keeps.
const maxTrace = 16

// tidy keeps the first step at each line.
func tidy(trace []fact.Step) []fact.Step {
	var kept []fact.Step
	for _, step := range trace {
		isRepeat := slices.ContainsFunc(kept, func(other fact.Step) bool { return other.Path == step.Path && other.Line == step.Line })
		if !isRepeat && step.Path != "" && len(kept) < maxTrace {
			kept = append(kept, step)
		}
	}
	return kept
}

// steps are the value's own place, under a note, and then its trace.
func (v *value) steps(note string) []fact.Step {
	if v == nil {
		return nil
	}
	return slices.Concat([]fact.Step{{Site: v.at, Note: note}}, v.trace)
}

// join makes one text of several. It stays an attribute of the first resource among
// them, as "${aws_lambda_function.f.arn}:live" does.
func join(parts []*value, separator string, at fact.Site) *value {
	texts := make([]string, len(parts))
	size := 0
	var owner *resource
	for i, part := range parts {
		if texts[i] = part.String(); part != nil && part.kind != textKind {
			texts[i] = fact.Hole
		}
		if size += len(texts[i]) + len(separator); size > maxText {
			return unknown(at)
		}
		if part != nil && owner == nil {
			owner = part.resource
		}
	}
	joined := text(strings.Join(texts, separator), at).from(parts...)
	joined.resource = owner
	return joined
}

// asJSON writes a value within a budget.
func (b *budget) asJSON(v *value) *value {
	if v == nil {
		return text("null", fact.Site{})
	}
	return b.evaluate(v.at, func() *value {
		var parts []*value
		switch v.kind {
		case listKind:
			for _, item := range v.each() {
				parts = append(parts, b.asJSON(item))
			}
			return enclose("[", join(parts, ",", v.at), "]")
		case objectKind:
			for key, member := range v.members() {
				parts = append(parts, enclose(quote(key)+":", b.asJSON(member), ""))
			}
			return enclose("{ ", join(parts, ",", v.at), "}") // with a space, so that it is never a hole
		}
		return text(quote(v.text), v.at).from(v)
	})
}

func enclose(before string, v *value, after string) *value {
	return text(before+v.text+after, v.at).from(v)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}

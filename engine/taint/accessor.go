package taint

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// fieldRead recognises getTaxId() and row.get("tax_id").
func (r *frame) fieldRead(call *summary.Call) (read []flow) {
	name, owner := r.Name(call.Callee), call.Callee.Owner()
	// With arguments it may be a function of the field, which they then show.
	if len(call.Args) == 0 || spell.Among(" get fetch read load lookup find decrypt extract ", spell.FirstWord(name)) {
		named := where(r.fieldsOf(owner, name), func(f flow) bool { return !f.isToken() || !r.scans(call) })
		if len(named) > 0 && !strings.HasSuffix(name, "?") {
			return named
		}
	}
	for _, name := range r.keysRead(call) {
		read = append(read, r.fieldsOf(owner, name)...)
	}
	return read
}

// keysRead returns the keys that an accessor is asked for.
func (r *frame) keysRead(call *summary.Call) (names []string) {
	name, args := r.Name(call.Callee), call.Args
	isAccessor := hasWord(accessors, name) && !spell.Among(" has is contains set add with ", spell.FirstWord(name))
	if len(args) == 0 || !isAccessor || r.isPair(call) {
		return nil
	}
	if !spell.Among(" compact only pick slice pluck ", name) {
		args = args[:min(len(args), 3)]
	}
	if last := args[len(args)-1]; last.Kind == summary.List && spell.Among(" only pick ", name) {
		args = last.Parts
	}
	for _, arg := range args {
		if name := r.keyOf(arg); spell.IsKey(name) {
			names = append(names, name)
		}
	}
	return names
}

// isPair tells slog.String("ssn", v), which labels a value, from form.get("ssn", ""),
// which reads one.
func (r *frame) isPair(call *summary.Call) bool {
	_, keyFirst := r.literal(call.Args[0])
	return keyFirst && len(call.Args) > 1 && !hasWord(" get fetch dig pop pick slice input getenv opt compact only pluck ", r.Name(call.Callee))
}

// got takes from a receiver what get("key") or getKey() asks for.
func (r *frame) got(call *summary.Call) []flow {
	if len(call.Args) == 1 {
		name, isText := r.literal(call.Args[0])
		if !isText {
			name = ""
		}
		return r.selected(name, r.receiver(call, stored))
	}
	name, isGetter := link.Getter(call.Callee.Text)
	if !isGetter {
		name = ""
	}
	return r.attribute(name, r.receiver(call, stored))
}

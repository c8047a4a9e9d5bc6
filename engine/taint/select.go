package taint

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// longestRead is how many members of a parameter are followed, as in options.user.name.
const longestRead = 2

// selected takes one key from a value, or any item for "".
func (r *frame) selected(name string, flows []flow) (kept []flow) {
	isItem := name == "" || spell.IsDigit(name[0])
	for _, f := range flows {
		switch {
		case f.isKeyed():
			if f.keys[0].matches(name, f.guess) {
				f.keys = f.keys[1:]
				kept = append(kept, f)
			}
		case isItem: // a slice has the type of its items, and a part of a field is still the field
			kept = append(kept, f)
		case f.isWhole():
			kept = append(kept, r.memberOf(f, name)...)
		case !f.embedded || isCarrier(name) && !isErrorName(name): // any other member of a larger whole is something else
			kept = append(kept, f)
		}
	}
	return kept
}

// matches reports whether a name selects a key. A raw body goes by several names.
func (k key) matches(name string, isRaw bool) bool {
	switch k.kind {
	case sealed:
		return catalog.Reveals(name)
	case wrapped:
		return false
	}
	if isRaw {
		return spell.Same(k.name, cmp.Or(name, anyItem)) || isBody(k.name) && isBody(name)
	}
	return name == "" || spell.Same(k.name, name)
}

// attribute is selected for a member, which is not always more of the field.
func (r *frame) attribute(name string, flows []flow) []flow {
	if name != "" && (!isPart(name) || isInquiry(name)) {
		flows = where(flows, func(f flow) bool { return f.isKeyed() || f.isWhole() })
	}
	return r.selected(name, flows)
}

// memberOf takes a member from an object or a parameter.
func (r *frame) memberOf(whole flow, name string) (held []flow) {
	if slices.ContainsFunc(whole.omitted, func(omitted string) bool { return spell.Same(omitted, name) }) {
		return nil
	}
	if whole.isParam() {
		if len(whole.path) == longestRead || isInquiry(name) {
			return nil
		}
		whole.path, whole.form = append(slices.Clip(whole.path), name), ""
		return []flow{whole}
	}
	found := r.linker.Member(link.Entity{Kind: link.Instance, Ref: whole.object}, name)
	if catalog.IsContent(name) && whole.field == "" && !slices.ContainsFunc(found, link.Entity.IsOurs) {
		return []flow{whole} // the linker takes IOptions<T> for its T
	}
	held = r.declared(ofTypes(found))
	if len(held) == 0 {
		for _, e := range found {
			held = append(held, objectsOf(r.linker.Held(e))...)
		}
	}
	if whole.field != "" && isPart(name) && !isInquiry(name) {
		held = append(held, flow{field: whole.field})
	}
	return each(held, func(f *flow) {
		f.omitted = slices.Concat(f.omitted, whole.omitted)
		f.masks, f.steps = slices.Concat(f.masks, whole.masks), joined(whole.steps, f.steps)
	})
}

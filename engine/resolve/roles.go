package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// builtIn evaluates a call by the catalog. Rows that go by a method's name
// alone apply only if loose is set.
func (e *evaluator) builtIn(at frame, call summary.Call, qualified []string, loose bool) ([]value, bool) {
	for match := range at.unit.table.Find(catalog.Called, qualified) {
		if u := newUse(at, call, match); (loose || match.Specific) && u.fits() {
			if found := e.apply(u); found != nil {
				return found, true
			}
		}
	}
	return nil, false
}

// apply evaluates a call as its row says. It is nil where the row turns out not to apply.
func (e *evaluator) apply(u use) []value {
	switch u.Role {
	case catalog.Variable, catalog.Property, catalog.Flag, catalog.Template:
		return e.read(u)
	case catalog.Environ, catalog.Settings:
		return []value{wholeSettings(u.Role)}
	case catalog.Lookup:
		return e.lookUpEntry(u)
	case catalog.Pass:
		return e.pass(u)
	case catalog.Discovery:
		if name := e.operand(u, u.At); name != nil {
			return asHosts(each(name(), e.texts))
		}
	case catalog.Format:
		return e.formatCall(u)
	case catalog.Concat:
		return e.concat(e.operands(u))
	case catalog.Append:
		if u.receiver != nil && u.receiver.form == text {
			return e.concat(e.operands(u))
		}
	case catalog.Replace:
		return e.replace(u)
	case catalog.Join:
		if u.With == "" {
			return e.joinList(u)
		}
		return e.join(e.operands(u), u.With)
	case catalog.URL:
		return e.url(u)
	case catalog.Fallback:
		return e.fallback(u)
	case catalog.List:
		return []value{{form: list, parts: u.call.Args, at: u.at}}
	case catalog.Extend:
		if len(u.call.Args) > 0 {
			return append(slices.Clone(e.eval(u.at, u.call.Args[0])), value{form: list, parts: u.call.Args[1:], at: u.at})
		}
	case catalog.Record:
		return []value{{form: record, parts: keyed(u.call.Args), at: u.at}}
	case catalog.Keys, catalog.Values, catalog.Pairs:
		return e.view(u)
	case catalog.Instance:
		return e.instanceFor(u)
	case catalog.Here:
		return literal(u.Name)
	}
	return nil
}

// keyed reads arguments that alternate between a key and its value.
func keyed(args []summary.Value) []summary.Value {
	if len(args) < 2 || args[0].Kind != summary.Literal || slices.ContainsFunc(args, func(arg summary.Value) bool { return arg.Key != "" }) {
		return args
	}
	var fields []summary.Value
	for pair := range slices.Chunk(args[:len(args)/2*2], 2) {
		field := pair[1]
		field.Key = cmp.Or(pair[0].Text, opaque)
		fields = append(fields, field)
	}
	return fields
}

// operands are all of a call's arguments, after its receiver if the row asks for it.
func (e *evaluator) operands(u use) []piece {
	pieces := e.pieces(u.at, u.call.Args)
	if receiver := e.operand(u, u.At); u.At[0] == theReceiver && receiver != nil {
		return append([]piece{receiver}, pieces...)
	}
	return pieces
}

func (e *evaluator) pass(u use) []value {
	where := u.At
	if len(where) > 1 && u.receiver != nil {
		// String.trim(url) passes its argument, and url.trim("/") its receiver.
		where = []string{theReceiver}
		if static := u.receiver.form == library && len(u.receiver.names) == 1 && u.receiver.holder.unit == nil; static && len(u.call.Args) > 0 {
			where = []string{"0"}
		}
	}
	operand := e.operand(u, slices.Concat(where, []string{"url", "uri"}))
	if operand == nil {
		return nil
	}
	if u.Prefix != "" {
		return asHosts(each(operand(), e.texts))
	}
	return each(operand(), func(v value) []value {
		if v.form == function && len(v.scope.unit.Scopes[v.scope.index].Params) == 0 {
			return e.invoke(v, nil, u.at)
		}
		return []value{v}
	})
}

func (e *evaluator) formatCall(u use) []value {
	template := e.operand(u, u.At)
	if template == nil {
		return nil
	}
	skip := 0
	if position, err := strconv.Atoi(u.At[0]); err == nil {
		skip = position + 1
	}
	return e.format(template(), u.at, u.call.Args[min(skip, len(u.call.Args)):])
}

func (e *evaluator) fallback(u use) []value {
	var pieces []piece
	for _, where := range u.At {
		if operand := e.operand(u, []string{where}); operand != nil {
			pieces = append(pieces, operand)
		}
	}
	if len(pieces) < 2 {
		return nil
	}
	return e.firstSet(pieces)
}

// url builds a URL from a scheme, host and port, or from a base and a
// reference. An absolute reference wins over its base.
func (e *evaluator) url(u use) []value {
	args := e.pieces(u.at, u.call.Args)
	switch {
	case len(args) == 0:
		return nil
	case u.call.Args[0].Key != "":
		return e.options(value{form: record, parts: u.call.Args, at: u.at})
	case len(args) == 1:
		return args[0]()
	case len(args) > 2:
		if len(args) > 5 {
			args = slices.Delete(args, 1, 2) // user information comes before the host
		}
		return e.concat([]piece{args[0], fixed(literal("://")), args[1], fixed(literal(":")), args[2]})
	}
	base, reference := args[0], args[1]
	if slices.Contains(u.Base, "1") {
		base, reference = reference, base
	}
	absolute := slices.DeleteFunc(each(reference(), e.texts), func(v value) bool { return !strings.Contains(v.text, "://") })
	if len(absolute) > 0 {
		return absolute
	}
	return e.concat([]piece{base, fixed(literal("/" + hole))})
}

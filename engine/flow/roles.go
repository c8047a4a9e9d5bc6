package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// builtIn evaluates a call by the catalog, and is nil if no row applies. Rows that
// go by a method's name alone apply only if loose is set.
func (e *Evaluator) builtIn(at Frame, ref link.Ref, qualified []string, loose bool) []Value {
	for use := range boundRows(e.Linker, at, ref.Call(), catalog.Called, qualified) {
		switch {
		case use.Role == catalog.Connect && (use.Based || !CallsResult(use.File, use.Call)):
			return []Value{{Form: Library, Names: []string{use.Function()}, Qualified: qualified, Client: use, Chain: e.called(nil, at, ref, use.Function())}}
		case use.Role == catalog.Instance:
			if asked := e.AskedFor(ref); len(asked) > 0 {
				return e.declared(at, asked, "")
			}
		case loose || use.Specific:
			if found := e.apply(use); found != nil {
				return found
			}
		}
	}
	return nil
}

// CallsResult reports a call of a variable that holds what another call with
// arguments returned. The linker gives both the same name.
func CallsResult(f *link.File, call *summary.Call) bool {
	made := MadeBy(f, call.Callee)
	if call.Callee.Kind == summary.Result || made.Kind != summary.Result {
		return false
	}
	maker := &f.Calls[made.Ref]
	return len(maker.Args) > 0 && !catalog.New(nil).Table(f.Family).Knows(f.Name(maker.Callee), catalog.Import)
}

// apply evaluates a call as its row says. It is nil where the row turns out not to apply.
func (e *Evaluator) apply(u *Use) []Value {
	args := u.Call.Args
	switch u.Role {
	case catalog.Variable, catalog.Property, catalog.Flag, catalog.Template:
		return e.read(u)
	case catalog.Environ, catalog.Settings, catalog.Load:
		return []Value{wholeSettings(u.Role)}
	case catalog.Lookup:
		return e.lookUpEntry(u)
	case catalog.Pass:
		return e.pass(u)
	case catalog.Wrap:
		if function, ok := link.Wrapped(u.Row, u.Call); ok {
			return e.Eval(u.Frame, function)
		}
	case catalog.Discovery:
		return AsHosts(e.OperandTexts(u, u.At...))
	case catalog.Format:
		return e.formatCall(u)
	case catalog.Concat:
		return e.Concat(e.operands(u)...)
	case catalog.Append:
		if u.receiver != nil && u.receiver.Form == Text {
			return e.Concat(e.operands(u)...)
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
		return []Value{{Form: List, parts: args, at: u.Frame}}
	case catalog.Extend:
		if len(args) > 0 {
			return append(slices.Clone(e.Eval(u.Frame, args[0])), Value{Form: List, parts: args[1:], at: u.Frame})
		}
	case catalog.Record:
		return []Value{RecordOf(u.Frame, keyed(args))}
	case catalog.Keys, catalog.Values, catalog.Pairs:
		return e.view(u)
	case catalog.Here:
		return Literal(u.Name)
	}
	return nil
}

// keyed reads arguments that alternate between a key and its value.
func keyed(args []summary.Value) (fields []summary.Value) {
	if len(args) < 2 || args[0].Kind != summary.Literal || slices.ContainsFunc(args, func(arg summary.Value) bool { return arg.Key != "" }) {
		return args
	}
	for pair := range slices.Chunk(args[:len(args)/2*2], 2) {
		field := pair[1]
		field.Key = cmp.Or(pair[0].Text, link.Opaque)
		fields = append(fields, field)
	}
	return fields
}

// operands are all of a call's arguments, after its receiver if the row asks for it.
func (e *Evaluator) operands(u *Use) []Piece {
	pieces := e.pieces(u.Frame, u.Call.Args)
	if receiver := e.Operand(u, u.At...); u.At[0] == Receiver && receiver != nil {
		return append([]Piece{receiver}, pieces...)
	}
	return pieces
}

func (e *Evaluator) pass(u *Use) []Value {
	where := u.At
	if len(where) > 1 && u.receiver != nil && slices.Contains(where, Receiver) {
		// String.trim(url) passes its argument, and url.trim("/") its receiver.
		where = []string{Receiver}
		if isStatic := u.receiver.Form == Library && len(u.receiver.Names) == 1 && u.receiver.holder.File == nil; isStatic && len(u.Call.Args) > 0 {
			where = []string{"0"}
		}
	}
	operand := e.Operand(u, slices.Concat(where, []string{"url", "uri"})...)
	if operand == nil {
		return nil
	}
	if u.Prefix != "" {
		return AsHosts(Each(operand(), e.Texts))
	}
	return Each(operand(), e.gotten)
}

func (e *Evaluator) formatCall(u *Use) []Value {
	template := e.Operand(u, u.At...)
	if template == nil {
		return nil
	}
	skip := 0
	if position, err := strconv.Atoi(u.At[0]); err == nil {
		skip = position + 1
	}
	return e.format(template(), u.Frame, u.Call.Args[min(skip, len(u.Call.Args)):])
}

func (e *Evaluator) fallback(u *Use) []Value {
	var pieces []Piece
	for _, where := range u.At {
		if operand := e.Operand(u, where); operand != nil {
			pieces = append(pieces, operand)
		}
	}
	if len(pieces) < 2 {
		return nil
	}
	return e.firstSet(pieces...)
}

// url builds a URL from a scheme, host and port, or from a base and a
// reference. An absolute reference wins over its base.
func (e *Evaluator) url(u *Use) []Value {
	args := e.pieces(u.Frame, Without(u.Call.Args, func(arg summary.Value) bool { return arg.Key != "" && !sameName(arg.Key, "url") }))
	switch {
	case len(u.Call.Args) == 0:
		return nil
	case u.Call.Args[0].Key != "" || slices.ContainsFunc(u.Call.Args, isHostOption):
		return e.Options(RecordOf(u.Frame, u.Call.Args))
	case len(args) == 1:
		return args[0]()
	case len(args) > 2:
		if len(args) > 5 {
			args = slices.Delete(args, 1, 2) // user information comes before the host
		}
		return e.Concat(args[0], fixedText("://"), args[1], fixedText(":"), args[2])
	}
	base, reference := args[0], args[1]
	if slices.Contains(u.Base, "1") {
		base, reference = reference, base
	}
	if absolute := Without(Each(reference(), e.Texts), func(v Value) bool { return !strings.Contains(v.Text, "://") }); len(absolute) > 0 {
		return absolute
	}
	return e.Concat(base, fixedText("/"+hole))
}

// replace evaluates a call that replaces one text with another. Where what it
// looks for is not plain text, the subject is taken to stay.
func (e *Evaluator) replace(u *Use) []Value {
	subject, old, with := e.Operand(u, u.At[0]), e.OperandTexts(u, u.At[1]), e.Operand(u, u.At[2:]...)
	if subject == nil || with == nil {
		return nil
	}
	return Each(Each(subject(), e.Texts), func(v Value) []Value {
		if v.Form != Text || len(old) != 1 || old[0].Text == "" {
			return []Value{v}
		}
		before, after, found := strings.Cut(v.Text, old[0].Text)
		if !found {
			return []Value{v}
		}
		v.Text = before
		return e.Concat(Fixed(v), with, fixedText(after))
	})
}

// joinList evaluates a call that takes a list and a separator, in either order.
func (e *Evaluator) joinList(u *Use) []Value {
	var items, separator *Value
	for _, operand := range e.operands(u) {
		for _, v := range operand() {
			switch v.Form {
			case List:
				items = &v
			case Text:
				separator = &v
			}
		}
	}
	if items == nil || separator == nil {
		return nil
	}
	return Through(items.Trail, e.join(e.pieces(items.at, items.parts), separator.Text))
}

package taint

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// shaped returns what a record holds whose fields a call lists, where no type declares them:
//
//	params.permit(:name, :password)
//	Login.parse(body)        // Login = z.object({name: ..., password: ...})
//	Login.new(name, typed)   // Login = Struct.new(:name, :password)
func (r *frame) shaped(call *summary.Call, u use) (held []flow, isShaped bool) {
	switch method := call.Callee.Text; {
	case method == "permit":
		for _, arg := range call.Args {
			held = append(held, under(arg.LiteralText(), r.fieldsNamed(arg.LiteralText()))...)
		}
		return held, true
	case spell.Among(" parse parseAsync validateSync ", method):
		return r.inSchema(call.Callee.Owner())
	case method == link.Construct:
		definition, isStruct := r.definedBy(call.Callee.Owner(), " new define ")
		for i := 0; isStruct && i < min(len(call.Args), len(definition.Args)); i++ {
			name := cmp.Or(call.Args[i].Key, definition.Args[i].LiteralText())
			held = append(held, under(name, r.keyed(name, call.Args[i], u))...)
		}
		return held, isStruct
	}
	return nil, false
}

// parsedBy returns the object that a library's method makes of one of the project's types, as Args::parse() does.
func (r *frame) parsedBy(call *summary.Call) (objects []flow) {
	if !spell.Among(" parse tryparse parseobj modelvalidate modelvalidatejson fromargs fromenv ", spell.Fold(call.Callee.Text)) {
		return nil
	}
	for _, owner := range r.linker.Bind(r.File, call.Scope, call.Callee.Owner()) {
		if owner.Kind == link.Type {
			objects = append(objects, flow{object: owner.Ref})
		}
	}
	return objects
}

// inUnnamedType returns the fields of a parameter of TypeScript whose type is written in place, or inferred from a schema.
func (r *frame) inUnnamedType(param *summary.Def) (held []flow) {
	switch {
	case r.Language != "TypeScript":
	case param.Type != "":
		held, _ = r.inSchema(summary.Value{Kind: summary.Symbol, Text: param.Type})
	case r.File == r.judged && param.End <= len(r.source()):
		members, isInPlace := strings.CutPrefix(string(r.source()[param.Start:param.End]), param.Name+": {")
		if !isInPlace {
			return nil
		}
		for member := range strings.FieldsFuncSeq(members, func(c rune) bool { return strings.ContainsRune("{};,\n", c) }) {
			name, declared, _ := strings.Cut(member, ":")
			if name = strings.Trim(name, " \t\r?"); !isBoolean(declared) {
				held = append(held, under(name, r.fieldsNamed(name))...)
			}
		}
	}
	return held
}

// inSchema returns the fields of the schema that a global is, if it is one.
func (r *frame) inSchema(global summary.Value) (held []flow, isSchema bool) {
	schema, isSchema := r.definedBy(global, " object strictObject ")
	if isSchema && len(schema.Args) > 0 {
		for _, field := range schema.Args[0].Parts {
			held = append(held, under(field.Key, r.fieldsNamed(field.Key))...)
		}
	}
	return held, isSchema
}

// definedBy returns the call, of one of some methods, in the chain that a global is set to.
func (r *frame) definedBy(global summary.Value, methods string) (*summary.Call, bool) {
	found := r.declarations(global)
	if !isGlobal(found) {
		return nil, false
	}
	file := found[0].File
	r.linker.Enter(link.Ref{File: file})
	v := found[0].Def().Value
	if v.Kind == summary.Local { // a type that is inferred from it
		v = file.Defs[v.Ref].Value
	}
	for ; v.Kind == summary.Result; v = file.Calls[v.Ref].Callee.Owner() {
		switch call := &file.Calls[v.Ref]; {
		case spell.Among(methods, call.Callee.Text):
			return call, true
		case spell.Among(" omit pick transform ", call.Callee.Text):
			return nil, false
		}
	}
	return nil, false
}

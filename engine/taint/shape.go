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

// madeBy returns the object that a library's or a generated method makes of one of the project's types:
// Args::parse(), Params.builder().build(), Account.objects.get(pk), or users.findById(id) on a repository.
func (r *frame) madeBy(call *summary.Call) (objects []flow) {
	name, source := spell.Fold(call.Callee.Text), call.Callee.Owner()
	isFinder := spell.Among(" get first last find findone findfirst findbyid findbypk findall getbyid ", name)
	if !isFinder && !spell.Among(" parse tryparse parseobj modelvalidate modelvalidatejson fromargs fromenv build ", name) {
		return nil
	}
	for source.Kind == summary.Result || source.Text == "objects" || source.Text == "query" {
		if source.Kind == summary.Result {
			if source = r.Calls[source.Ref].Callee; spell.Among(" values values_list only select pluck ", source.Text) {
				return nil // it has picked some columns
			}
		}
		source = source.Owner()
	}
	if source.IsBlank() {
		return nil
	}
	for _, owner := range r.linker.Bind(r.File, call.Scope, source) {
		if owner.Kind == link.Type {
			objects = append(objects, flow{object: owner.Ref})
		} else if owner.Kind == link.Instance && isFinder {
			if entity, isRepository := strings.CutSuffix(owner.Scope().Name, "Repository"); isRepository {
				objects = append(objects, objectsOf(r.linker.OfType(owner.File, owner.Index, entity, nil))...)
			}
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
		written := string(r.source()[param.Start:param.End])
		members, isInPlace := strings.CutPrefix(written, param.Name+": {")
		if isPattern := param.Name == ""; isPattern {
			_, members, isInPlace = strings.Cut(written, "}: {")
		}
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

// inputOf returns the fields that a procedure of tRPC is given, by the schema earlier in its chain.
func (r *frame) inputOf(resolver *summary.Call) (held []flow) {
	for step := resolver.Callee.Owner(); step.Kind == summary.Result; step = r.Calls[step.Ref].Callee.Owner() {
		if call := &r.Calls[step.Ref]; call.Callee.Text == "input" && len(call.Args) == 1 {
			fields, _ := r.inSchema(call.Args[0])
			held = append(held, fields...)
		}
	}
	return held
}

// inSchema returns the fields of a schema, if the value is one.
func (r *frame) inSchema(global summary.Value) (held []flow, isSchema bool) {
	schema, isSchema := r.definedBy(global, " object strictObject ")
	if isSchema && len(schema.Args) > 0 {
		for _, field := range schema.Args[0].Parts {
			held = append(held, under(field.Key, r.fieldsNamed(field.Key))...)
		}
	}
	return held, isSchema
}

// definedBy returns the call, of one of some methods, in a chain or in the one that a global is set to.
func (r *frame) definedBy(global summary.Value, methods string) (*summary.Call, bool) {
	file, v := r.File, global
	if v.Kind != summary.Result {
		found := r.declarations(global)
		if !isGlobal(found) {
			return nil, false
		}
		file, v = found[0].File, found[0].Def().Value
		r.linker.Enter(link.Ref{File: file})
	}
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

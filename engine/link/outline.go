package link

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Two versions of a file are of no name.
const (
	// header covers its package, and the wildcard imports that bring names into it.
	header = iota
	// passing covers the wildcard imports that pass names on.
	passing
)

// versionsOf starts the keys of the versions of a file, or of its abridged form.
func versionsOf(path string, abridged bool) index.Key {
	if abridged {
		return index.KeyOf("abridged version", path)
	}
	return index.KeyOf("version", path)
}

// The labels by which declarations are found from other files.

// declaresLabel is of a file that declares a top-level name in a namespace.
func declaresLabel(family catalog.Family, namespace, name string) index.Key {
	return index.KeyOf("declares", string(family), namespace, name)
}

// anywhere stands for every namespace in [declaresLabel].
const anywhere = "*"

// memberLabel is of a file that adds a member to a type from outside it. With no
// name, it is of one that adds any.
func memberLabel(f *File, owner, name string) index.Key {
	namespace := ""
	if f.Family == catalog.Go {
		namespace = f.Dir
	}
	return index.KeyOf("member", string(f.Family), namespace, owner).With(nameHash(name))
}

func extensionLabel(family catalog.Family, name string) index.Key {
	return index.KeyOf("extension", string(family), name)
}

func namespaceLabel(family catalog.Family, namespace string) index.Key {
	return index.KeyOf("namespace", string(family), namespace)
}

// componentLabel is of a file with an annotated type that extends a type of that name.
func componentLabel(base string) index.Key { return index.KeyOf("component", lastName(base)) }

func providerLabel(name string) index.Key { return index.KeyOf("provides", name) }
func usingsLabel(node string) index.Key   { return index.KeyOf("global usings", node) }

// outline returns a file's labels: where it can be found from, and the version of each name.
func (p *Program) outline(r *index.Reader, path string) []index.Label {
	l := p.ReadingLinker(r)
	f := l.file(path)
	if f == nil {
		return nil
	}
	var labels []index.Label
	keys := slices.Concat(f.declarationKeys(), l.providerKeys(f), l.callingKeys(f), f.exportKeys())
	if f.Family == catalog.CSharp && len(f.Scopes) == 1 && len(f.Calls) == 0 {
		keys = append(keys, usingsLabel(p.Owner(path)))
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		labels = append(labels, index.Label{Key: key})
	}
	return slices.Concat(labels, f.versions(), indexed.Of(r.PeekAbridged(path)).versions())
}

// soughtRoles are those of the calls that are searched for in a whole program.
var soughtRoles = [...]catalog.Role{catalog.Preset, catalog.Option, catalog.Bind}

func callingLabel(role catalog.Role) index.Key { return index.KeyOf("calls", string(role)) }

func (l *Linker) callingKeys(f *File) (keys []index.Key) {
	for i := range f.Calls {
		name := f.Name(f.Calls[i].Callee)
		if !l.Table(f).Knows(name, soughtRoles[:]...) {
			continue
		}
		for _, role := range soughtRoles {
			if l.Table(f).Knows(name, role) {
				keys = append(keys, callingLabel(role))
			}
		}
	}
	return keys
}

// MayCall reports whether a file may have a call that is named as one with the role
// Preset, Option or Bind. It is no dependency on the rest of the file.
func (l *Linker) MayCall(path string, roles ...catalog.Role) bool {
	return slices.ContainsFunc(roles, func(role catalog.Role) bool { return l.mayHave(path, callingLabel(role)) })
}

func (l *Linker) mayHave(path string, label index.Key) bool {
	_, has := slices.BinarySearch(l.outlines.HavingIn(l.Reader, label, l.Owner(path)), path)
	return has || !l.isOutlined(path)
}

func exportLabel(variable string) index.Key { return index.KeyOf("exports variable", variable) }

func (f *File) exportKeys() (keys []index.Key) {
	for i := range f.Defs {
		if def := &f.Defs[i]; catalog.IsVariableList(f.Name(def.Target)) {
			keys = append(keys, exportLabel(def.Name))
		}
	}
	for entry := range f.Entries() {
		if _, hasDefault := f.SchemaDefault(entry.Value); hasDefault || catalog.IsVariableList(entry.Parent) {
			keys = append(keys, exportLabel(entry.Value.Key))
		}
	}
	return keys
}

// SchemaDefault finds the x in an entry of a schema of variables, such as
// PEER_URL: string().default(x).trim() or PEER_URL: url({default: x}).
func (f *File) SchemaDefault(entry summary.Value) (summary.Value, bool) {
	for v := entry; v.Kind == summary.Result && entry.Key == strings.ToUpper(entry.Key); v = f.Calls[v.Ref].Callee.Owner() {
		call := &f.Calls[v.Ref]
		if len(call.Args) != 1 {
			continue
		}
		if catalog.IsDefault(call.Callee.Text) {
			return call.Args[0], true
		}
		if i := slices.IndexFunc(call.Args[0].Parts, func(option summary.Value) bool { return catalog.IsDefault(option.Key) }); i >= 0 {
			return call.Args[0].Parts[i], true
		}
	}
	return summary.Value{}, false
}

// MayExport is [Linker.MayCall] for a file that sets a name in a list or a schema of environment variables.
func (l *Linker) MayExport(path, variable string) bool { return l.mayHave(path, exportLabel(variable)) }

func (f *File) versions() (labels []index.Label) {
	d := newDigester(f)
	labels = append(labels, index.Label{Key: f.key.With(header), Version: uint64(d.header()) + 1}, index.Label{Key: f.key.With(passing), Version: uint64(d.passing()) + 1})
	for _, name := range slices.Sorted(maps.Keys(f.names)) {
		labels = append(labels, index.Label{Key: f.key.With(name), Version: uint64(d.declarations(f.names[name])) + 1})
	}
	return labels
}

func (f *File) declarationKeys() (keys []index.Key) {
	declare := func(scope int, name string) {
		if namespace, visible := f.namespaceOf(scope); visible {
			keys = append(keys, declaresLabel(f.Family, qualifier(join(namespace, name)), lastName(name)), declaresLabel(f.Family, anywhere, lastName(name)))
		}
	}
	addMember := func(scope int, name string) {
		if owner := f.ownerOutside(scope); owner != "" {
			keys = append(keys, memberLabel(f, owner, name), memberLabel(f, owner, ""))
		}
	}
	if f.Package != "" && f.Family != catalog.Go {
		keys = append(keys, namespaceLabel(f.Family, dotted(f.Package)))
	}
	for i := range f.Defs {
		switch def := &f.Defs[i]; {
		case def.Kind == summary.Global && (def.Scope == 0 || f.Family == catalog.Go):
			declare(0, def.Name)
		case def.Kind == summary.Field && def.Target.Kind == summary.Self:
			addMember(def.Scope, def.Name)
			if f.Family == catalog.Ruby && f.Scopes[def.Scope].Kind == summary.TypeScope {
				declare(def.Scope, def.Name)
			}
		}
	}
	for i := 1; i < len(f.Scopes); i++ {
		switch s := &f.Scopes[i]; {
		case s.Name == "":
		case s.Owner != "":
			addMember(i, s.Name)
			keys = append(keys, extensionLabel(f.Family, s.Name))
		case s.Kind == summary.TypeScope && !f.isMereNamespace(i), s.Kind == summary.FunctionScope && s.Parent == 0 && !s.Keyed:
			declare(s.Parent, s.Name)
		}
		if s := &f.Scopes[i]; isComponent(s) {
			for _, base := range s.Bases {
				keys = append(keys, componentLabel(base))
			}
		}
	}
	return keys
}

// namespaceOf is the namespace of the names declared in a scope, if other files
// can see them there without naming this file.
func (f *File) namespaceOf(scope int) (namespace string, visible bool) {
	switch f.Family {
	case catalog.Go:
		return strings.ReplaceAll(f.Dir, ".", "\x00"), scope == 0
	case catalog.JVM, catalog.CSharp, catalog.PHP:
		return dotted(f.Package), scope == 0
	case catalog.Ruby:
		return f.Symbol(scope), !f.IsFunction(scope)
	case catalog.C, catalog.Other:
		return "", scope == 0
	case catalog.JavaScript: // a script that is no module declares globals
		return "", scope == 0 && len(f.Imports) == 0
	}
	return "", false
}

// isMereNamespace reports a Ruby module that only wraps others. Hundreds of files may open one.
func (f *File) isMereNamespace(t int) bool {
	if f.Family != catalog.Ruby || len(f.Scopes[t].Bases) > 0 || t+1 == len(f.Scopes) || f.Scopes[t+1].Parent != t {
		return false
	}
	hasMethod := slices.ContainsFunc(f.Scopes, func(s summary.Scope) bool { return s.Parent == t && s.Kind != summary.TypeScope })
	return !hasMethod && len(f.mixins[t]) == 0
}

// dotted spells a namespace with dots, whatever its language separates the parts with.
func dotted(namespace string) string {
	return strings.ReplaceAll(strings.Trim(namespace, `\`), `\`, ".")
}

func join(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}

// qualifier is A.B for A.B.C.
func qualifier(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }

// A digester digests all that a linker can see of declarations: everything but
// their positions, and the parts of a function that its result does not come from.
type digester struct {
	*File
	defs, scopes, calls []index.Key
}

func newDigester(f *File) *digester {
	return &digester{f, make([]index.Key, len(f.Defs)), make([]index.Key, len(f.Scopes)), make([]index.Key, len(f.Calls))}
}

func (d *digester) call(i int) index.Key {
	if call := &d.Calls[i]; d.calls[i] == 0 {
		d.calls[i] = d.values(d.value(and(index.Key(call.Form), call.TypeArgs), &call.Callee), call.Args) | 1
	}
	return d.calls[i]
}

func (d *digester) header() index.Key {
	digest := index.KeyOf(d.Language, d.Package, strconv.FormatBool(len(d.Imports) == 0), strconv.FormatBool(d.extendsPath), strconv.FormatBool(d.IsMinified()))
	for i := range d.Scopes {
		if isComponent(&d.Scopes[i]) {
			digest = digest.With(uint64(d.place(i)))
		}
	}
	if d.Family != catalog.JavaScript {
		digest = digest.With(uint64(d.passing()))
	}
	return d.values(digest.And(strconv.FormatBool(len(d.wildcards) == 0)), d.Scopes[0].Returns)
}

func (d *digester) passing() (digest index.Key) {
	for _, i := range d.wildcards {
		digest = digest.And(d.Imports[i].Module)
	}
	return digest
}

func (d *digester) declarations(all *declarations) (digest index.Key) {
	for _, i := range all.imports {
		digest = digest.And(d.Imports[i].Module).And(d.Imports[i].Name).And(d.Imports[i].As).With(uint64(d.place(d.Imports[i].Scope)))
	}
	for _, i := range all.defs {
		digest = digest.With(uint64(d.def(i)))
	}
	for _, i := range all.scopes {
		digest = digest.With(uint64(d.scope(i)))
	}
	return digest
}

func (d *digester) def(i int) index.Key {
	if d.defs[i] == 0 {
		def := &d.Defs[i]
		digest := and(d.place(def.Scope).With(uint64(def.Kind)).And(def.Name).And(def.Type), def.TypeArgs)
		if def.Variadic {
			digest = digest.And("...")
		}
		digest = digest.With(uint64(len(def.Later)))
		d.defs[i] = d.annotations(d.value(d.value(digest, &def.Value), &def.Target), def.Annotations) | 1
	}
	return d.defs[i]
}

func (d *digester) scope(i int) index.Key {
	if d.scopes[i] == 0 {
		s := &d.Scopes[i]
		digest := and(and(and(d.place(i).And(s.Type), s.TypeArgs), s.Bases), d.mixins[i])
		for _, param := range s.Params {
			digest = digest.With(uint64(d.def(param)))
		}
		if s.Kind == summary.TypeScope && d.isMereNamespace(i) {
			digest = digest.And("namespace")
		}
		d.scopes[i] = d.annotations(d.values(digest, s.Returns), s.Annotations) | 1
	}
	return d.scopes[i]
}

// place digests the chain of scopes around one, which decides what its names mean.
func (d *digester) place(scope int) (digest index.Key) {
	for ; scope > 0; scope = d.Scopes[scope].Parent {
		s := &d.Scopes[scope]
		if digest = and(digest.With(uint64(s.Kind)).And(s.Name).And(s.Owner), s.Bases); s.Static {
			digest = digest.And("static")
		}
		if s.Keyed {
			digest = digest.And("keyed")
		}
	}
	return digest
}

func (d *digester) annotations(digest index.Key, calls []int) index.Key {
	for _, call := range calls {
		digest = digest.With(uint64(d.call(call)))
	}
	return digest
}

func (d *digester) values(digest index.Key, values []summary.Value) index.Key {
	for i := range values {
		digest = d.value(digest, &values[i])
	}
	return digest.With(uint64(len(values)))
}

func (d *digester) value(digest index.Key, v *summary.Value) index.Key {
	if digest = digest.With(uint64(v.Kind)).And(v.Text); v.Key != "" {
		digest = digest.And(v.Key)
	}
	if v.Rooted {
		digest = digest.And(summary.Root)
	}
	switch v.Kind {
	case summary.Local:
		return digest.With(uint64(d.def(v.Ref)))
	case summary.Function:
		return digest.With(uint64(d.scope(v.Ref)))
	case summary.Result:
		return digest.With(uint64(d.call(v.Ref)))
	}
	return d.values(digest, v.Parts)
}

func and(digest index.Key, parts []string) index.Key {
	for _, part := range parts {
		digest = digest.And(part)
	}
	return digest.With(uint64(len(parts)))
}

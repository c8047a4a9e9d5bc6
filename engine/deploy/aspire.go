package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// An appHost is a .NET Aspire project, whose code declares a deployment.
type appHost struct {
	*state
	files []*hostFile
	unit  *unit
	// resources are by the call that adds each.
	resources map[*summary.Call]*resource
	// following has the variables whose values are being worked out.
	following map[*summary.Def]bool
	steps     int
}

type hostFile struct {
	*summary.File
	path string
}

// A resource is a project, container, database or other thing that an app host adds.
type resource struct {
	name, component string
	// kind is what was added: Project, Postgres. A database is of its server's kind.
	kind string
	// parent is the server that a database is on.
	parent *resource
	// parts describe it, one for each file that wires it.
	parts map[string]*workload
}

// IsAppHost reports a source file that is read as a part of an Aspire deployment.
func (d *Deployment) IsAppHost(r *index.Reader, file string) bool {
	return strings.HasSuffix(file, ".cs") && slices.ContainsFunc(d.state(r).appHosts(), func(u *unit) bool { return slices.Contains(u.files, file) })
}

func (s *state) findAppHosts() []*unit {
	const builder = "DistributedApplication"
	// The code of other repositories has no index of words.
	elsewhere := without(s.DeploymentSources(s.r), func(file string) bool { return !containsAny(strings.ToLower(file), "apphost", "aspire", "program") })
	var units []*unit
	for _, name := range slices.Concat(s.Mentioning(s.r, builder), elsewhere) {
		if !strings.HasSuffix(name, ".cs") {
			continue
		}
		file := s.r.File(name)
		if file != nil && slices.ContainsFunc(file.Calls, func(call summary.Call) bool {
			return strings.HasSuffix(file.Dotted(call.Callee), builder+".CreateBuilder")
		}) {
			units = append(units, s.readAppHost(path.Dir(name), slices.Concat(s.Sources(s.r, s.Owner(name)), s.DeploymentSources(s.r))))
		}
	}
	return units
}

func (s *state) readAppHost(folder string, sources []string) *unit {
	h := &appHost{state: s, unit: newUnit(unset), resources: map[*summary.Call]*resource{}, following: map[*summary.Def]bool{}}
	for _, file := range sources {
		if strings.HasSuffix(file, ".cs") && (path.Dir(file) == folder || strings.HasPrefix(file, folder+"/")) && s.r.File(file) != nil {
			h.files = append(h.files, &hostFile{s.r.File(file).File, file})
		}
	}
	for _, f := range h.files {
		h.unit.files = append(h.unit.files, f.path)
		for i := range f.Calls {
			h.steps = 0
			if h.wire(f, i); h.steps > maxSteps && h.unit.cut == nil {
				h.unit.cut = new(step(f.path, f.Calls[i].Span, ""))
			}
		}
	}
	h.unit.index()
	return h.unit
}

// wire records what one call adds or connects.
func (h *appHost) wire(f *hostFile, index int) {
	call := &f.Calls[index]
	switch name := f.Name(call.Callee); {
	case name == "WithReference" && len(call.Args) > 0:
		for _, to := range h.denoted(f, call.Args[0]) {
			h.give(f, call, "ConnectionStrings__"+cmp.Or(literalAt(call, 1), to.name), literal(h.host(to)))
		}
	case name == "WithEnvironment" && len(call.Args) == 2 && literalAt(call, 0) != "":
		h.give(f, call, literalAt(call, 0), h.text(f, call.Args[1]))
	case name == "AddRoute" || name == "AddCluster":
		h.route(f, call)
	default:
		if r := h.added(f, call); r != nil {
			h.part(r, f, call)
		}
	}
}

func literalAt(call *summary.Call, position int) string {
	if position < len(call.Args) && call.Args[position].Kind == summary.Literal {
		return call.Args[position].Text
	}
	return ""
}

func (h *appHost) give(f *hostFile, call *summary.Call, key string, value summary.Value) {
	for _, r := range h.receiver(f, call) {
		w := h.part(r, f, call)
		w.Env = append(w.Env, summary.Binding{Key: key, Value: value, Span: lastLine(call)})
	}
}

// lastLine is where a call in a chain stands; its span starts with the chain.
func lastLine(call *summary.Call) summary.Span {
	return summary.Span{Line: call.EndLine, EndLine: call.EndLine}
}

func (h *appHost) part(r *resource, f *hostFile, call *summary.Call) *workload {
	if r.parts[f.path] != nil {
		return r.parts[f.path]
	}
	w := &workload{
		Workload: &summary.Workload{Span: lastLine(call)}, unit: h.unit, file: f.path,
		names: []string{strings.ToLower(r.name)}, component: r.component, image: r.kind, hasCode: r.kind == "Project",
	}
	r.parts[f.path], h.unit.workloads = w, append(h.unit.workloads, w)
	return w
}

// host is a resource's address. A database that is no node is its server.
func (h *appHost) host(r *resource) string {
	for r.component == "" && r.parent != nil && r.parent.component != "" {
		r = r.parent
	}
	return "//" + r.name
}

// route records a YARP route for the proxy whose configuration it stands in.
func (h *appHost) route(f *hostFile, call *summary.Call) {
	for _, proxy := range h.configured(f, call.Scope) {
		for _, arg := range call.Args {
			for _, to := range h.denoted(f, arg) {
				r := summary.Route{Prefix: cmp.Or(literalAt(call, 0), "/"), Target: literal(h.host(to)), Span: lastLine(call)}
				h.unit.tables[proxy.component] = append(h.unit.tables[proxy.component], route{r, unset, f.path})
			}
		}
	}
}

// configured finds the resources that a closure is handed to.
func (h *appHost) configured(f *hostFile, scope int) []*resource {
	for i := range f.Calls {
		if slices.ContainsFunc(f.Calls[i].Args, func(arg summary.Value) bool { return arg.Kind == summary.Function && arg.Ref == scope }) {
			return h.receiver(f, &f.Calls[i])
		}
	}
	return nil
}

// text reads a value in which resources stand for their addresses.
func (h *appHost) text(f *hostFile, v summary.Value) summary.Value {
	if v.Kind == summary.Concat {
		parts := make([]summary.Value, len(v.Parts))
		for i, part := range v.Parts {
			if parts[i] = h.text(f, part); i > 0 {
				parts[i].Text = strings.TrimPrefix(parts[i].Text, "//")
			}
		}
		return summary.Value{Kind: summary.Concat, Parts: parts}
	}
	if found := h.denoted(f, v); len(found) > 0 {
		return literal(h.host(found[0]))
	}
	if v.Kind == summary.Literal {
		return v
	}
	return summary.Value{}
}

package deploy

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (s *state) indexProtos() map[string]bool {
	files := without(s.files().all, func(file string) bool { return !strings.HasSuffix(file, ".proto") })
	s.r.Prepare(files)
	services := map[string]bool{}
	for _, file := range files {
		for _, rpc := range s.config(file).RPCs {
			services[rpc.Key] = true
		}
	}
	return services
}

// server prefers the node that the service is named for, where several implement it.
func (s *state) server(service string) answer {
	servers := map[string]answer{}
	for _, file := range s.mayServe(service) {
		for _, served := range s.d.served.Ask(s.r, file) {
			node := cmp.Or(s.Owner(file), served.Node)
			if _, known := servers[node]; !known && node != "" && (served.Word == service || served.Word == service+"Service") {
				servers[node] = answer{component: node, trace: []fact.Step{served.Step}}
			}
		}
	}
	if nodes := sortedKeys(servers); len(nodes) == 1 {
		return servers[nodes[0]]
	}
	return servers[s.loosely(service)]
}

// mayServe lists the files that have a name which servedIn would take for a service's.
func (s *state) mayServe(service string) (files []string) {
	for _, name := range []string{service, service + "Service"} {
		for _, form := range []string{"Register%sServer", "add_%sServicer_to_server", "%sServicer", "%sImplBase", "%sCoroutineImplBase", "%sBase", "%sServer", "%s"} {
			files = append(files, s.Mentioning(s.r, fmt.Sprintf(form, name))...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// isGenerated recognises stubs, which define a server's parts for every service.
func isGenerated(text []byte) bool {
	head := bytes.ToLower(text[:min(len(text), 2048)])
	return bytes.Contains(head, []byte("generated")) && (bytes.Contains(head, []byte("do not edit")) || bytes.Contains(head, []byte("compiler")))
}

// servedIn finds the services that a file registers or extends, under the names
// that gRPC's generators give in its language.
func (s *state) servedIn(name string) (served []use) {
	file, ext := inventory.Code(s.r.File(name)), path.Ext(name)
	if file == nil {
		return nil
	}
	add := func(service string, span summary.Span) {
		if service != "" {
			served = append(served, use{Word: service, Step: step(name, summary.Span{Line: span.Line, EndLine: span.Line}, "serves "+service)})
		}
	}
	for i, call := range file.Calls {
		before := len(served)
		switch owner, function := lastTwo(file.Dotted(call.Callee)); {
		case function == "addService" && len(call.Args) > 0:
			_, service := lastTwo(strings.TrimSuffix(file.Dotted(call.Args[0]), ".service"))
			add(service, call.Span)
		case function == "new" && ext == ".rs":
			add(between(owner, "", "Server"), call.Span)
		case ext == ".go" || ext == ".py":
			add(cmp.Or(between(function, "Register", "Server"), between(function, "add_", "Servicer_to_server")), call.Span)
		}
		if len(served) > before && s.Owner(name) == "" {
			served[before].Node = s.ownerOfServer(name, i)
		}
	}
	for _, scope := range file.Scopes {
		for _, base := range scope.Bases {
			owner, class := lastTwo(base)
			if class == owner+"Base" || class == "Service" && spell.Among(" .rb .cc .cpp .h ", ext) {
				add(owner, scope.Span)
			}
			add(cmp.Or(between(class, "", "CoroutineImplBase"), between(class, "", "ImplBase"), between(class, "", "Servicer")), scope.Span)
		}
	}
	if served != nil && isGenerated(s.r.Text(name)) {
		return nil
	}
	return served
}

// ownerOfServer is the node whose type a call in shared code registers as a server, or "".
func (s *state) ownerOfServer(name string, call int) string {
	l, f := s.LinkerOf(s.r, name)
	for _, arg := range slices.Backward(f.Calls[call].Args) {
		for _, e := range l.Bind(f, f.Calls[call].Scope, arg) {
			if e.Kind == link.Instance && s.Owner(e.File.Path) != "" {
				return s.Owner(e.File.Path)
			}
		}
	}
	return ""
}

// lastTwo are the last two parts of a dotted name.
func lastTwo(dotted string) (owner, name string) {
	parts := strings.Split("."+strings.ReplaceAll(dotted, "::", "."), ".")
	return parts[len(parts)-2], parts[len(parts)-1]
}

// between is what a name has between a prefix and a suffix, or "" if it lacks either.
func between(name, prefix, suffix string) string {
	name, starts := strings.CutPrefix(name, prefix)
	if name, ends := strings.CutSuffix(name, suffix); starts && ends {
		return name
	}
	return ""
}

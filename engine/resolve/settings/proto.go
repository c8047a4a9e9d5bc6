package settings

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (s *Settings) indexProtos() map[string]bool {
	files := without(s.files().all, func(file string) bool { return !strings.HasSuffix(file, ".proto") })
	s.project.Load(files)
	services := map[string]bool{}
	for _, file := range files {
		for _, rpc := range s.config(file).RPCs {
			services[rpc.Key] = true
		}
	}
	return services
}

// IsService reports whether a proto file defines a service of that name.
func (s *Settings) IsService(name string) bool {
	defer s.lock()()
	return s.protos()[name]
}

// Server finds the one component whose code implements a proto service. The
// component that the service is named for is tried first, to spare the search.
func (s *Settings) Server(service string) (*fact.Party, []fact.Step) {
	defer s.lock()()
	known, ok := s.servers[service]
	if !ok {
		known = s.findServer(service)
		s.servers[service] = known
	}
	return known.party(), known.trace
}

func (s *Settings) findServer(service string) answer {
	if likely := s.loosely(service); likely != "" {
		if found := s.serves(likely, service); found.component != "" {
			return found
		}
	}
	var servers []answer
	for _, component := range s.project.Components() {
		if found := s.serves(component, service); found.component != "" {
			servers = append(servers, found)
		}
	}
	if len(servers) != 1 {
		return answer{}
	}
	return servers[0]
}

func (s *Settings) serves(component, service string) answer {
	sources := s.project.Sources(component)
	s.project.Load(sources)
	for _, file := range sources {
		text := s.project.Text(file)
		if !bytes.Contains(text, []byte(service)) || !showsServer(file, text) {
			continue
		}
		for _, served := range servedIn(file, s.project.Summary(file)) {
			if served.word == service || served.word == service+"Service" {
				return answer{component: component, trace: []fact.Step{served.step}}
			}
		}
	}
	return answer{}
}

// showsServer is a quick test for the names that servedIn looks for.
func showsServer(file string, text []byte) bool {
	var shows bool
	switch path.Ext(file) {
	case ".go":
		shows = hasAny(text, "Server(") && hasAny(text, "Register")
	case ".py":
		shows = hasAny(text, "Servicer")
	case ".java", ".kt":
		shows = hasAny(text, "ImplBase")
	case ".cs":
		shows = hasAny(text, "ServerCallContext")
	case ".rs":
		shows = hasAny(text, "Server::new")
	case ".rb", ".cc", ".cpp", ".h":
		shows = hasAny(text, "::Service")
	default:
		shows = hasAny(text, "addService")
	}
	return shows && !isGenerated(text)
}

// isGenerated recognises stubs, which define a server's parts for every service.
func isGenerated(text []byte) bool {
	head := bytes.ToLower(text[:min(len(text), 2048)])
	return bytes.Contains(head, []byte("generated")) && (bytes.Contains(head, []byte("do not edit")) || bytes.Contains(head, []byte("compiler")))
}

// servedIn finds the services that code registers or extends, under the names
// that gRPC's generators give.
func servedIn(path string, file *summary.File) []use {
	if file == nil {
		return nil
	}
	var served []use
	add := func(service string, span summary.Span) {
		if service != "" {
			served = append(served, use{service, step(path, summary.Span{Line: span.Line, EndLine: span.Line}, "serves "+service)})
		}
	}
	for _, call := range file.Calls {
		owner, name := lastTwo(file.Dotted(call.Callee))
		switch {
		case name == "addService" && len(call.Args) > 0:
			_, service := lastTwo(strings.TrimSuffix(file.Dotted(call.Args[0]), ".service"))
			add(service, call.Span)
		case name == "new":
			add(between(owner, "", "Server"), call.Span)
		default:
			add(cmp.Or(between(name, "Register", "Server"), between(name, "add_", "Servicer_to_server")), call.Span)
		}
	}
	for _, scope := range file.Scopes {
		for _, base := range scope.Bases {
			owner, name := lastTwo(base)
			if name == owner+"Base" || name == "Service" {
				add(owner, scope.Span)
			}
			add(cmp.Or(between(name, "", "CoroutineImplBase"), between(name, "", "ImplBase"), between(name, "", "Servicer")), scope.Span)
		}
	}
	return served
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

package deploy

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// listeners are the names and ports that programs give themselves in their own
// settings, which is all there is where nothing deploys them.
type listeners struct {
	applications map[string]answer
	ports        map[string][]answer
}

// A listener is a name or a port that a node gives itself.
type listener struct {
	Node, Application, Port string
	Step                    fact.Step
}

func (s *state) indexListeners() *listeners {
	l := &listeners{applications: map[string]answer{}, ports: map[string][]answer{}}
	for _, found := range s.d.listening.Ask(s.r, "") {
		who := answer{component: found.Node, trace: []fact.Step{found.Step}}
		if found.Application != "" {
			l.applications[found.Application] = who
		} else {
			l.ports[found.Port] = append(l.ports[found.Port], who)
		}
	}
	return l
}

func (s *state) findListeners() (found []listener) {
	files := map[string][]string{}
	var all []string
	for _, node := range s.Nodes() {
		files[node] = slices.Concat(without(s.files().owned[node], func(file string) bool { return !mayName(file) }), s.files().served[node])
		all = append(all, files[node]...)
	}
	s.r.Prepare(all)
	for _, node := range s.Nodes() {
		for _, file := range files[node] {
			found = append(found, listenersIn(node, file, s.config(file))...)
		}
	}
	for _, u := range s.withCompose(nil) {
		for _, w := range u.workloads {
			if i := slices.IndexFunc(w.Env, func(b summary.Binding) bool { return b.Key == "PORT" }); i >= 0 && w.component != "" {
				found = append(found, listener{Node: w.component, Port: plain(w.Env[i].Value, u.symbols), Step: step(w.file, w.Env[i].Span, "listens on the port")})
			}
		}
	}
	return found
}

func mayName(file string) bool {
	name := strings.ToLower(path.Base(file))
	return !isForTests(name) && slices.ContainsFunc([]string{"application", "bootstrap", "launchsettings", ".env"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

func listenersIn(node, file string, config *summary.Config) (found []listener) {
	listen := func(port summary.Value, span summary.Span) {
		found = append(found, listener{Node: node, Port: plain(port, unset), Step: step(file, span, "listens on the port")})
	}
	for _, b := range config.Bindings {
		switch key := spell.Fold(b.Key); {
		case spell.Among(" springapplicationname micronautapplicationname quarkusapplicationname ", key):
			name := strings.ToLower(plain(b.Value, unset))
			found = append(found, listener{Node: node, Application: name, Step: step(file, b.Span, "names the application")})
		case spell.Among(" serverport port quarkushttpport micronautserverport grpcserverport ", key), strings.HasSuffix(key, "listenport"):
			listen(b.Value, b.Span)
		}
	}
	for _, w := range config.Workloads {
		for _, port := range w.Ports {
			listen(port, w.Span)
		}
	}
	return found
}

// onPort finds who has a port on a developer's machine. A port that several
// components claim belongs to none of them.
func (s *state) onPort(caller string, number int) answer {
	if number == 0 {
		return answer{}
	}
	port := strconv.Itoa(number)
	claims := s.published()[port]
	if own := s.listeners().ports[port]; len(claims) == 0 || slices.ContainsFunc(own, func(a answer) bool { return a.component == caller }) {
		claims = own
	}
	identity := func(a answer) string { return cmp.Or(a.component, strings.Join(a.names, " ")) }
	for _, claim := range claims {
		if claim.component == caller {
			return claim
		}
	}
	if len(claims) == 0 || slices.ContainsFunc(claims, func(a answer) bool { return identity(a) != identity(claims[0]) }) {
		return answer{}
	}
	return claims[0]
}

// indexPublished reads the ports that compose and Kubernetes open to the outside.
func (s *state) indexPublished() map[string][]answer {
	ports := map[string][]answer{}
	for _, u := range s.withCompose(nil) {
		for _, w := range u.workloads {
			for _, port := range w.Ports {
				text := plain(port, u.symbols)
				ports[text] = append(ports[text], answer{w.names, w.component, []fact.Step{step(w.file, w.Span, "publishes the port")}})
			}
		}
	}
	for _, u := range s.withCompose(s.mentioning("nodePort")) {
		for _, name := range sortedKeys(u.services) {
			for _, v := range u.services[name] {
				for _, port := range v.Ports {
					if text := plain(port, u.symbols); len(ports[text]) == 0 {
						ports[text] = []answer{s.behind(v, name)}
					}
				}
			}
		}
	}
	return ports
}

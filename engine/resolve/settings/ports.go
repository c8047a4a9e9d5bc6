package settings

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

func (s *Settings) indexListeners() *listeners {
	l := &listeners{applications: map[string]answer{}, ports: map[string][]answer{}}
	files := map[string][]string{}
	var all []string
	for _, component := range s.project.Components() {
		files[component] = slices.Concat(without(s.files().owned[component], func(file string) bool {
			return !mayName(file)
		}), s.files().served[component])
		all = append(all, files[component]...)
	}
	s.project.Load(all)
	for _, component := range s.project.Components() {
		for _, file := range files[component] {
			l.add(component, file, s.config(file))
		}
	}
	return l
}

func mayName(file string) bool {
	name := strings.ToLower(path.Base(file))
	return !isForTests(name) && slices.ContainsFunc([]string{"application", "bootstrap", "launchsettings", ".env"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

func (l *listeners) add(component, file string, config *summary.Config) {
	listen := func(port summary.Value, span summary.Span) {
		text := plain(port, unset)
		l.ports[text] = append(l.ports[text], answer{component: component, trace: []fact.Step{step(file, span, "listens on the port")}})
	}
	for _, b := range config.Bindings {
		switch spell.Fold(b.Key) {
		case "springapplicationname", "micronautapplicationname", "quarkusapplicationname":
			name := strings.ToLower(plain(b.Value, unset))
			l.applications[name] = answer{component: component, trace: []fact.Step{step(file, b.Span, "names the application")}}
		case "serverport", "port", "quarkushttpport", "micronautserverport", "grpcserverport":
			listen(b.Value, b.Span)
		}
	}
	for _, w := range config.Workloads {
		for _, port := range w.Ports {
			listen(port, w.Span)
		}
	}
}

// onPort finds who has a port on a developer's machine. A port that several
// components claim belongs to none of them.
func (s *Settings) onPort(caller string, number int) answer {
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
func (s *Settings) indexPublished() map[string][]answer {
	ports := map[string][]answer{}
	for _, u := range s.withCompose(nil) {
		for _, w := range u.workloads {
			for _, port := range w.Ports {
				text := plain(port, u.symbols)
				ports[text] = append(ports[text], answer{w.names, w.component, []fact.Step{step(w.file, w.Span, "publishes the port")}})
			}
		}
	}
	for _, u := range s.withCompose(slices.Clone(s.mentioning("nodePort"))) {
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

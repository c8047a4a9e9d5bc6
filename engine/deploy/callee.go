package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
)

// An answer is who is behind a host name, and how that is known.
type answer struct {
	// names start with the component, where it is known.
	names     []string
	component string
	trace     []fact.Step
}

func (s *state) callee(component, host string, port int) answer {
	switch {
	case host == "" || (address.Address{Host: host}).Local():
		return s.onPort(component, port)
	case isPublic(host):
		return answer{}
	}
	return s.program(component).atLinkedHost(host)
}

func (a answer) stored() callee {
	if a.component != "" {
		return callee{[]string{a.component}, a.trace}
	}
	return callee{a.names, a.trace}
}

func (p *program) atLinkedHost(host string) answer {
	for _, w := range p.workloads {
		for _, link := range w.Links {
			if strings.EqualFold(link.Key, host) {
				found := p.at(w.unit.name(link.Value))
				found.trace = join([]fact.Step{step(w.file, link.Span, "links "+link.Key)}, found.trace)
				return found
			}
		}
	}
	return p.at(host)
}

// nodeAt is the component that answers at a host, or "".
func (s *state) nodeAt(host string) string {
	if named := s.Named(host); named != "" || host == "" || isPublic(host) || strings.Contains(host, address.Hole) {
		return named
	}
	return s.at(host).component
}

func (s *state) findHost(host string) answer {
	var partial answer
	for _, name := range shortNames(host) {
		units := s.unitsNaming(name)
		for _, u := range units {
			for _, found := range s.answersIn(u, name) {
				if found.component != "" {
					return found
				}
				if partial.names == nil {
					partial = found
				}
			}
		}
		if found := s.byOtherName(name, units); found.component != "" {
			return found
		}
	}
	return partial
}

// isPublic reports a host on the internet, for which no file need be read.
func isPublic(host string) bool {
	ending := path.Ext(host)
	return slices.Contains([]string{".com", ".org", ".net", ".io", ".ai", ".co", ".gov", ".edu"}, ending)
}

// shortNames are a host and, for service.namespace[.svc...] or
// pod.service.namespace.svc, the service in it.
func shortNames(host string) []string {
	labels := strings.Split(host, ".")
	if svc := slices.Index(labels, "svc"); svc > 0 {
		return []string{labels[max(0, svc-2)]}
	}
	if len(labels) == 2 {
		return []string{host, labels[0]}
	}
	return []string{host}
}

func (s *state) answersIn(u *unit, name string) []answer {
	var answers []answer
	for _, v := range u.services[name] {
		answers = append(answers, s.behind(v, name))
	}
	// In a cluster only a Service is a host, but a workload of that name shows what it would lead to.
	for _, w := range u.called[name] {
		if len(u.services[name]) == 0 {
			answers = append(answers, w.answer(s))
		}
	}
	return answers
}

func (w *workload) answer(s *state) answer {
	found := answer{names: w.names, component: w.component}
	if len(w.names) > 0 && s.Named(w.names[0]) == "" {
		found.trace = []fact.Step{step(w.file, w.Span, "runs "+w.names[0])}
	}
	return found
}

// byOtherName knows the name that an application registers under, and a name
// that a chart puts its own before.
func (s *state) byOtherName(name string, units []*unit) answer {
	if strings.Contains(name, ".") || s.Named(name) != "" {
		return answer{component: s.Named(name)}
	}
	for _, u := range units {
		if rest, ok := strings.CutPrefix(name, u.chart+"-"); ok && s.exactly(guess.WithoutReplica(rest)) != "" {
			return answer{component: s.exactly(guess.WithoutReplica(rest))}
		}
	}
	if whole := s.Named(guess.WithoutReplica(name)); whole != "" {
		return answer{component: whole}
	}
	return s.listeners().applications[name]
}

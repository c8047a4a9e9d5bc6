package deploy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// behind finds what a Service leads to.
func (s *state) behind(v service, name string) answer {
	if found := address.Parse(v.unit.name(v.External)); len(found) > 0 && found[0].Known() {
		external := found[0].Host
		component := s.Named(external)
		if short := shortNames(external); !isPublic(external) {
			component = cmp.Or(component, s.Named(short[len(short)-1]))
		}
		component = cmp.Or(component, s.Named(name))
		return answer{[]string{external}, component, []fact.Step{step(v.file, v.Span, "makes "+name+" another name for a host")}}
	}
	named, pods := s.exactly(name), s.selected(v)
	pods = slices.DeleteFunc(pods, func(w *workload) bool { return w.component == "" })
	// A loose selector may match more than the component that the Service is named for.
	if len(pods) == 0 || slices.ContainsFunc(pods, func(w *workload) bool { return w.component == named }) {
		return answer{[]string{name}, named, nil}
	}
	return answer{pods[0].names, pods[0].component, []fact.Step{step(v.file, v.Span, "selects the pods behind "+name)}}
}

// selected are the named workloads behind a Service: those that it is deployed
// with, or else any. Their labels are looked for by the rarest value.
func (s *state) selected(v service) []*workload {
	pods := v.selectFrom(v.unit)
	if len(pods) > 0 || len(v.Selector) == 0 {
		return pods
	}
	values := slices.Sorted(maps.Values(v.selector))
	rarest := slices.MinFunc(values, func(a, b string) int { return len(s.mentioning(a)) - len(s.mentioning(b)) })
	for _, key := range slices.Compact(slices.Sorted(slices.Values(s.mentioning(rarest)))) {
		pods = append(pods, v.selectFrom(s.unit(key))...)
	}
	return pods
}

func (v service) selectFrom(u *unit) []*workload {
	var fewest []*workload
	for i, key := range sortedKeys(v.selector) {
		if labelled := u.labelled[key+"="+v.selector[key]]; i == 0 || len(labelled) < len(fewest) {
			fewest = labelled
		}
	}
	return without(fewest, func(w *workload) bool { return len(w.names) == 0 || !v.selects(w) })
}

// redirected lists the cases where a node's own host name is made to lead to
// another node: by the program's links, or by a Service of the program's name.
// The architecture takes such a name at its word, so the redirection is the call.
func (p *program) redirected() []Connection {
	var found []Connection
	redirect := func(name, to string, at fact.Step) {
		if named := p.Named(name); named != "" && to != "" && to != named {
			found = append(found, connection(Setting{"//" + to, []fact.Step{at}}, fact.Socket, "redirect"))
		}
	}
	for _, w := range p.workloads {
		for _, link := range w.Links {
			redirect(strings.ToLower(link.Key), p.nodeAt(w.unit.name(link.Value)), step(w.file, link.Span, "links "+link.Key))
		}
	}
	for _, u := range p.unitsOf(p.component) {
		for _, name := range u.fronting[p.component] {
			v := u.services[name][0]
			if to := p.behind(v, name); len(to.trace) > 0 && (u.name(v.External) != "" || p.program(to.component).store() != "") {
				redirect(name, to.component, to.trace[0])
			}
		}
	}
	return withoutRepeats(found)
}

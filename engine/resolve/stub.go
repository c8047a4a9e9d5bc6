package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// stub finds where a generated client goes: along its channel, or else to
// whoever serves its service.
func (e *evaluator) stub(c *clientCall) []finding {
	var found []finding
	var opened fact.Site
	for _, channel := range e.eval(c.at, c.call.Args[0]) {
		if channel.client != nil && channel.client.connects() {
			opened, found = channel.client.site(), append(found, e.along(channel, c)...)
		}
	}
	switch {
	case len(found) == 0:
		return e.served(c, opened)
	case opened.Path == c.at.unit.path:
		return nil // the channel is already a call of its own
	}
	return found
}

// along lists the hosts that a generated client surely reaches by a channel.
func (e *evaluator) along(channel value, c *clientCall) []finding {
	var found []finding
	for _, v := range through(channel.trail, e.destinations(channel.client)) {
		for _, f := range e.findingsFor(channel.client, v) {
			if f.Grade == fact.Resolved && (!f.weak || f.Callee != nil) {
				found = append(found, f.builtAt(c))
			}
		}
	}
	return found
}

func (f finding) builtAt(c *clientCall) finding {
	f.Site, f.from, f.supplier, f.Shape = c.site(), c, ref{}, c.name
	f.Trace = slices.Concat([]fact.Step{{Site: f.Site, Note: "builds " + c.name}}, f.Trace)
	return f
}

func (e *evaluator) served(c *clientCall, opened fact.Site) []finding {
	f := finding{Endpoint: fact.Endpoint{Client: fact.GRPC, Grade: fact.Resolved}, replaces: opened}.builtAt(c)
	service := cmp.Or(c.Star, c.name)
	if short := strings.TrimSuffix(c.name, "Client"); !e.settings.IsService(service) && e.settings.IsService(short) {
		service = short
	}
	if server, steps := e.settings.Server(service); server != nil {
		f.Callee, f.Trace = server, append(f.Trace, steps...)
		f.Host = strings.ToLower(server.Names[0])
		return []finding{f}
	}
	if host := e.hostNamedBy([]string{service}); host != "" && (opened.Path != "" || e.settings.IsService(service) || catalog.NamesChannel(c.at.unit.Name(c.call.Args[0]))) {
		f.Host, f.Grade = host, fact.Guessed
		return []finding{f}
	}
	return nil
}

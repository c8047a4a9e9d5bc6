package calls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// stub finds where a generated client goes: along its channel, or else to
// whoever serves its service.
func (e *evaluator) stub(s sink) (found []finding) {
	var opened fact.Site
	for _, channel := range e.Peek(s.Frame, s.Call.Args[0]) {
		if channel.Client != nil && (channel.Client.Client == fact.GRPC || channel.Client.Client == fact.Socket) {
			opened, found = channel.Client.Site(), append(found, e.along(channel, s)...)
		}
	}
	switch {
	case len(found) == 0:
		return e.served(s, opened)
	case opened.Path == s.File.Path:
		return nil // the channel is already a call of its own
	}
	return found
}

// along lists the hosts that a generated client surely reaches by a channel.
func (e *evaluator) along(channel flow.Value, s sink) (found []finding) {
	opening := sink{Use: channel.Client}
	for _, v := range flow.Through(channel.Trail, e.destinations(opening)) {
		for _, f := range e.findingsFor(opening, v) {
			if f.Grade == fact.Resolved && (!f.Weak || f.Callee != nil) {
				found = append(found, f.builtAt(s))
			}
		}
	}
	return found
}

func (f finding) builtAt(s sink) finding {
	f.Site, f.Start, f.Shape = s.Site(), s.Call.Start, s.Function()
	f.Trace = slices.Concat([]fact.Step{{Site: f.Site, Note: "builds " + s.Function()}}, f.Trace)
	return f
}

func (e *evaluator) served(s sink, opened fact.Site) []finding {
	f := finding{Endpoint: fact.Endpoint{Client: fact.GRPC, Grade: fact.Resolved}, Replaces: opened}.builtAt(s)
	isService := func(name string) bool { return e.deployment.IsService(e.Reader, name) }
	service := cmp.Or(s.Star, s.Function())
	if short := strings.TrimSuffix(s.Function(), "Client"); !isService(service) && isService(short) {
		service = short
	}
	isGenerated := opened.Path != "" || isService(service) || slices.ContainsFunc(s.Callee[:len(s.Callee)-1], guess.NamesGenerated)
	if !isGenerated && !guess.NamesChannel(channelName(s)) {
		return nil
	}
	if server, steps := e.deployment.Server(e.Reader, service); server != nil {
		f.Callee, f.Trace, f.Host = server, append(f.Trace, steps...), strings.ToLower(server.Names[0])
		if !isGenerated {
			f.Grade = fact.Guessed
		}
		return []finding{f}
	}
	if f.Host, f.Grade = e.hostNamedBy([]string{service}), fact.Guessed; f.Host != "" {
		return []finding{f}
	}
	return nil
}

func channelName(s sink) string {
	channel := s.Call.Args[0]
	if channel.Kind == summary.Result {
		channel = s.File.Calls[channel.Ref].Callee
	}
	return s.File.Name(channel)
}

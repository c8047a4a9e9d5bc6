package calls

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// candidate finds a call that no row fits by binding alone, and that may be a client's all the same.
func (s *scanner) candidate(ref link.Ref, callees []link.Entity) []sink {
	call := ref.Call()
	if call.Form == summary.Annotation || len(call.Args) == 0 || s.table.Script() || len(callees) == 0 {
		return nil
	}
	name, callee := calledName(s.file, call), callees[0]
	isRequest := call.Form != summary.Construct && guess.NamesRequest("", name)
	kind := unlisted
	switch {
	case callee.Kind == link.Unknown:
		kind = unbound
		if !isRequest && !guess.NamesConnector(name) && !s.table.Knows(name, catalog.Connect) {
			return nil
		}
	case callee.Kind == link.Library:
		if !isUnlistedClient(s.table, callee.Name, call) {
			return nil
		}
	case (callee.Kind == link.Function || callee.Kind == link.Type) && guess.NamesConnector(name) && !guess.NamesAddress(name):
		kind = wrapper
	default:
		return nil
	}
	args := call.Args
	if url, ok := flow.Argument(args, urlPosition(s.file, call)); ok && isRequest {
		args = []summary.Value{url}
	}
	if !slices.ContainsFunc(args, s.mayBeAddress) {
		return nil
	}
	return []sink{{Use: &flow.Use{Frame: flow.FrameOf(ref), Call: call, Callee: callee.Name}, kind: kind, ref: ref}}
}

// inertRoles are those of functions that build, read or hold a value.
var inertRoles = []catalog.Role{catalog.Pass, catalog.URL, catalog.Join, catalog.Variable, catalog.Property, catalog.Environ, catalog.Settings, catalog.Record}

// isUnlistedClient reports a library's function that is named like a client's.
func isUnlistedClient(table *catalog.Table, name []string, call *summary.Call) bool {
	function, receiver := spell.Last(name), spell.Last(name[:max(len(name)-1, 0)])
	if guess.NamesFactory(function) {
		function = receiver
	}
	if !guess.NamesConnector(function) && (call.Form == summary.Construct || !guess.NamesRequest(receiver, function)) {
		return false
	}
	// A store's get or put goes where its client does.
	if catalog.IsOffline(name) || !guess.NamesConnector(function) && guess.DriverOf(name) != nil {
		return false
	}
	// What a known library builds, reads or holds is no request.
	for end := len(name); end > 0; end-- {
		match, isKnown := table.First(catalog.Called, name[:end], inertRoles...)
		isOfPassed := isKnown && end < len(name) && match.Role == catalog.Pass
		if match.Specific || isOfPassed {
			return false
		}
	}
	return true
}

// mayBeAddress is false for what is written as something else.
func (s *scanner) mayBeAddress(v summary.Value) bool {
	switch v.Kind {
	case summary.Constant, summary.Function, summary.Self:
		return false
	case summary.Literal:
		first, _, _ := strings.Cut(strings.TrimSpace(v.Text), " ")
		return address.Shows(first+"  ") || s.Named(v.Text) != ""
	case summary.Concat:
		start := v.Parts[0].LiteralText()
		return !strings.HasPrefix(start, "/") && !strings.Contains(strings.TrimSpace(start), " ") || address.Shows(start+"  ")
	case summary.List, summary.Record, summary.OneOf, summary.Fallback:
		return slices.ContainsFunc(v.Parts, s.mayBeAddress)
	}
	return true
}

// calledName is the function's name, or the type's in Type.new.
func calledName(f *link.File, call *summary.Call) string {
	if name := f.Name(call.Callee); !guess.NamesFactory(name) {
		return name
	}
	return receiverName(f, call)
}

func receiverName(f *link.File, call *summary.Call) string {
	receiver := call.Callee.Owner()
	if receiver.Kind == summary.Result {
		receiver = f.Calls[receiver.Ref].Callee
	}
	return f.Name(receiver)
}

// urlPosition is where a request's URL stands: first, or after a context and a method.
func urlPosition(f *link.File, call *summary.Call) string {
	position := 0
	for _, arg := range call.Args[:min(2, len(call.Args)-1)] {
		if arg.Kind == summary.Result {
			arg = f.Calls[arg.Ref].Callee
		}
		isMethod := guess.NamesPreamble(arg.LiteralText()) && !address.Shows(arg.Text)
		if !guess.NamesPreamble(f.Name(arg)) && !isMethod {
			break
		}
		position++
	}
	return strconv.Itoa(position)
}

// investigate tells what a candidate is: a known client after all, no client, or
// one that the catalog lacks.
func (e *evaluator) investigate(s sink) []sink {
	if s.kind != unbound {
		return []sink{asUnlisted(s)}
	}
	ref := s.ref
	callees, isOpen := e.Peek(s.Frame, s.Call.Callee), false
	for _, callee := range callees {
		if found := clientRows(e.Catalog, ref, callee.Qualified); len(found) > 0 {
			return found
		}
		if callee.Form == flow.Library && len(callee.Qualified) > 1 && isUnlistedClient(e.Table(s.File), callee.Qualified, s.Call) {
			s.kind = unlisted
			return []sink{asUnlisted(s)}
		}
		isBareName := callee.Form == flow.Library && len(callee.Qualified) <= 1
		isOpen = isOpen || isBareName || callee.Form <= flow.Unsupplied
	}
	if !isOpen || slices.ContainsFunc(callees, func(v flow.Value) bool { return v.Form == flow.Function }) {
		return nil
	}
	name := calledName(s.File, s.Call)
	if guess.NamesRequest("", name) || guess.NamesConnector(name) {
		return []sink{asUnlisted(s)}
	}
	// The receiver's name may pass for its type, as restTemplate does.
	found := clientRows(e.Catalog, ref, s.Callee)
	for i := range found {
		found[i].guessed = true
	}
	return found
}

// asUnlisted gives a candidate a row, under which only a plain address counts.
func asUnlisted(s sink) sink {
	use, name := *s.Use, calledName(s.File, s.Call)
	use.Callee = []string{name}
	use.Row = &catalog.Row{Role: catalog.Connect, At: []string{"0", "1", "2"}, Explicit: true, Unlisted: true}
	for _, arg := range s.Call.Args {
		if guess.NamesAddressOf(arg.Key, name) && catalog.KeyOf(arg.Key) == catalog.OtherKey {
			use.At = append(use.At, arg.Key)
		}
	}
	if !guess.NamesConnector(name) {
		isWeb := guess.NamesWebClient(receiverName(s.File, s.Call))
		use.Row = &catalog.Row{Role: catalog.Connect, Client: fact.HTTP, At: []string{urlPosition(s.File, s.Call)}, Explicit: true, Based: isWeb, Unlisted: !isWeb}
	}
	return sink{Use: &use, kind: s.kind, guessed: s.kind == wrapper || s.kind == unbound && s.Call.Callee.Kind != summary.Member}
}

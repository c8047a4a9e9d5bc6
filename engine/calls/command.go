package calls

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// spawned is the client that a call starts as a program, if it starts one.
func spawned(known *catalog.Catalog, use *flow.Use) []sink {
	args := commandArguments(use.File, use.Call)
	for _, arg := range args[:min(len(args), 4)] {
		for word := range strings.FieldsSeq(leadingText(use.File, arg)) {
			if word = path.Base(word); catalog.IsShell(word) {
				continue
			}
			if !catalog.IsSpawnedClient(word) {
				return nil
			}
			call := *use.Call
			call.Args = args
			match, _ := known.Table(catalog.Script).First(catalog.Called, []string{word}, catalog.Connect)
			return []sink{{Use: &flow.Use{Match: match, Frame: use.Frame, Call: &call, Callee: []string{word}}}}
		}
	}
	return nil
}

// commandArguments lists what a chain of calls is given, with its lists opened.
func commandArguments(f *link.File, call *summary.Call) (args []summary.Value) {
	if receiver := call.Callee.Owner(); receiver.Kind == summary.Result {
		args = commandArguments(f, &f.Calls[receiver.Ref])
	}
	for _, arg := range call.Args {
		if made := flow.MadeBy(f, arg); made.Kind == summary.List {
			args = append(args, made.Parts...)
		} else {
			args = append(args, arg)
		}
	}
	return args
}

// leadingText is the literal that a text, or the template of one, begins with.
func leadingText(f *link.File, v summary.Value) string {
	for part := range f.Walk(flow.MadeBy(f, v)) {
		if part.Kind == summary.Literal {
			return part.Text
		}
	}
	return ""
}

// commandLine finds the addresses among a command's words: URLs that are no
// option's value, and the values of the row's options.
func (e *evaluator) commandLine(s sink) (found []flow.Value) {
	option := ""
	for _, arg := range s.Call.Args {
		before := option
		option = ""
		for _, v := range e.TextsOf(s.Frame, arg) {
			option = before
			for _, v.Text = range s.words(v.Text, before) {
				found, option = append(found, s.addressIn(v, option, len(found) == 0)...), v.Text
			}
		}
	}
	return slices.DeleteFunc(found, func(v flow.Value) bool { return !v.HasHost() })
}

// words splits what code hands to a shell as one text. In a script, and after an
// option, a text is one word already.
func (s sink) words(text, option string) []string {
	if s.File.Family == catalog.Script || slices.Contains(s.Skip, option) {
		return []string{text}
	}
	var quote rune
	return strings.FieldsFunc(text, func(r rune) bool {
		if r == quote {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return r == ' ' && quote == 0
	})
}

// addressIn is the address in one word of a command, given the word before it.
func (s sink) addressIn(word flow.Value, option string, isFirst bool) []flow.Value {
	flag, attached, joined := strings.Cut(word.Text, "=")
	switch {
	case slices.Contains(s.At, option):
		return flow.AsHosts([]flow.Value{word})
	case joined && slices.Contains(s.At, flag):
		word.Text = attached
		return flow.AsHosts([]flow.Value{word})
	case strings.HasPrefix(word.Text, "-") || slices.Contains(s.Skip, option):
	case s.Bare && isFirst || address.Shows(word.Text):
		return []flow.Value{word}
	}
	return nil
}

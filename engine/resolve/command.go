package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// spawned is the client that a call starts as a program, if it starts one.
func (u use) spawned() []*clientCall {
	unit := u.at.unit
	args := unit.commandArguments(u.call)
	for _, arg := range args[:min(len(args), 4)] {
		for word := range strings.FieldsSeq(unit.leadingText(arg)) {
			if word = path.Base(word); catalog.NamesShell(word) {
				continue
			}
			if !catalog.NamesSpawnedClient(word) {
				return nil
			}
			u.Match, _ = unit.catalog.Table("Shell").First(catalog.Called, []string{word}, catalog.Connect)
			u.call.Args = args
			return []*clientCall{{use: u, name: word}}
		}
	}
	return nil
}

// commandArguments lists what a chain of calls is given, with its lists opened.
func (u *unit) commandArguments(call summary.Call) []summary.Value {
	var args []summary.Value
	if receiver := call.Callee.Parts; len(receiver) > 0 && receiver[0].Kind == summary.Result {
		args = u.commandArguments(u.Calls[receiver[0].Ref])
	}
	for _, arg := range call.Args {
		if made := u.madeBy(arg); made.Kind == summary.List {
			args = append(args, made.Parts...)
		} else {
			args = append(args, arg)
		}
	}
	return args
}

// leadingText is the literal that a text, or the template of one, begins with.
func (u *unit) leadingText(v summary.Value) string {
	for part := range u.Walk(u.madeBy(v)) {
		if part.Kind == summary.Literal {
			return part.Text
		}
	}
	return ""
}

// commandLine finds the addresses among a command's words: URLs that are no
// option's value, and the values of the row's options.
func (e *evaluator) commandLine(c *clientCall) []value {
	var found []value
	option := ""
	for _, arg := range c.call.Args {
		before := option
		option = ""
		for _, v := range e.textsOf(c.at, arg) {
			option = before
			for _, v.text = range c.words(v.text, before) {
				found, option = append(found, c.addressIn(v, option, len(found) == 0)...), v.text
			}
		}
	}
	return slices.DeleteFunc(found, func(v value) bool { return !v.hasHost() })
}

// words splits what code hands to a shell as one text. In a script, and after an
// option, a text is one word already.
func (c *clientCall) words(text, option string) []string {
	if c.at.unit.table.Script() || slices.Contains(c.Skip, option) {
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
func (c *clientCall) addressIn(word value, option string, first bool) []value {
	flag, attached, joined := strings.Cut(word.text, "=")
	switch {
	case slices.Contains(c.At, option):
		return asHosts([]value{word})
	case joined && slices.Contains(c.At, flag):
		word.text = attached
		return asHosts([]value{word})
	case strings.HasPrefix(word.text, "-") || slices.Contains(c.Skip, option):
	case c.Bare && first || catalog.ShowsAddress(word.text):
		return []value{word}
	}
	return nil
}

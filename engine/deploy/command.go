package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A command is a command line that starts the program.
type command struct {
	words   []summary.Binding
	symbols resolveFunc
	file    string
	tier    tier
}

// An argument is a word of a command, with the option that it is the value of.
type argument struct {
	option string
	summary.Binding
}

// run records a command, and as settings its options and any NAME=value.
func (p *program) run(c command) {
	p.commands = append(p.commands, c)
	for _, a := range c.arguments() {
		if name, _, isPrefix := strings.Cut(a.Text, "="); isPrefix && a.option == "" && catalog.IsVariable(name) {
			variable := cutOption(a.Binding).Binding
			variable.Key = name
			p.add(entry{tier: c.tier, variable: true, own: true, symbols: c.symbols}.from(variable, c.file))
		} else if a.option != "" {
			a.Key = a.option
			p.add(entry{tier: c.tier, flag: true, own: true, symbols: c.symbols}.from(a.Binding, c.file))
		}
	}
}

// systemProperties records the -Dkey=value in a variable such as JAVA_OPTS.
func (p *program) systemProperties(e *entry) {
	if !strings.Contains(e.key, "JAVA") && !strings.Contains(e.key, "JVM") {
		return
	}
	for word := range strings.FieldsSeq(plain(e.value, e.symbols)) {
		if key, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(key, "-D") {
			option := *e
			option.key, option.value, option.variable = key[len("-D"):], literal(value), false
			p.add(&option)
		}
	}
}

// arguments leaves out those of a command that only waits for a host to start.
func (c command) arguments() []argument {
	var arguments []argument
	option, waiting, first := "", false, true
	for _, word := range c.words {
		previous, starts := option, first
		option, first = "", false
		switch {
		case word.Text == ";" || word.Text == "--":
			waiting, first = false, true
		case word.Text == "-c" || word.Text == "sh" || strings.HasSuffix(word.Text, "/sh") || strings.HasSuffix(word.Text, "bash"):
			first = true
		case waiting || starts && guess.NamesWait(word.Text):
			waiting = true
		case strings.HasPrefix(word.Text, "-") && strings.Contains(word.Text, "="):
			arguments = append(arguments, cutOption(word))
		case strings.HasPrefix(word.Text, "-"):
			option = strings.TrimLeft(word.Text, "-")
		default:
			arguments = append(arguments, argument{previous, word})
		}
	}
	return arguments
}

// cutOption splits --name=value and -Dname=value.
func cutOption(word summary.Binding) argument {
	name, _, _ := strings.Cut(word.Text, "=")
	value := &word.Value
	for value.Kind == summary.Concat {
		value.Parts = slices.Clone(value.Parts)
		value = &value.Parts[0]
	}
	value.Text = strings.TrimPrefix(value.Text, name+"=")
	return argument{strings.TrimLeft(strings.TrimPrefix(name, "-D"), "-"), word}
}

// commanded lists the addresses on the program's command lines. The image's
// command counts unless every workload replaces it.
func (p *program) commanded() []Connection {
	replaced := len(p.workloads) > 0 && !slices.ContainsFunc(p.workloads, func(w *workload) bool { return len(w.Command) == 0 })
	var found []Connection
	for _, c := range p.commands {
		if c.tier == imaged && replaced {
			continue
		}
		for _, a := range c.arguments() {
			for _, s := range preferRemote(p.query().fill(a.Value, c.symbols, c.file)) {
				if p.isCommandAddress(a.option, s.Text) {
					found = append(found, connection(through([]Setting{s}, step(c.file, a.Span, "passes the address to the program"))[0], "", "command"))
				}
			}
		}
	}
	return withoutRepeats(found)
}

func (p *program) isCommandAddress(option, text string) bool {
	if guess.NamesUncalledAddress(option) {
		return false
	}
	return slices.ContainsFunc(address.Parse(text), func(a address.Address) bool {
		isNode := p.nodeAt(a.Host) != ""
		isAddress := a.Explicit() || guess.NamesAddress(option) || strings.EqualFold(option, "h")
		isURL := a.Scheme != "" && guess.MayNameAddress(option)
		return a.Known() && !a.Local() && (isURL || isNode && isAddress)
	})
}

package manifest

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// An image gathers what a Dockerfile's instructions give the program.
type image struct {
	*reader
	summary.Workload
	// known are the ARG and ENV values so far, which later ones can refer to.
	known           map[string]summary.Value
	entrypoint, cmd []summary.Binding
}

func (r *reader) dockerfile(text string) error {
	r.Format = summary.Dockerfile
	i := image{reader: r, known: map[string]summary.Value{}}
	i.Span = atLine(1)
	for _, statement := range continuedLines(text) {
		keyword := leadingName(statement.text)
		i.instruction(strings.ToUpper(keyword), statement.text[len(keyword):], statement.span.Line)
	}
	i.Command = slices.Concat(i.entrypoint, i.cmd)
	r.deploy(i.Workload)
	return nil
}

func (i *image) instruction(keyword, rest string, line int) {
	switch keyword {
	case "FROM":
		words := slices.DeleteFunc(strings.Fields(rest), isOption)
		if len(words) > 0 {
			i.Image = i.substitute(i.value(words[0], inShell))
		}
	case "ARG":
		for _, b := range i.assignments(rest, line) {
			if b.Text == "" {
				b.Value = i.known[b.Key] // a stage repeats the name to see the file's default
			}
			i.known[b.Key] = bounded(fallback(symbol(b.Key), b.Value))
			i.Bindings = append(i.Bindings, b)
		}
	case "ENV":
		for _, b := range i.assignments(rest, line) {
			i.known[b.Key], i.Env = b.Value, append(i.Env, b)
		}
	case "ENTRYPOINT":
		i.entrypoint = i.arguments(rest, line)
	case "CMD":
		i.cmd = i.arguments(rest, line)
	case "COPY", "ADD":
		i.copy(rest, line)
	}
}

// assignments reads A=1 B=2, or the older form A 1.
func (i *image) assignments(text string, line int) []summary.Binding {
	var bindings []summary.Binding
	words, offset := shellWords(text), 0
	for n, w := range words {
		line, offset = line+strings.Count(text[offset:w.offset], "\n"), w.offset
		name, value, assigned := strings.Cut(w.text, "=")
		older := !assigned && n == 0 && len(words) > 1
		if older {
			value = unquote(strings.TrimSpace(text[words[1].offset:]))
		}
		b := i.binding(name, value, inShell, atLine(line))
		b.Value = i.substitute(b.Value)
		if bindings = append(bindings, b); older {
			break
		}
	}
	return bindings
}

// substitute fills in the variables that the build knows.
func (i *image) substitute(value summary.Value) summary.Value {
	return bounded(rewrite(value, func(leaf summary.Value) summary.Value {
		if known, ok := i.known[leaf.Text]; ok && leaf.Kind == summary.Variable {
			return known
		}
		return leaf
	}))
}

// arguments reads a JSON list or a shell command.
func (i *image) arguments(text string, line int) []summary.Binding {
	var list []string
	if json.Unmarshal([]byte(text), &list) != nil {
		list = []string{text}
	}
	var words []summary.Binding
	for _, item := range list {
		words = append(words, i.words(item, inShell, line, 0)...)
	}
	return words
}

// copy records the sources of a COPY, relative to the build's context.
func (i *image) copy(text string, line int) {
	if strings.Contains(text, "--from") {
		return
	}
	words := slices.DeleteFunc(i.arguments(text, line), func(b summary.Binding) bool { return isOption(b.Text) })
	for _, source := range words[:max(0, len(words)-1)] {
		if source.Value.Kind == summary.Literal {
			i.Inputs = append(i.Inputs, summary.Input{Path: literal(path.Clean(source.Text)), Mounted: true, Target: words[len(words)-1].Text, Span: source.Span})
		}
	}
}

func isOption(word string) bool { return strings.HasPrefix(word, "--") }

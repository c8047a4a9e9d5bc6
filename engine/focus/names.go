package focus

import (
	"iter"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// names returns the words by which other blocks may take a value from a block,
// or hand it one. It errs towards too many.
func (o *outline) names(i int) []string {
	b := o.blocks[i]
	switch b.kind {
	case imports:
		return withoutKeywords(o.textOf(b))
	case statement:
		return o.declaredBy(b)
	case call, function:
		return slices.Concat(functionNames(b.lead), withoutKeywords(b.owner), o.assignedIn(b))
	}
	return nil
}

// variablesOf is names, for all blocks but functions.
func (o *outline) variablesOf(i int) []string {
	if o.blocks[i].kind == function {
		return nil
	}
	return o.names(i)
}

// sets returns the variables and fields to which a block may give a value.
func (o *outline) sets(i int) []string {
	switch b := o.blocks[i]; {
	case b.kind == header, b.kind == imports && strings.Contains(o.textOf(b), " as "):
		return withoutKeywords(o.textOf(b))
	case b.kind == statement:
		return o.declaredBy(b)
	case b.kind > statement:
		// A variable may hold a function, as in get = () => url.
		target, _, assigns := strings.Cut(b.lead, "=")
		if assigns && !strings.Contains(target, "(") {
			return append(withoutKeywords(target), o.assignedIn(b)...)
		}
		return o.assignedIn(b)
	}
	return nil
}

// declaredBy returns the words that each line of a statement starts with.
func (o *outline) declaredBy(b block) (names []string) {
	for line := range strings.Lines(o.textOf(b)) {
		line = declarationIn(line[indentOf(line):])
		if at := strings.IndexAny(line, "=;"); at >= 0 {
			// The name may follow a bracket, as in {a, b} = c.
			names = append(names, withoutKeywords(line[strings.LastIndexByte(line[:at], ')')+1:at])...)
		}
		if end := strings.IndexAny(line, "=;({\"'`#/"); end >= 0 {
			line = line[:end]
		}
		names = append(names, withoutKeywords(line)...)
	}
	return names
}

// functionNames returns a function's own name. For a call, it returns
// the receiver's as well.
func functionNames(lead string) []string {
	lead = fromName(lead)
	head := lead[:strings.IndexAny(lead+"(", "(={\n")]
	names := withoutKeywords(head)
	if len(names) < 2 || strings.ContainsAny(head, ".:<[") {
		return names
	}
	if firstWord(lead) == "def" { // its parameters may have no brackets
		return names[:1]
	}
	return names[len(names)-1:]
}

// fromName skips the brackets that may come before a function's name: those of
// Go's receiver, or of a tuple that it returns.
func fromName(lead string) string {
	at := strings.IndexAny(lead, "(=")
	if at < 1 || lead[at-1] != ' ' && lead[at-1] != '<' {
		return lead
	}
	rest := strings.TrimLeft(lead[at+bracketedLength(lead[at:]):], ">?[] ")
	if name := firstWord(rest); name != "" && strings.IndexAny(rest, "(<") == len(name) {
		return rest
	}
	return lead
}

// assignedIn returns the fields and the file's variables that a function sets.
func (o *outline) assignedIn(b block) (names []string) {
	if strings.Contains(b.lead, "constructor(") || strings.Contains(b.lead, "__construct(") {
		// Its parameters may declare fields.
		text := o.text[b.start:b.end]
		parameters := text[strings.Index(text, b.lead)+strings.IndexByte(b.lead, '('):]
		names = withoutKeywords(parameters[:bracketedLength(parameters)])
	}
	first, _ := slices.BinarySearch(o.assignments, b.start)
	for _, at := range o.assignments[first:] {
		if at >= b.end {
			break
		}
		for _, target := range targetsOf(o.text[b.start:at]) {
			if name, isField := nameAtEnd(target); name != "" && (isField || o.isVariable(name)) {
				names = append(names, name)
			}
		}
	}
	return names
}

// targetsOf is given the text before an = sign, and returns texts that end in
// what it may assign to: both of a.x, a.y = pair, and a.x of a.x: Type = value.
func targetsOf(before string) []string {
	start := strings.LastIndexAny(before, "\n;{(=")
	if start >= 0 && before[start] == '(' && !strings.HasSuffix(before, ") ") {
		return []string{before} // a keyword argument
	}
	untyped, _, _ := strings.Cut(before[start+1:], ": ")
	return append(strings.Split(strings.TrimRight(untyped, ") "), ","), before)
}

func nameAtEnd(target string) (name string, isField bool) {
	target = strings.TrimRight(target, " \t+|&?")
	if strings.HasSuffix(target, "]") {
		target = target[:max(0, strings.LastIndexByte(target, '['))]
	}
	start := len(target)
	for start > 0 && spell.InIdentifier(target[start-1]) {
		start--
	}
	return target[start:], start > 0 && strings.ContainsRune(".@>", rune(target[start-1]))
}

func (o *outline) isVariable(name string) bool {
	if o.variables == nil {
		o.variables = map[string]bool{}
		for _, b := range o.blocks {
			if b.kind == statement {
				for _, declared := range o.declaredBy(b) {
					o.variables[declared] = true
				}
			}
		}
	}
	return o.variables[name]
}

func withoutKeywords(text string) (names []string) {
	for _, word := range spell.Identifiers(text) {
		if !isKeyword(word) {
			names = append(names, word)
		}
	}
	return names
}

// isKeyword lists words so common that, taken for names, they would link every block to every other.
func isKeyword(word string) bool {
	switch word {
	case "public", "private", "protected", "internal", "static", "final", "readonly", "abstract", "override", "transient", "volatile", "async",
		"const", "let", "var", "val", "def", "func", "fun", "fn", "function", "pub", "type", "struct", "interface", "enum", "export", "default",
		"import", "from", "as", "use", "require", "if", "else", "elif", "for", "in", "while", "with", "try", "except", "return", "not", "and", "or", "is", "end",
		"self", "this", "new", "nil", "null", "None", "true", "false", "True", "False", "_",
		"void", "int", "long", "bool", "boolean", "byte", "char", "double", "float", "string", "String", "str", "error", "Object", "map", "any":
		return true
	}
	return word[0]-'0' < 10
}

func firstWord(text string) string {
	end := 0
	for end < len(text) && spell.InIdentifier(text[end]) {
		end++
	}
	return text[:end]
}

// occurrences yields the offsets at which a text has a whole word.
func occurrences(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			found := strings.Index(text[from:], word)
			if found < 0 {
				return
			}
			start := from + found
			from = start + len(word)
			if (start == 0 || !spell.InIdentifier(text[start-1])) && (from == len(text) || !spell.InIdentifier(text[from])) && !yield(start) {
				return
			}
		}
	}
}
